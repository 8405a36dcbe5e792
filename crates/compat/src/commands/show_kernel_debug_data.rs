use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, ensure};
use asctwin_dump::file::{self, CoreDump, Form};
use asctwin_dump::{Element, Record, TensorDump, TimeStamp};
use asctwin_files::{create, new_folder};
use walkdir::WalkDir;

const VALUES_PER_LINE: usize = 8;

/// Read the dump files of a device or of the twin, as the vendor's show_kernel_debug_data does
#[derive(clap::Args)]
pub struct Args {
    /// A dump file, or a folder whose .bin files are all read
    #[arg(value_name = "BIN_OR_DIR")]
    pub input: PathBuf,

    /// Where the folder PARSER_<time> is made
    #[arg(value_name = "OUT_DIR", default_value = ".")]
    pub output: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    asctwin_console::write_out(parse(&args)?);
    Ok(ExitCode::SUCCESS)
}

/// Writes the folder, and gives the text of the dumps.
pub fn parse(args: &Args) -> anyhow::Result<Vec<u8>> {
    let mut log = String::new();
    let mut dumps = read_all(&args.input, &mut log)?;
    eprint!("{log}");
    ensure!(!dumps.is_empty(), "{} holds no dump file", args.input.display());
    dumps.sort_by_key(|dump| (kind_of(dump), dump.core));

    let micros = SystemTime::now().duration_since(UNIX_EPOCH)?.subsec_micros();
    let root = new_folder(&args.output, &format!("PARSER_{}{micros:06}", asctwin_dump::folder_time()))?;
    let mut export = Export { folder: root.join("dump_data"), ..Export::default() };
    let mut text = Vec::new();
    for dump in &dumps {
        text.extend(export.add(dump)?);
    }
    export.finish()?;
    create(&root.join("parser.log"), [log.as_bytes(), &text].concat())?;
    println!("log file saves to  {}", root.join("parser.log").display());
    println!("write dump workspace result: {}", export.folder.display());
    Ok(text)
}

/// In a folder, a file that is no dump is passed over with a warning.
fn read_all(input: &Path, log: &mut String) -> anyhow::Result<Vec<CoreDump>> {
    let is_ours =
        |entry: &walkdir::DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b"PARSER_");
    let mut dumps = Vec::new();
    for entry in WalkDir::new(input).sort_by_file_name().into_iter().filter_entry(|entry| !is_ours(entry)) {
        let entry = entry?;
        let (path, is_named) = (entry.path(), entry.depth() == 0);
        if !path.is_file() || !is_named && path.extension().is_none_or(|extension| extension != "bin") {
            continue;
        }
        match file::read(&fs::read(path).with_context(|| format!("cannot read {}", path.display()))?) {
            Ok(cores) => {
                for CoreDump { core, problems, .. } in &cores {
                    for problem in problems {
                        writeln!(log, "warning: {}, core {core}: {problem}", path.display())?;
                    }
                }
                dumps.extend(cores);
            }
            Err(reason) => {
                ensure!(!is_named, "{} is no dump file: {reason}", path.display());
                writeln!(log, "warning: {} is no dump file: {reason}", path.display())?;
            }
        }
    }
    Ok(dumps)
}

fn kind_of(dump: &CoreDump) -> Option<&'static str> {
    match dump.form {
        Form::Fifo(kind) => Some(kind.prefix()),
        Form::Blocks => None,
    }
}

#[derive(Default)]
struct Export {
    folder: PathBuf,
    /// How many tensors have been written under each name, so that none takes the place of another.
    loops: BTreeMap<String, u32>,
    dtypes: BTreeMap<u32, &'static str>,
    /// The rows of each core's table of time stamps.
    stamps: BTreeMap<u32, String>,
}

impl Export {
    /// Writes the core's tensors, and gives its text.
    fn add(&mut self, dump: &CoreDump) -> anyhow::Result<Vec<u8>> {
        let (core, mut text, mut last_cycle) = (dump.core, Vec::new(), 0);
        for record in &dump.records {
            match record {
                Record::Tensor(tensor) => self.add_tensor(dump, tensor)?,
                &Record::TimeStamp(TimeStamp { id, cycle, pc, .. }) => {
                    let gap = i128::from(cycle) - std::mem::replace(&mut last_cycle, cycle.into());
                    write!(self.stamps.entry(core).or_default(), "{id},{cycle},{gap},{pc}\r\n")?;
                }
                other => text.extend(other.to_text()),
            }
        }
        if text.is_empty() {
            return Ok(text);
        }
        let begin = format!("================ block.{core} begin ==============\n");
        let end = format!("\n================ block.{core} end ================\n");
        Ok([begin.as_bytes(), text.strip_suffix(b"\n").unwrap_or(&text), end.as_bytes()].concat())
    }

    fn add_tensor(&mut self, dump: &CoreDump, tensor: &TensorDump) -> anyhow::Result<()> {
        let (core, desc) = (dump.core, tensor.desc);
        let stem = match kind_of(dump) {
            Some(kind) => format!("{core}/asc_kernel_data_{kind}_{core}_index_{desc}"),
            None => format!("{core}/index_{desc}/core_{core}_index_{desc}"),
        };
        let earlier = self.loops.entry(stem.clone()).and_modify(|count| *count += 1).or_default();
        let path = self.folder.join(format!("{stem}_loop_{earlier}"));
        self.dtypes.insert(desc, tensor.dtype_name());
        create(&path.with_extension("bin"), &tensor.bytes)?;
        create(&path.with_extension("txt"), values(tensor))?;
        Ok(())
    }

    fn finish(&self) -> anyhow::Result<()> {
        for (core, rows) in &self.stamps {
            let table = format!("\u{feff}打点标识,Cycle,Cycle间隔,PC指针\r\n{rows}");
            create(&self.folder.join(format!("{core}/time_stamp_core_{core}.csv")), table)?;
        }
        create(&self.folder.join("index_dtype.json"), serde_json::to_string_pretty(&self.dtypes)?)?;
        Ok(())
    }
}

/// With every digit, unlike the text on the terminal.
fn values(tensor: &TensorDump) -> String {
    let words = || {
        tensor.elements().map(|element| match element {
            Element::Float(value) if !value.is_nan() => format!("{value:?}"),
            other => other.to_string(),
        })
    };
    let line_end = |count: usize| if count.is_multiple_of(VALUES_PER_LINE) { "\n" } else { "" };
    let flat = || words().zip(1..).map(|(word, count)| word + "," + line_end(count)).collect();
    tensor.in_shape(words()).unwrap_or_else(flat)
}
