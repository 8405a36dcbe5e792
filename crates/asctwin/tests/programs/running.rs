//! `run`, `build` and the small commands: what they take, what they refuse, and their exit status.

use std::fs;

use libtest_mimic::Trial;

use crate::support::{ASCTWIN, Folder, Run, repository};

pub fn tests() -> Vec<Trial> {
    trials![
        the_examples_do_what_they_say,
        sources_flags_and_arguments_reach_the_program,
        a_built_program_needs_no_cache,
        files_work_as_people_save_them,
        a_header_that_a_macro_names_is_rewritten_too,
        each_chip_has_its_macros_and_sizes,
        a_kernel_is_held_to_the_memory_of_its_chip,
        a_failed_build_names_the_line_and_leaves_no_old_report,
        bad_input_is_refused_with_its_cause,
        a_missing_or_old_clang_gets_the_command_that_installs_one,
        doctor_tries_a_kernel,
        the_oldest_clang_builds_and_checks_kernels,
        asan_without_its_library_says_what_to_install,
        completions_know_the_commands,
    ]
}

const OVERRUN: &str = "\
#include \"acl/acl.h\"
#include \"kernel_operator.h\"
// COMMENT
__global__ __vector__ void overrun(GM_ADDR x) { x[99] = 1; }
int main() {
    void* x = nullptr;
    aclInit(nullptr); aclrtSetDevice(0); aclrtMalloc(&x, 32, ACL_MEM_MALLOC_HUGE_FIRST);
    overrun<<<1, nullptr, \\
        nullptr>>>((uint8_t*)x);
    return aclrtFree(x);
}
";

fn run_example(name: &str, flags: &[&str]) -> Run {
    Run::of(Folder::new().command(ASCTWIN).arg("run").arg(repository("examples").join(name)).args(flags))
}

fn the_examples_do_what_they_say() {
    run_example("add.asc", &[]).exits_with(0).says("1048576 of 1048576 sums are right");
    run_example("missing_flag.asc", &[]).exits_with(1).says("error[race-raw]");
}

fn sources_flags_and_arguments_reach_the_program() {
    let folder = Folder::new();
    folder.write("include/base.h", "#define BASE 40\n");
    folder.write("answer.cpp", "#include <base.h>\nint Answer() { return BASE + MORE; }\n");
    folder.write(
        "main.asc",
        "#include <stdio.h>\nint Answer();\n\
         int main(int argc, char** argv) { printf(\"%d %s\\n\", Answer(), argv[1]); return argc == 2 ? 0 : 7; }\n",
    );
    let run = |arguments: &[&str]| {
        let build = ["run", "main.asc", "answer.cpp", "-I", "include", "-DMORE=2", "--json", "report.json", "--"];
        folder.asctwin(&[&build, arguments].concat())
    };
    run(&["--two words"]).exits_with(0).says("42 --two words");
    run(&["one", "too many"]).exits_with(3);
    assert_eq!(folder.json("report.json")["program"]["exit_code"], 7);
}

fn a_built_program_needs_no_cache() {
    let folder = Folder::new();
    folder.write("overrun.asc", OVERRUN.replace("kernel_operator.h", "stdint.h"));
    let mut build = folder.command(ASCTWIN);
    Run::of(build.args(["build", "overrun.asc"]).env("ASCTWIN_CACHE_DIR", folder.path("cache"))).exits_with(0);
    fs::remove_dir_all(folder.path("cache")).unwrap();
    Run::of(&mut folder.command("./overrun")).exits_with(1).says("overrun.asc:4");
}

fn files_work_as_people_save_them() {
    let (before, after) = OVERRUN.split_once("COMMENT").unwrap();
    let gbk = [before.as_bytes(), b"\xd4\xbd\xbd\xe7 \xd0\xb4\xc8\xeb", after.as_bytes()].concat();
    let windows = format!("\u{feff}{}", OVERRUN.replace("COMMENT", "越界").replace('\n', "\r\n"));
    for (name, text) in [("我的 算子/add #1 $x.asc", windows.into_bytes()), ("-gbk.asc", gbk)] {
        let folder = Folder::new();
        folder.write(name, text);
        folder.asctwin(&["run", &format!("./{name}"), "--json", "报告 1.json"]).exits_with(1).says("{ x[99] = 1; }");
        let finding = &folder.json("报告 1.json")["findings"][0];
        assert!(finding["file"].as_str().unwrap().ends_with(name), "{finding}");
        assert_eq!(finding["line"], 4);
    }
}

fn a_header_that_a_macro_names_is_rewritten_too() {
    let folder = Folder::new();
    folder.write("kernel.h", "__global__ __vector__ void k(GM_ADDR x) { __ubuf__ uint8_t own[32]; x[0] = own[1]; }\n");
    let main = OVERRUN.replace("\"kernel_operator.h\"", "KERNEL").replace("overrun<<<", "k<<<");
    folder.write("main.asc", main);
    folder.asctwin(&["run", "main.asc", "-DKERNEL=\"kernel.h\""]).says("read-uninitialized").says("kernel.h:1");
}

