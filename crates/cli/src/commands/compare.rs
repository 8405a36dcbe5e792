use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use asctwin_arch::DType;
use asctwin_compare::{Comparison, Shape, html_page, parse_dtype, read_any};
use asctwin_files::{Kind, claim_reports};
use serde_json::json;

use crate::tolerance_args::ToleranceArgs;

/// Compare an output with golden data, and say where and how they differ
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 they match, 1 they differ, 2 bad input")]
pub struct Args {
    /// The output, .npy or raw. Its dtype sets the tolerance
    actual: PathBuf,

    /// The golden data, .npy or raw
    golden: PathBuf,

    /// The type of raw data [default: that of the other file, if it is .npy]
    #[arg(long, value_parser = parse_dtype)]
    dtype: Option<DType>,

    /// The type of raw golden data, where it differs
    #[arg(long, value_name = "DTYPE", value_parser = parse_dtype)]
    golden_dtype: Option<DType>,

    /// The shape, for indices and patterns [default: that of an .npy file, or one row]
    #[arg(long, value_name = "DIMS")]
    shape: Option<Shape>,

    /// Write a picture of where the errors lie, as a page that needs nothing else
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Write the result to this file too, as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    #[command(flatten)]
    tolerance: ToleranceArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    claim_reports(
        args.html.iter().chain(&args.json).map(PathBuf::as_path),
        &[args.actual.clone(), args.golden.clone()],
    )?;

    let described: Vec<_> =
        [&args.actual, &args.golden].into_iter().flat_map(|path| read_any(path, None, None)).collect();
    let dtype = args.dtype.or(described.first().map(|tensor| tensor.dtype()));
    let own_shapes = described.iter().map(|tensor| tensor.shape()).rev();
    let shape = args.shape.as_ref().or(own_shapes.max_by_key(|shape| shape.len()));
    let mut actual = read_any(&args.actual, dtype, shape)?;
    // NumPy has no bfloat16, so such an output is often saved wider.
    if let Some(dtype) = args.dtype.filter(|&dtype| dtype != actual.dtype()) {
        actual = asctwin_compare::read_as(&args.actual, dtype, actual.shape())?;
    }
    let golden = read_any(&args.golden, args.golden_dtype.or(dtype), Some(actual.shape()))?;
    let mut comparison = Comparison::new(&actual, &golden, args.tolerance.overrides(), None)?;
    // Empty files are what a run that failed leaves behind.
    comparison.passed &= !actual.is_empty() || args.shape.is_some();
    print!("{comparison}");

    if let Some(path) = &args.html {
        let title = format!("{} against {}", args.actual.display(), args.golden.display());
        Kind::Report.write(path, html_page(&title, &[(&args.actual.to_string_lossy(), &comparison)]))?;
    }
    if let Some(path) = &args.json {
        Kind::Report.write(path, format!("{:#}\n", json!({ "schema": 1, "comparison": comparison })))?;
    }
    Ok(u8::from(!comparison.passed).into())
}
