mod skeleton;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use asctwin_opdef::{chip_named, family};
use clap::Parser;

use self::skeleton::write_skeleton;

/// Options that the vendor's tool spells with one dash.
const SINGLE_DASHED: [&str; 3] = ["-lan", "-out", "-op"];

/// Take the command line of the vendor's msopgen
#[derive(clap::Args)]
#[command(hide = true, disable_help_flag = true)]
pub struct Args {
    #[arg(allow_hyphen_values = true)]
    words: Vec<OsString>,
}

#[derive(Parser)]
#[command(name = "msopgen", no_binary_name = true)]
enum Command {
    /// Write a new operator project
    Gen {
        /// The operators' prototypes, as JSON
        #[arg(short, long, value_name = "FILE")]
        input: PathBuf,

        /// The chips, as in ai_core-Ascend910B1
        #[arg(short, long, value_name = "UNITS", value_delimiter = ',', required = true)]
        compute_unit: Vec<String>,

        #[arg(long, alias = "output", value_name = "DIR", default_value = ".")]
        out: PathBuf,

        /// Only this operator of the file
        #[arg(long, alias = "operator", value_name = "NAME")]
        op: Option<String>,

        #[arg(long, alias = "language", value_parser = ["cpp"])]
        lan: Option<String>,

        /// With `aclnn` the project builds libraries, and no installer. No plugin for a framework is written
        #[arg(short, long)]
        framework: Option<String>,
    },
}

pub fn run(args: Args) -> Result<ExitCode> {
    let respell = |word: OsString| match word.to_str().filter(|word| SINGLE_DASHED.contains(word)) {
        Some(option) => format!("-{option}").into(),
        None => word,
    };
    let Command::Gen { input, compute_unit, out, op, framework, .. } =
        Command::parse_from(args.words.into_iter().map(respell));
    let family_of = |unit: &String| chip_named(unit.trim().trim_start_matches("ai_core-")).map(family);
    let mut families = compute_unit.iter().map(family_of).collect::<Result<Vec<_>, _>>()?;
    families.dedup();
    write_skeleton(
        &input,
        op.as_deref(),
        &families,
        framework.is_some_and(|name| name.eq_ignore_ascii_case("aclnn")),
        &out,
    )?;
    println!("wrote the project {}", out.display());
    Ok(ExitCode::SUCCESS)
}
