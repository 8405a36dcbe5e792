//! Stands in for the generator that an operator project's own CMake scripts run.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use asctwin_toolchain::{Bundle, Toolchain};

/// Write the aclnn calls and the tables of the operators in a library of host code
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    library: PathBuf,

    folder: PathBuf,

    /// Accepted, with no effect: a table is written for every chip that an operator names
    #[arg(long = "compute_unit", value_name = "UNITS")]
    compute_unit: Vec<String>,
}

pub fn run(args: Args, bundle: &'static Bundle) -> Result<ExitCode> {
    // They give the generated calls other names.
    for name in ["OPS_PROJECT_NAME", "OPS_DIRECT_ACCESS_PREFIX"] {
        if let Some(value) = std::env::var_os(name).filter(|value| !value.is_empty() && value != "aclnn") {
            bail!("the twin's op_build lacks {name}={}", value.display());
        }
    }
    asctwin_operator::generate_sources(&Toolchain::new(bundle)?, &args.library, &args.folder)?;
    Ok(ExitCode::SUCCESS)
}
