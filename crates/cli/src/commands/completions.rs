use std::process::ExitCode;

use clap::CommandFactory;

/// Print a script that lets a shell complete asctwin's commands and flags
#[derive(clap::Args)]
#[command(after_help = "For bash: source <(asctwin completions bash)")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "asctwin", &mut script);
    asctwin_console::write_out(script);
    Ok(ExitCode::SUCCESS)
}
