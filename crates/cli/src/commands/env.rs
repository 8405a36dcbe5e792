use std::process::ExitCode;

use asctwin_arch::Chip;
use asctwin_compat::commands::toolkit::{exports, install, quote};
use asctwin_settings::Settings;
use asctwin_toolchain::{Bundle, Toolchain};

use crate::args::RunArgs;

/// Print the shell commands that make existing projects build with the twin
#[derive(clap::Args)]
#[command(after_help = "Use it as: eval \"$(asctwin env)\"\nIts flags apply to every program run from that shell.")]
pub struct Args {
    /// The chip to be a twin of [default: the one that each program was built for]
    #[arg(long, value_name = "NAME", value_parser = Chip::named)]
    soc: Option<&'static Chip>,

    #[command(flatten)]
    run: RunArgs,
}

pub fn run(mut args: Args, bundle: &'static Bundle) -> anyhow::Result<ExitCode> {
    args.run.base.report_path = args.run.base.report_path.map(std::path::absolute).transpose()?;
    let settings =
        Settings { soc: args.soc.map(|chip| chip.name.to_owned()), ..args.run.settings(Chip::default_chip()) };
    settings.report_files().try_for_each(|path| asctwin_files::Kind::Report.check(path))?;
    let installation = install(&Toolchain::new(bundle)?)?;
    print!("{}", exports(installation.root())?);
    if settings != Settings::default() {
        println!("export {}={}", Settings::VARIABLE, quote(serde_json::to_string(&settings)?)?);
    }
    Ok(ExitCode::SUCCESS)
}