fn each_chip_has_its_macros_and_sizes() {
    let folder = Folder::new();
    folder.write(
        "chip.asc",
        r#"#include <stdio.h>
           #include "acl/acl.h"
           #include "tiling/platform/platform_ascendc.h"
           using namespace platform_ascendc;
           int main() {
               uint64_t ub = 0, l1 = 0;
               PlatformAscendCManager::GetInstance()->GetCoreMemSize(CoreMemType::UB, ub);
               PlatformAscendCManager::GetInstance()->GetCoreMemSize(CoreMemType::L1, l1);
               printf("%s %d %d %lu %lu\n", aclrtGetSocName(), __NPU_ARCH__, __CCE_AICORE__, ub, l1);
               return ub != ASC_UB_SIZE || l1 != ASC_L1_SIZE;
           }"#,
    );
    let run = |chip| folder.asctwin(&["run", "chip.asc", "--soc", chip]).exits_with(0);
    run("ascend910b4").says("Ascend910B4 2201 220 196352 524032");
    run("dav-2002").says("Ascend310P3 2002 200 262144 1048576");
    run("Ascend310B1").says("Ascend310B1 3002 300 253952");
    run("kirin9030").says("Kirin9030 3113 311 120832");
    run("kirin9020").says("Kirin9020 3003 300 120832").says("KirinX90 stands in");
}

fn a_kernel_is_held_to_the_memory_of_its_chip() {
    run_example("add.asc", &["--soc", "KirinX90"]).exits_with(0).says("1048576 of 1048576");
    let folder = Folder::new();
    let example = fs::read_to_string(repository("examples/add.asc")).unwrap();
    folder.write("add.asc", example.replace("TILE = 4096", "TILE = 8192"));
    folder.asctwin(&["run", "add.asc", "--soc", "KirinX90"]).exits_with(1).says("memory-exhausted");
}

fn a_failed_build_names_the_line_and_leaves_no_old_report() {
    let folder = Folder::new();
    folder.write("report.json", r#"{"schema": 1, "program": {"exit_code": 0}, "findings": []}"#);
    folder.write("k.asc", OVERRUN.replace("x[99] = 1", "AscendC::Teleport(x)"));
    let run = folder.asctwin(&["run", "k.asc", "--json", "report.json"]).exits_with(2);
    run.says("k.asc:4:").says("'Teleport'").says("asctwin coverage");
    assert!(!folder.path("report.json").exists());

    folder.write("k.asc", "__global__ __vector__ void k() {}\n");
    folder.asctwin(&["run", "k.asc"]).exits_with(2).says("asctwin kernel");
}

fn bad_input_is_refused_with_its_cause() {
    let folder = Folder::new();
    folder.write("k.asc", "int main() {}\n");
    folder.write("wide.asc", b"\xff\xfei\0n\0t\0");
    folder.write("ratio.asc", "__global__ __mix__(1, 3) void k() {}\nint main() {}\n");
    fs::File::create(folder.path("huge.asc")).unwrap().set_len(1 << 30).unwrap();
    for (arguments, cause) in [
        (&["run", "absent.asc"][..], "absent.asc: No such file"),
        (&["run", "."], "not a file"),
        (&["run", "wide.asc"], "UTF-16"),
        (&["run", "huge.asc"], "MiB at most"),
        (&["run", "ratio.asc"], "`__mix__(1,3)` is no kernel type"),
        (&["run", "k.asc", "--soc", "Ascend999"], "Ascend910B1, Ascend910B2"),
        (&["run", "k.asc", "--json", "k.asc"], "would be overwritten"),
        (&["build", "k.asc", "-o", "./k.asc"], "would be overwritten"),
    ] {
        folder.asctwin(arguments).exits_with(2).says(cause);
    }
    assert_eq!(folder.read("k.asc"), "int main() {}\n");
}

fn a_missing_or_old_clang_gets_the_command_that_installs_one() {
    let folder = Folder::new();
    folder.write("k.asc", "int main() {}\n");
    let old = folder.script("old-clang", "echo 'Debian clang version 14.0.6'");
    for (clang, problem) in [(folder.path("absent"), "cannot find"), (old, "is clang 14")] {
        let run = Run::of(folder.command(ASCTWIN).args(["run", "k.asc"]).env("ASCTWIN_CLANG", clang));
        run.exits_with(2).says("clang 16 or newer").says(problem).says("install one with `");
    }
}

fn doctor_tries_a_kernel() {
    Folder::new().asctwin(&["doctor"]).exits_with(0).says("are precompiled").says("a kernel was built and ran");
}

/// `scripts/install-tools test` provides it.
fn the_oldest_clang_builds_and_checks_kernels() {
    let folder = Folder::new();
    let run = |place: &str, words: &str| {
        Run::of(folder.asctwin_in(place).env("ASCTWIN_CLANG", "clang++-16").args(words.split(' ')))
    };
    run("examples", "doctor").exits_with(0).says("version 16").says("headers  are precompiled");
    run("examples", "run missing_flag.asc").exits_with(1).says("error[race-raw]").says("missing_flag.asc:");
    run("tests/kernels/cases", "run cube_matmul_relu.asc").exits_with(0).says("ok");
    let kernel = format!(
        "kernel --dtype float16 --shape 96 --reference reference.py --work-dir {}",
        folder.path("work").display()
    );
    run("examples/gelu", &kernel).exits_with(0).says("y: PASS");
}

fn asan_without_its_library_says_what_to_install() {
    let folder = Folder::new();
    folder.write("main.asc", "int main() {}\n");
    let hide_libraries = r#"case "$*" in *"-x c++"*) ;; *) set -- -resource-dir=. "$@" ;; esac; exec clang++-16 "$@""#;
    let mut command = folder.command(ASCTWIN);
    command.env("ASCTWIN_CLANG", folder.script("clang", hide_libraries));
    let run = Run::of(command.args(["run", "main.asc", "--asan"]));
    run.exits_with(2).says("AddressSanitizer needs the runtime library of clang 16").says("help: install it with");
}

fn completions_know_the_commands() {
    let script = "source <(asctwin completions bash); COMP_WORDS=(asctwin run --so); COMP_CWORD=2\n\
                  _asctwin asctwin --so run; echo \"offered: ${COMPREPLY[*]}\"";
    Folder::new().shell(script).exits_with(0).says("offered: --soc");
}
