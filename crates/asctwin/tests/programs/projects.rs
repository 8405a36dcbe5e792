//! Projects that build with their own CMake files and scripts, after `eval "$(asctwin env)"`.

use libtest_mimic::Trial;

use crate::support::{Folder, repository};

pub fn tests() -> Vec<Trial> {
    trials![
        libraries_and_separate_device_code_build_in_every_run_mode,
        a_run_script_uses_the_cpu_debug_library,
        a_run_script_launches_from_a_kernel_library,
        the_compiler_can_be_called_by_hand,
        a_unit_test_of_host_code_builds_as_old_and_new_cxx_with_no_warning,
        libraries_share_one_registry_of_operators_while_they_are_loaded,
        a_projects_own_scripts_build_a_package_with_op_build_and_opc,
        a_generated_project_builds_libraries_as_its_presets_say,
        the_environment_has_what_scripts_look_for,
        the_acl_headers_are_c_and_any_cxx,
    ]
}

/// A folder whose subfolder `算子 one` holds a copy of a project in `tests/projects`.
fn copy_of(project: &str) -> Folder {
    let folder = Folder::new();
    for file in repository("tests/projects").join(project).read_dir().unwrap().map(Result::unwrap) {
        folder.write(&format!("算子 one/{}", file.file_name().display()), std::fs::read(file.path()).unwrap());
    }
    folder
}

fn libraries_and_separate_device_code_build_in_every_run_mode() {
    let folder = copy_of("libraries");
    let build = |flags| folder.shell(&format!("cd 算子*; cmake -B build {flags}; cmake --build build; build/demo"));
    for flags in ["", "-DCMAKE_ASC_RUN_MODE=cpu", "-DCMAKE_ASC_RUN_MODE=sim -DCMAKE_ASC_ARCHITECTURES=dav-2201"] {
        build(flags).exits_with(0).says("words: 149 17 17");
    }
    folder.shell("算子*/build/demo too-many-blocks").exits_with(1).says("write-out-of-bounds").says("fill.asc:6");

    folder.write("算子 one/launches.h", folder.read("算子 one/launches.h").replace("FILL = 7", "FILL = 2"));
    build("").exits_with(0).says("words: 104 12 12");
}

fn run_script(arguments: &str) -> Folder {
    let folder = copy_of("kernel_launch");
    folder.shell(&format!("cd 算子*; bash run.sh {arguments}")).exits_with(0).says("values: 2 1.5 1 0.5");
    folder.shell("SHORT_WORKSPACE=1 算子*/build/demo").says("write-out-of-bounds").says("reverse.cpp:9");
    folder
}

fn a_run_script_uses_the_cpu_debug_library() {
    run_script("-r cpu -v Ascend910B1");
}

fn a_run_script_launches_from_a_kernel_library() {
    run_script("-r npu -v Ascend310P3").shell("算子*/build/demo").says("chip: Ascend310P3");
}

fn a_unit_test_of_host_code_builds_as_old_and_new_cxx_with_no_warning() {
    let folder = Folder::new();
    let source = repository("tests/programs/host_unit_test.cpp");
    let compile = |command| format!("{command} -Wall -Werror -I\"$ASCEND_HOME_PATH/include\" '{}'", source.display());
    for command in ["g++ -std=c++20", "bisheng -xc++ -std=c++11"] {
        folder.shell(&(compile(command) + " -fsyntax-only")).exits_with(0);
    }
    let link = " -L\"$ASCEND_HOME_PATH/lib64\" -lascendcl -o unit; ./unit";
    let run = folder.shell(&(compile("g++ -std=c++11") + link)).exits_with(0);
    let run = run.says("[ERROR] record");
    run.says("[INFO] alog 1").says(": sub 2").says(": dlog").says("invalid input: x").says("[ERROR] E1: key = value");
}

fn the_compiler_can_be_called_by_hand() {
    let folder = Folder::new();
    let example = repository("examples/missing_flag.asc");
    folder
        .shell(&format!("bisheng '{}' -o demo --npu-arch=dav-2201 --cce-fatobj-link -O2 -s", example.display()))
        .exits_with(0);
    folder.shell("eval \"$(asctwin env --json report.json)\"; ./demo").exits_with(1);
    assert_eq!(folder.json("report.json")["findings"][0]["code"], "race-raw");
}

