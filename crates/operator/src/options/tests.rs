use std::fs;

use super::*;

/// What is said of the operator `Add` under `op`, with paths from the project, and its warnings.
fn described(files: &[(&str, &str)], given: Option<bool>, defines: &[&str]) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let top = folder.path().canonicalize()?;
    for (name, text) in [("op/op_kernel/add.cpp", ""), ("op/inc/a.h", "")].iter().chain(files) {
        fs::create_dir_all(top.join(name).parent().unwrap())?;
        fs::write(top.join(name), text)?;
    }
    let (root, chip) = (&top.join("op"), Chip::default_chip());
    let subject = Subject { op_type: "Add", chip, root, is_in_library: crate::project::is_in_library(root) };
    let options = || BuildOptions { defines: defines.iter().map(|it| it.to_string()).collect(), ..Default::default() };
    let kernel = subject.apply_to_kernel(&root.join("op_kernel/add.cpp"), given, &mut options())?;
    let host = subject.apply_to_host(&mut options())?;
    let text = kernel.description + &host.description + &[kernel.warnings, host.warnings].concat().join("\n");
    Ok(text.replace(&format!("{}/", top.display()), ""))
}

const KERNEL: &str = "op/op_kernel/CMakeLists.txt";
const CONFIG: &str = "scripts/kernel/binary_config/ascendc_config.json";

#[test]
fn automatic_synchronisation_is_off_where_a_build_would_turn_it_off() {
    for (text, is_off) in [
        ("add_ops_compile_options(ALL OPTIONS @)", true),
        ("\u{feff}# 注释\r\nADD_OPS_COMPILE_OPTIONS (\r\n Add # why\r\n OPTIONS -g \"@\"\r\n)\r\n", true),
        ("# why\radd_ops_compile_options(ALL OPTIONS @)\r", true),
        ("# add_ops_compile_options(ALL OPTIONS @)", false),
        ("#[[\nadd_ops_compile_options(ALL OPTIONS @)\n]]", false),
        ("add_ops_compile_options(AddMore OPTIONS @)", false),
        ("add_ops_compile_options(ALL OPTIONS --cce-auto-sync-log=off)", false),
        ("npu_op_kernel_options(k Add COMPUTE_UNIT ascend310p Ascend910B OPTIONS @)", true),
        ("npu_op_kernel_options(k Add OPTIONS @ COMPUTE_UNIT ascend310p)", false),
        ("add_ops_compile_options(Add OPTIONS --cce-auto-sync=on)\nadd_ops_compile_options(ALL OPTIONS @)", false),
        ("set(O -g)\nlist(APPEND O @)\nadd_ops_compile_options(ALL OPTIONS ${MORE} ${O})", true),
        ("set(O \"${O} -g @\")\nadd_ops_compile_options(ALL OPTIONS \"${O}\")", true),
        ("if(\"${CMAKE_BUILD_TYPE}x\" STREQUAL \"Debugx\")\nadd_ops_compile_options(ALL OPTIONS @)\nendif()", false),
        ("option(S \"\" OFF)\nif(S)\nelseif(NOT (S OR 0))\nadd_ops_compile_options(ALL OPTIONS @)\nendif()", true),
        ("if(ASCEND_COMPUTE_UNIT MATCHES \"^ascend9(10b|50)\")\nadd_ops_compile_options(ALL OPTIONS @)\nendif()", true),
        ("foreach(op Sub Add)\nadd_ops_compile_options(${op} OPTIONS @)\nendforeach()", true),
        ("function(f op)\nadd_ops_compile_options(${op} OPTIONS ${ARGN})\nendfunction()\nf(Add @)", true),
        ("function(f)\nadd_ops_compile_options(ALL OPTIONS @)\nendfunction()", false),
        ("return()\nadd_ops_compile_options(ALL OPTIONS @)", false),
        ("ascendc_library(k add.cpp)\nascendc_compile_options(k PRIVATE @)", true),
        ("ascendc_library(k other.cpp)\nascendc_compile_options(k PRIVATE @)", false),
        ("add_library(k add.cpp)\ntarget_compile_options(k PRIVATE $<$<COMPILE_LANGUAGE:ASC>:-g @>)", true),
        ("add_ops_compile_options(OP_NAME Add OPTIONS @ -Werror)", true),
        ("add_ops_compile_options(OPTIONS @ COMPUTE_UNIT Ascend910B OP_NAME Add)", true),
        ("add_ops_compile_options(OP_NAME Sub OPTIONS @)", false),
        ("add_library(k add.cpp)\nset(CMAKE_ASC_FLAGS \"${CMAKE_ASC_FLAGS} @\")", true),
        ("string(APPEND CMAKE_ASC_FLAGS_RELEASE \" -g\t@\")\nadd_library(k add.cpp)", true),
        ("add_library(k add.cpp)\ntarget_compile_options(k PRIVATE --cce-auto-sync)\nset(CMAKE_ASC_FLAGS @)", false),
        ("message(STATUS \"try @\")", false),
        ("unheard_of(--cce-auto-sync=on --cce-auto-sync-log=x)", false),
        ("add_kernel_sources(OPTIONS @)", true),
        ("add_kernel_sources(COMPUTE_UNITS ascend910b AUTO_SYNC False)", true),
        (
            "add_kernel_sources(COMPUTE_UNITS ascend910b)\nadd_kernel_sources(COMPUTE_UNITS ascend950 AUTO_SYNC false)",
            false,
        ),
    ] {
        let said = described(&[(KERNEL, &text.replace('@', "--cce-auto-sync=off"))], None, &[]).unwrap();
        assert_eq!(
            said.starts_with("automatic synchronisation: off (op/op_kernel/CMakeLists.txt:"),
            is_off,
            "{text}\n{said}"
        );
    }
}

