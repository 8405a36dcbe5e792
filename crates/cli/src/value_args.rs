//! The arguments that follow a program's numbers.

use std::path::{self, PathBuf};

use asctwin_settings::{DumpSettings, TracedElement, ValueSettings};

pub const DUMP_FOLDER: &str = "asctwin-dump";

#[derive(clap::Args)]
#[command(next_help_heading = "Following numbers")]
pub struct ValueArgs {
    /// Keep a float64 value beside every float, rank lines by the error that they add, and find the first inf or NaN
    #[arg(long)]
    precision: bool,

    /// Show the instructions behind an element. Outputs count from 0, in the order in which the host copies them out
    #[arg(long, value_name = "[OUTPUT:]INDEX", value_delimiter = ',', value_parser = parse_element)]
    trace_element: Option<Vec<TracedElement>>,

    /// Save each instruction's result as .npy, with an index [default: asctwin-dump]
    #[arg(long, value_name = "DIR", num_args = 0..=1, require_equals = true, default_missing_value = DUMP_FOLDER)]
    #[arg(value_parser = |folder: &str| path::absolute(folder))]
    dump_all_tensor: Option<PathBuf>,

    /// The most that --dump-all-tensor may write
    #[arg(long, value_name = "MB", default_value = "256", requires = "dump_all_tensor")]
    dump_limit: u32,
}

impl ValueArgs {
    pub fn settings(&self) -> ValueSettings {
        let limit = u64::from(self.dump_limit) << 20;
        ValueSettings {
            precision: self.precision,
            output_names: Vec::new(),
            trace: self.trace_element.clone(),
            dump: self.dump_all_tensor.clone().map(|folder| DumpSettings { folder, limit }),
        }
    }
}

fn parse_element(text: &str) -> Result<TracedElement, &'static str> {
    let (output, index) = text.split_once(':').unwrap_or(("0", text));
    let numbers = output.trim().parse().ok().zip(index.trim().parse().ok());
    let (output, index) = numbers.ok_or("give a flat index such as 1234, or 1:1234 for the second output")?;
    Ok(TracedElement { output, index, dtype: None })
}