fn libraries_share_one_registry_of_operators_while_they_are_loaded() {
    let script = r#"
        cd 算子*
        build() { c++ -std=c++17 -Wall -Werror "$@" -I"$ASCEND_HOME_PATH/include" -L"$ASCEND_HOME_PATH/lib64" -lnnopbase; }
        build library.cpp -shared -fPIC -o first.so
        cp first.so second.so
        build main.cpp -ldl -o demo
        ./demo"#;
    let run = copy_of("registry").shell(script).exits_with(1);
    run.says("own 11 22, latest 22\nleft 11\nnone 561003")
        .says("aclnnShared: the operator registers no tiling function");
}

fn a_projects_own_scripts_build_a_package_with_op_build_and_opc() {
    let script = format!("cd 算子*; bash build.sh '{}'; ./app", repository("tests/operators").display());
    let run = copy_of("own_scripts").shell(&script).exits_with(0);
    run.says("has no kernel for a chip that the twin has")
        .says("status 1 with no kernels")
        .says("no kernel is built for Ascend910A")
        .says("`--for-this-chip`")
        .says("`--for-all`")
        .says("sums 7 8, head 6 of 2, status 161002");
}

fn a_generated_project_builds_libraries_as_its_presets_say() {
    let folder = Folder::new();
    let port = r#"[{"name": "x", "format": ["ND"], "type": ["float"]}]"#;
    folder.write("echo.json", format!(r#"{{"op": "Echo", "input_desc": {port}, "output_desc": {port}}}"#));
    let main = "#include <aclnn_echo.h>
        int main() {
            const int64_t dim = 8;
            uint64_t bytes;
            aclOpExecutor* executor;
            aclTensor* x = aclCreateTensor(&dim, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &dim, 1, nullptr);
            return aclnnEchoGetWorkspaceSize(x, &bytes, &executor) != 0;
        }";
    folder.write("main.cpp", main);
    let project = "cmake_minimum_required(VERSION 3.16)
        project(p CXX)
        find_package(mine REQUIRED PATHS op/build_out/op_api)
        add_library(other INTERFACE)
        target_link_libraries(other INTERFACE -Wl,--whole-archive -Wl,--no-whole-archive)
        foreach(kind static shared)
            add_executable(${kind} main.cpp)
            target_link_libraries(${kind} other mine::${kind})
        endforeach()";
    folder.write("CMakeLists.txt", project);
    let script = "msopgen gen -i echo.json -f aclnn -c ai_core-Ascend910B1 -out op
        sed -i s/customize/mine/ op/CMakePresets.json
        op/build.sh; cmake -B build; cmake --build build; build/static; build/shared";
    folder.shell(script).exits_with(0);
}

fn the_environment_has_what_scripts_look_for() {
    let folder = Folder::new();
    folder.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(p NONE)\nmessage(\"at ${ASCEND_CANN_PACKAGE_PATH}.\")",
    );
    let cmake = |place| folder.shell(&format!("cmake -B build -DASCEND_CANN_PACKAGE_PATH={place}")).exits_with(0);
    cmake("/no/such/cann").says("cann-9.1.0.");
    cmake("/usr").says("at /usr.");
    folder
        .shell("CMAKE_TOOLCHAIN_FILE=mine; . \"$ASCEND_HOME_DIR/set_env.sh\"; echo $CMAKE_TOOLCHAIN_FILE")
        .says("mine");

    folder.shell("atc --singleop=op.json").exits_with(2).says("the twin lacks atc");

    // Every name is the one library.
    let python =
        "from ctypes import CDLL; print(CDLL('libascendcl.so').aclInit(None), CDLL('libruntime.so').aclInit(None))";
    folder.shell(&format!("python3 -c \"{python}\"")).exits_with(0).says("0 100002");

    folder.write("main.c", "#include <acl/acl.h>\nint main(void) { return aclDataTypeSize(ACL_FLOAT) - 4; }");
    let build = "cc main.c -I\"$DDK_PATH/include\" -L\"$DDK_PATH/runtime/lib64/stub\" -lascendcl";
    folder.shell(&format!("{build}; env -i ./a.out")).exits_with(0);
}

fn the_acl_headers_are_c_and_any_cxx() {
    let script = r#"
        printf '#include "%s.h"\n' acl/acl acl/acl_op_compiler aclnn/aclnn_base runtime/rt_ffts >all.h
        for standard in c99 c++11 c++20; do
            cc -x "${standard%??}" -std=$standard -Wall -Wextra -pedantic -Werror -fsyntax-only \
                -I"$DDK_PATH/include" -include all.h /dev/null
        done"#;
    Folder::new().shell(script).exits_with(0);
}
