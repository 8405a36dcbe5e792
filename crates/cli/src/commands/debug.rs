use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail, ensure};
use asctwin_settings::Settings;
use asctwin_toolchain::{Bundle, Toolchain, find_program, pass_settings, wait_for};

use crate::operator_args::Purpose;
use crate::operator_run::report_obstacle;
use crate::target::{Target, TargetArgs};

/// gdb's long options that people write with one dash.
const ONE_DASH: [&str; 4] = ["-ex", "-iex", "-batch", "-nx"];
const INSTALL: &str = "install it with `sudo apt install gdb`, or your distribution's like";

/// Build without optimisation, and start gdb with all cores and their tensors in view
#[derive(clap::Args)]
#[command(after_help = "Name source files as for `run`, an operator as for `kernel`, or a program that is built.\n\
                        In gdb, `help ascend` lists what is added.")]
pub struct Args {
    /// Leave gdb when the commands are done
    #[arg(long)]
    batch: bool,

    /// Run this gdb command; also written -ex
    #[arg(long, value_name = "CMD", allow_hyphen_values = true)]
    ex: Vec<OsString>,

    /// Run this gdb command before the program is loaded; also written -iex
    #[arg(long, value_name = "CMD", allow_hyphen_values = true)]
    iex: Vec<OsString>,

    /// Run the gdb commands in this file, before those of -ex
    #[arg(short = 'x', long, value_name = "FILE")]
    command: Vec<PathBuf>,

    /// Do not read gdb's startup files
    #[arg(long)]
    nx: bool,

    /// gdb's interface: mi for an editor
    #[arg(long, value_name = "NAME")]
    interpreter: Option<OsString>,

    /// The gdb to start
    #[arg(long, value_name = "PROGRAM", default_value = "gdb")]
    gdb: PathBuf,

    #[command(flatten)]
    target: TargetArgs,
}

/// Gives gdb's options in a command line of `debug` the second dash that clap needs.
pub fn respell(words: &mut [OsString]) {
    if words.get(1).is_some_and(|subcommand| subcommand == "debug") {
        for word in
            words.iter_mut().take_while(|word| *word != "--").filter(|word| ONE_DASH.iter().any(|one| *word == one))
        {
            *word = format!("-{}", word.display()).into();
        }
    }
}

pub fn run(args: Args, bundle: &'static Bundle) -> Result<ExitCode> {
    args.target.claim_reports()?;
    let gdb = find_gdb(&args.gdb)?;
    let toolchain = Toolchain::new(bundle)?;
    let Target { command: program, settings, operator } =
        match args.target.prepare(&toolchain, Purpose::Debugging, None) {
            Ok(prepared) => prepared,
            Err(error) => return report_obstacle(error),
        };
    let settings = Settings { report_path: args.target.report_path(), ..settings };

    let mut command = Command::new(&gdb);
    command.arg("-q").args(args.batch.then_some("--batch")).args(args.nx.then_some("-nx"));
    command.args(args.interpreter.iter().flat_map(|name| ["--interpreter".as_ref(), name.as_os_str()]));
    // The path travels in a variable, so that nothing in it can be taken for code.
    command.env("ASCTWIN_GDB_PATH", toolchain.runtime_dir()?).env("ASCTWIN_GDB_PROGRAM", program.get_program());
    command.args([
        "-iex",
        "python import os, sys; sys.path.insert(0, os.environ['ASCTWIN_GDB_PATH']); import asctwin_gdb",
    ]);
    command.args(args.iex.iter().flat_map(|line| ["-iex".as_ref(), line.as_os_str()]));
    command.args(args.command.iter().flat_map(|file| ["-x".as_ref(), file.as_os_str()]));
    command.args(args.ex.iter().flat_map(|line| ["-ex".as_ref(), line.as_os_str()]));
    command.arg("--args").arg(program.get_program()).args(program.get_args());
    // A built program keeps the flags that `asctwin env` gave its shell, unless it is given others.
    if settings != Settings::default() {
        pass_settings(&mut command, &settings)?;
    }
    let problem = || format!("cannot start {}", gdb.display());
    let Some(operator) = operator else { return Err(command.exec()).with_context(problem) };
    let status = wait_for(&mut command).with_context(problem)?;
    operator.conclude_debugging(status.code().map_or(3, |code| code as u8))
}

fn find_gdb(name: &Path) -> Result<PathBuf> {
    let found = find_program(name);
    let Some(gdb) = found else { bail!("the debugger needs gdb, and {} was not found; {INSTALL}", name.display()) };
    let trial = Command::new(&gdb).args(["-nx", "--batch", "-ex", "python import gdb.xmethod"]).output();
    ensure!(
        trial.is_ok_and(|trial| trial.status.success()),
        "{} lacks Python, as gdb-minimal does; the debugger needs the full gdb: {INSTALL}",
        gdb.display()
    );
    Ok(gdb)
}
