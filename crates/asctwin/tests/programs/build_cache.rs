//! The build cache. Each test has its own, and a source small enough to need no precompiled header.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::SystemTime;

use libtest_mimic::Trial;
use walkdir::WalkDir;

use crate::support::{ASCTWIN, Folder, Run};

pub fn tests() -> Vec<Trial> {
    trials![
        a_changed_header_flag_or_compiler_rebuilds_and_nothing_else_does,
        a_changed_library_relinks_however_it_is_named,
        response_files_variables_and_new_headers_rebuild,
        a_library_relinks_wherever_the_linker_finds_it,
        parallel_runs_share_it,
        a_killed_run_leaves_it_sound,
        a_full_disk_leaves_it_sound,
        it_keeps_to_its_size,
        it_is_private,
    ]
}

fn project() -> Folder {
    let folder = Folder::new();
    folder.write("second/named.h", "#define NAMED 10\n");
    folder.write("second/hidden.h", "#define HIDDEN 1\n");
    folder.write(
        "main.asc",
        "#include <stdio.h>\n#include <named.h>\n#define HEADER <hidden.h>\n#include HEADER\n\
         int main() { printf(\"sum %d\\n\", NAMED + HIDDEN + FLAG); }\n",
    );
    folder
}

/// Runs the project under the words of `wrapper`.
fn command(folder: &Folder, wrapper: &[&str], flag: u32) -> Command {
    let mut command = folder.command("env");
    command.args(wrapper).args([ASCTWIN, "run", "main.asc", "-Ifirst", "-Isecond", &format!("-DFLAG={flag}")]);
    command.env("ASCTWIN_CACHE_DIR", folder.path("cache"));
    command
}

fn run(folder: &Folder, wrapper: &[&str], flag: u32) -> Run {
    Run::of(&mut command(folder, wrapper, flag))
}

fn a_changed_header_flag_or_compiler_rebuilds_and_nothing_else_does() {
    let folder = project();
    let doctor = folder.asctwin(&["doctor"]).stdout;
    let clang = doctor.lines().find_map(|row| row.strip_prefix("clang")?.trim().split(',').next()).unwrap();
    let wrap_clang = |flags| folder.script("clang", &format!("echo >>calls; exec {clang} {flags} \"$@\""));
    let run = |flag| run(&folder, &["ASCTWIN_CLANG=./clang"], flag).exits_with(0);

    wrap_clang("");
    run(0).says("sum 11");
    let calls = folder.read("calls");
    run(0).says("sum 11");
    assert_eq!(folder.read("calls"), calls);

    run(100).says("sum 111");
    folder.write("second/hidden.h", "#define HIDDEN 2\n");
    run(0).says("sum 12");
    folder.write("first/named.h", "#ifndef NAMED\n#define NAMED 20\n#endif\n");
    run(0).says("sum 22");
    wrap_clang("-DNAMED=30");
    run(0).says("sum 32");
}

fn a_changed_library_relinks_however_it_is_named() {
    let folder = Folder::new();
    folder.write("main.asc", "#include <stdio.h>\nextern int value;\nint main() { printf(\"value %d\\n\", value); }\n");
    for value in [1, 2] {
        folder.write("value.cpp", format!("int value = {value};\n"));
        folder.shell("bisheng -lib value.cpp -o libvalue.a").exits_with(0);
        for flag in ["libvalue.a", "-lvalue", "-l:libvalue.a", "-Wl,--whole-archive,libvalue.a,--no-whole-archive"] {
            let words = [ASCTWIN, "run", "main.asc", "--ldflag", "-L.", "--ldflag", flag];
            let run = Run::of(folder.command("env").args(words).env("ASCTWIN_CACHE_DIR", folder.path("cache")));
            run.exits_with(0).says(&format!("value {value}"));
        }
    }
}

fn response_files_variables_and_new_headers_rebuild() {
    let folder = project();
    let run = |variables: &[&str], sum: u32| {
        let mut command = command(&folder, variables, 0);
        Run::of(command.args(["--cflag", "@outer"])).exits_with(0).says(&format!("sum {sum}\n"));
    };
    folder.write("outer", "\u{feff}-UFLAG\r\n@inner\r\n");
    for flag in [100, 200] {
        folder.write("inner", format!("'-DFLAG=({flag} + EXTRA)' -include extra.h"));
        folder.write("extra.h", "#if __has_include(<more.h>)\n#define EXTRA 1000\n#else\n#define EXTRA 0\n#endif\n");
        run(&[], 11 + flag);
    }
    folder.write("first/hidden.h", "#define HIDDEN 2\n");
    run(&[], 212);
    run(&["CPATH=third"], 212);
    folder.write("third/more.h", "");
    run(&["CPATH=third"], 1212);
    run(&[], 212);
    run(&["CCC_OVERRIDE_OPTIONS=#s/-DFLAG=.2.*/-DFLAG=300/"], 312);
}

