//! Stands in for the kernel compiler that an operator project's own CMake scripts run.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use asctwin_arch::Chip;
use asctwin_opdef::family;
use asctwin_operator::KernelRequest;
use asctwin_settings::Settings;
use asctwin_toolchain::{Bundle, Toolchain};

/// Build an operator's kernels for one chip
#[derive(clap::Args)]
#[command(hide = true, rename_all = "snake_case")]
pub struct Args {
    /// The operator's Python file
    adapter: PathBuf,

    /// The combinations of types, as JSON
    #[arg(long, value_name = "FILE")]
    input_param: PathBuf,

    #[arg(long, value_name = "NAME")]
    soc_version: String,

    #[arg(long, value_name = "DIR")]
    output: PathBuf,

    /// The first is the mode; `optional` may follow it
    #[arg(long, value_name = "MODES", value_delimiter = ',')]
    impl_mode: Vec<String>,

    /// Build only these tiling keys
    #[arg(long, value_name = "KEYS")]
    tiling_key: Option<String>,

    /// Accepted, with no effect: the prototype names the kernel, both deterministic modes are built for any shape, and
    /// the twin always checks
    #[arg(long, value_name = "ANY", aliases = ["simplified_key_mode", "op_mode", "deterministic", "op_debug_config", "log"])]
    main_func: Vec<String>,
}

/// `None`, with a note, for a chip that the twin lacks, and for any but that of `asctwin env --soc`.
fn chip(name: &str) -> Result<Option<&'static Chip>> {
    let chosen = Settings::inherited()?.soc.map(|name| Chip::named(&name)).transpose()?;
    let chip = Chip::named(name).ok().map(|asked| (asked, chosen.unwrap_or(asked)));
    let chip = chip.filter(|&(asked, chosen)| family(asked) == family(chosen)).map(|(_, chosen)| chosen);
    if chip.is_none() {
        eprintln!("note: no kernel is built for {name}: the twin lacks it, or `asctwin env --soc` names another chip");
    }
    Ok(chip)
}

pub fn run(args: Args, bundle: &'static Bundle) -> Result<ExitCode> {
    let mode = args.impl_mode.first().filter(|mode| ["high_performance", "high_precision"].contains(&mode.as_str()));
    let mode = mode.map(|mode| format!("-D{}=1", mode.to_ascii_uppercase()));
    let request = KernelRequest {
        chip: chip(&args.soc_version)?,
        flags: mode.into_iter().chain(args.tiling_key.map(|keys| format!("--tiling_key={keys}"))).collect(),
        adapter: args.adapter,
        parameters: args.input_param,
        output: args.output,
    };
    request.compile(&Toolchain::new(bundle)?)?;
    Ok(ExitCode::SUCCESS)
}