#[test]
fn a_setting_that_only_cmake_can_work_out_is_asked_for() {
    for text in [
        "execute_process(COMMAND probe OUTPUT_VARIABLE V)\nif(V)\nadd_ops_compile_options(ALL OPTIONS @off)\nendif()",
        "if(TARGET t)\nlist(APPEND O @off)\nendif()\nadd_ops_compile_options(ALL OPTIONS ${O})",
        "add_ops_compile_options(ALL OPTIONS @${SYNC})",
        "add_ops_compile_options(ALL OPTIONS @of)",
        "add_ops_compile_options(ALL @off)",
        "add_ops_compile_options(OPTIONS @off)",
        "add_ops_compile_options(OP_NAME ${NAME} OPTIONS @off)",
        "add_ops_compile_options(ALL OPTIONS -Xdevice=@off)",
        "if(TARGET t)\nadd_ops_compile_options(ALL OPTIONS \"-g @off\")\nendif()",
        "unheard_of(@off)\nadd_ops_compile_options(ALL OPTIONS @on)",
        "set(CMAKE_CCE_FLAGS \"-g @off\")\nmessage(${CMAKE_CCE_FLAGS})",
        "set(CMAKE_ASC_FLAGS @off)",
        "add_compile_options(@off)",
        "set_source_files_properties(add.cpp PROPERTIES COMPILE_FLAGS @off)",
        "file(GLOB S *.cpp)\nadd_library(k ${S})\ntarget_compile_options(k PRIVATE @off)",
        "add_library(i INTERFACE)\ntarget_compile_options(i INTERFACE @off)",
        "add_library(k add.cpp)\ntarget_compile_options(k PRIVATE $<IF:$<BOOL:1>,@off,-g>)",
        "function(f)\ncmake_parse_arguments(PARSE_ARGV 0 A \"\" \"\" O)\nendfunction()\nf(O @off)",
    ] {
        let files = [(KERNEL, &*text.replace('@', "--cce-auto-sync="))];
        let problem = described(&files, None, &[]).expect_err(text).to_string();
        assert!(problem.contains("CMakeLists.txt:") && problem.contains("give --auto-sync"), "{text}");
        assert_eq!(described(&files, Some(true), &[]).unwrap(), "automatic synchronisation: on (the command line)\n");
    }
}