fn a_library_relinks_wherever_the_linker_finds_it() {
    let folder = Folder::new();
    folder.write("main.asc", "#include <stdio.h>\nextern int value;\nint main() { printf(\"value %d\\n\", value); }\n");
    folder.write("flags", "-lvalue");
    let library = |value: u32, path: &str| {
        let script = format!(
            "mkdir -p early late 'far away'; echo 'int value = {value};' | g++ -xc++ -c - -o it.o; ar rcs '{path}' it.o"
        );
        Run::of(folder.command("sh").args(["-ec", &script])).exits_with(0);
    };
    let run = |path: &str, value: u32| {
        let mut command = folder.command(ASCTWIN);
        command.env("ASCTWIN_CACHE_DIR", folder.path("cache")).env("LIBRARY_PATH", path);
        Run::of(command.args(["run", "main.asc", "--ldflag", "@flags"])).exits_with(0).says(&format!("value {value}"));
    };
    for (value, path) in [(1, "late/libvalue.a"), (2, "late/libvalue.a"), (3, "early/libvalue.a")] {
        library(value, path);
        run("early:late", value);
    }
    run("late", 2);
    folder.write("late/libvalue.so", "INPUT(\"far away/libother.a\")");
    for value in [4, 5] {
        library(value, "far away/libother.a");
        run("late", value);
    }
    let programs = || fs::read_dir(folder.path("cache/programs")).unwrap().count();
    let before = programs();
    run("late", 5);
    assert_eq!(programs(), before);
}

fn parallel_runs_share_it() {
    let folder = project();
    let start = |flag| (flag, command(&folder, &[], flag).stdout(Stdio::piped()).spawn().unwrap());
    for (flag, child) in [0, 0, 0, 100, 100].map(start) {
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stdout), (Some(0), format!("sum {}\n", 11 + flag).into_bytes()));
    }
}

fn a_killed_run_leaves_it_sound() {
    let folder = project();
    // Each run gets further than the one before, and starts from what that left.
    let mut seconds = 0.002;
    while run(&folder, &["timeout", "--signal=KILL", &format!("{seconds:.4}")], 0).status != Some(0) {
        seconds *= 1.4;
        assert!(seconds < 60.0, "{}", run(&folder, &[], 0));
    }
    run(&folder, &[], 0).exits_with(0).says("sum 11");
}

fn a_full_disk_leaves_it_sound() {
    let folder = project();
    let run_with_room = |kilobytes: u32, flag| {
        run(&folder, &["bash", "-c", &format!("trap '' XFSZ; ulimit -f {kilobytes}; exec \"$@\""), "-"], flag)
    };
    // The writes that fail are first ours, then clang's.
    for flag in [0, 100] {
        for kilobytes in [0, 1, 4] {
            run_with_room(kilobytes, flag).exits_with(2).says("error");
        }
        run(&folder, &[], flag).exits_with(0).says(&format!("sum {}", 11 + flag));
    }
}

fn it_keeps_to_its_size() {
    let folder = project();
    let programs = || fs::read_dir(folder.path("cache/programs")).unwrap().count();
    run(&folder, &[], 0).exits_with(0);
    for entry in WalkDir::new(folder.path("cache")).max_depth(2) {
        File::open(entry.unwrap().path()).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    run(&folder, &["ASCTWIN_CACHE_MB=0"], 100).exits_with(0).says("sum 111");
    assert_eq!(programs(), 1);
    run(&folder, &[], 0).exits_with(0).says("sum 11");
    assert_eq!(programs(), 2);
}

fn it_is_private() {
    let folder = project();
    run(&folder, &[], 0).exits_with(0);
    assert_eq!(folder.path("cache").metadata().unwrap().permissions().mode() & 0o777, 0o700);
    fs::set_permissions(folder.path("cache"), Permissions::from_mode(0o777)).unwrap();
    run(&folder, &[], 0).exits_with(2).says("other users can write");
}
