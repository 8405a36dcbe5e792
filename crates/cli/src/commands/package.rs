use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use asctwin_arch::Chip;
use asctwin_opdef::chip_named;
use asctwin_operator::{Package, Scoped};
use asctwin_settings::Settings;
use asctwin_toolchain::{Bundle, Toolchain};

/// Build the library of an operator package, for the CMake function npu_op_package
#[derive(clap::Args)]
#[command(hide = true, args_override_self = true)]
pub struct Args {
    #[arg(long)]
    compute_unit: Vec<String>,

    #[arg(long, required = true)]
    host_source: Vec<PathBuf>,

    #[arg(long)]
    host_flag: Vec<String>,

    #[arg(long)]
    api_source: Vec<PathBuf>,

    #[arg(long)]
    kernel_base: PathBuf,

    #[arg(long, value_parser = scoped)]
    kernel_source: Vec<Scoped>,

    #[arg(long, value_parser = scoped)]
    kernel_flag: Vec<Scoped>,

    #[arg(long)]
    headers: PathBuf,

    #[arg(long)]
    library: PathBuf,
}

fn scoped(text: &str) -> Result<Scoped, &'static str> {
    let [unit, op_type, value] = text.splitn(3, ',').collect::<Vec<_>>()[..] else {
        return Err("write UNIT,OPERATOR,VALUE");
    };
    let named = |name: &str| (name != "ALL").then(|| name.to_owned());
    Ok(Scoped { unit: named(unit), op_type: named(op_type), value: value.to_owned() })
}

/// A package is built for one chip: that of `asctwin env --soc`, or else the best known of those that it lists.
fn chip(units: &[String]) -> Result<&'static Chip> {
    if let Some(name) = Settings::inherited()?.soc {
        return Ok(Chip::named(&name)?);
    }
    let known = units.iter().filter_map(|unit| chip_named(unit).ok()).min_by_key(|chip| chip.assumed.is_some());
    let chosen = known.or(units.is_empty().then(Chip::default_chip));
    chosen.with_context(|| format!("the twin has none of the chips of ASCEND_COMPUTE_UNIT: {}", units.join(", ")))
}

pub fn run(args: Args, bundle: &'static Bundle) -> Result<ExitCode> {
    asctwin_files::Kind::Program.check(&args.library)?;
    let open = |path: &PathBuf| path.canonicalize().with_context(|| format!("cannot open {}", path.display()));
    let mut host_sources = args.host_source.iter().map(open).collect::<Result<Vec<_>>>()?;
    host_sources.sort();
    host_sources.dedup();
    // An operator's own flags have the last word.
    let mut kernel_flags = args.kernel_flag;
    kernel_flags.sort_by_key(|flag| flag.op_type.is_some());
    let package = Package {
        host_sources,
        chip: chip(&args.compute_unit)?,
        host_flags: args.host_flag,
        api_sources: args.api_source,
        kernel_base: open(&args.kernel_base)?,
        kernel_sources: args.kernel_source,
        kernel_flags,
    };
    package.build(&Toolchain::new(bundle)?, &args.headers, &args.library)?;
    Ok(ExitCode::SUCCESS)
}