#[test]
fn a_setting_that_depends_on_files_which_are_not_read_is_asked_for() {
    let call = "add_ops_compile_options(OP_NAME Add OPTIONS --cce-auto-sync=off)";
    let module = ("op/cmake/flags.cmake", call);
    let lost = described(&[module, ("op/CMakeLists.txt", "include(${MODULES}/flags.cmake)")], None, &[]);
    assert!(lost.unwrap_err().to_string().contains("flags.cmake:1: cannot tell"));
    assert!(described(&[module], None, &[]).unwrap().contains("on (the default)"));

    let guarded = (KERNEL, &*format!("if(OPEN_BUILD)\n{call}\nendif()"));
    assert!(described(&[guarded], None, &[]).unwrap().contains("on (the default)"));
    let in_library = described(&[guarded, ("common/inc/a.h", "")], None, &[]);
    assert!(in_library.unwrap_err().to_string().contains("CMakeLists.txt:2: cannot tell"));
}

#[test]
fn each_side_gets_its_own_macros_and_folders_and_the_command_line_wins() {
    let files = [
        ("op/CMakePresets.json", r#"{"configurePresets": [{"cacheVariables": {"TILE": {"value": "8"}}}]}"#),
        ("op/CMakeLists.txt", "project(p)\ninclude(cmake/more.cmake)\nadd_subdirectory(op_kernel)\nset(TILE 9)"),
        (
            "op/cmake/more.cmake",
            "set(INC ${PROJECT_SOURCE_DIR}/inc)\nadd_compile_definitions(H _GLIBCXX_USE_CXX11_ABI=0)",
        ),
        (
            KERNEL,
            "add_ops_compile_options(ALL OPTIONS -DT=${TILE} -funsigned-char -D B=1 -I${INC} -I${LIB}/x -I${ASCEND_HOME_PATH}/y)",
        ),
        ("op/op_host/CMakeLists.txt", "target_include_directories(cust_optiling PRIVATE ${INC})"),
    ];
    assert_eq!(
        described(&files, None, &["B=2"]).unwrap(),
        "automatic synchronisation: on (the default)\n\
         kernel options: -DT=8 -funsigned-char -Iop/inc (op/op_kernel/CMakeLists.txt:1)\n\
         host options: -DH (op/cmake/more.cmake:2); -Iop/inc (op/op_host/CMakeLists.txt:1)\n\
         op/op_kernel/CMakeLists.txt:1: `-I${LIB}/x` is left out, because only CMake can work it out; \
         give it on the command line"
    );
}

#[test]
fn a_librarys_list_counts_by_operator_and_unit_unless_cmake_turns_it_off() {
    let list = r#"[
        {"name": "Add", "compute_units": ["ascend950"], "auto_sync": true},
        {"name": "Add", "compute_units": ["ascend910b"], "auto_sync": {"ascend910b": false, "ascend310p": true},
         "compile_options": {"ascend910b": ["-DA", "-mllvm -x"], "ascend950": ["-DB"]}},
        {"name": "AddMore", "compute_units": ["ascend910b"], "auto_sync": true}]"#;
    assert_eq!(
        described(&[(CONFIG, list), (KERNEL, "add_kernel_sources(AUTO_SYNC true)")], None, &[]).unwrap(),
        format!(
            "automatic synchronisation: off ({CONFIG}:3)\n\
             kernel options: -DHIGH_PERFORMANCE=1 (the library's build); -DA ({CONFIG}:3)\n"
        )
    );
    let files = [(CONFIG, &*list.replace("false", "true")), (KERNEL, "add_kernel_sources(AUTO_SYNC false)")];
    assert!(described(&files, None, &[]).unwrap().contains(&format!("off ({KERNEL}:1)")));
}

#[test]
fn a_broken_file_is_refused_at_its_line() {
    for (text, problem) in [("\nset(A \"b)", ":2: this is no CMake command"), ("if(A)", ":1: this `if` has no `endif`")]
    {
        assert!(described(&[(KERNEL, text)], None, &[]).unwrap_err().to_string().contains(problem));
    }
}
