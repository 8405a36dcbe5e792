//! The dump files that `acl.json` asks for: one for each core, to which each launch adds.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::{env, io, path};

use asctwin_dump::{Record, file};
use asctwin_machine::Printed;
use serde_json::Value;

const KINDS: [&str; 5] = ["all", "printf", "tensor", "assert", "timestamp"];

pub struct Request {
    kinds: Vec<String>,
    parent: PathBuf,
    /// Made when there is something to put in it.
    folder: Option<PathBuf>,
}

impl Request {
    /// What the document that `aclInit` was given asks for. The error says what is wrong with it.
    pub fn of(config: &Value) -> Result<Option<Self>, String> {
        let dump = &config["dump"];
        let kinds = match &dump["dump_kernel_data"] {
            Value::Null => return Ok(None),
            kinds => kinds.as_str().ok_or("`dump_kernel_data` must be a string")?,
        };
        let kinds: Vec<_> = kinds.split(',').map(|kind| kind.trim().to_ascii_lowercase()).collect();
        if let Some(unknown) = kinds.iter().find(|kind| !KINDS.contains(&kind.as_str())) {
            return Err(format!("`dump_kernel_data` has `{unknown}`, but takes only {}", KINDS.join(", ")));
        }
        let variables = ["ASCEND_DUMP_PATH", "ASCEND_WORK_PATH"].into_iter().filter_map(env::var_os).map(PathBuf::from);
        let mut folders = variables.chain(dump["dump_path"].as_str().map(PathBuf::from));
        let parent =
            folders.find_map(|folder| path::absolute(folder).ok()).ok_or("`dump_kernel_data` needs a `dump_path`")?;
        Ok(Some(Self { kinds, parent, folder: None }))
    }

    pub fn save(&mut self, printed: &[Printed]) -> Result<(), String> {
        let saved = printed.iter().try_for_each(|printed| self.save_block(printed));
        saved.map_err(|cause| format!("cannot write dump files under {}: {cause}", self.parent.display()))
    }

    fn wants(&self, record: &Record) -> bool {
        let kind = match record {
            Record::Text(_) | Record::CompilerText(_) => "printf",
            Record::Tensor(_) => "tensor",
            Record::Assertion(_) => "assert",
            Record::TimeStamp(_) => "timestamp",
        };
        self.kinds.iter().any(|wanted| wanted == kind || wanted == "all")
    }

    fn save_block(&mut self, Printed { core, facts, records }: &Printed) -> io::Result<()> {
        let wanted = records.iter().filter(|record| self.wants(record));
        let bytes: Vec<u8> = wanted.flat_map(|record| file::encode(record, facts.index)).collect();
        if bytes.is_empty() {
            return Ok(());
        }
        let folder = match &self.folder {
            Some(folder) => folder,
            None => self.folder.insert(new_folder(&self.parent)?),
        };
        let kind = core.kind.prefix();
        let path = folder.join(format!("asc_kernel_data_{kind}_{}.bin", core.index));
        let output = File::options().create(true).truncate(false).write(true).open(path)?;
        let header_bytes = file::header(*core, 0, 0).len() as u64;
        let end = output.metadata()?.len().max(header_bytes);
        output.write_all_at(&bytes, end)?;
        output.write_all_at(&file::header(*core, facts.blocks, end + bytes.len() as u64 - header_bytes), 0)
    }
}

/// Named by the time, and by a number too if another run has that name.
fn new_folder(parent: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(parent)?;
    let time = asctwin_dump::folder_time();
    let mut folder = parent.join(&time);
    for number in 1.. {
        match fs::create_dir(&folder) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                folder = parent.join(format!("{time}_{number}"))
            }
            result => {
                result?;
                break;
            }
        }
    }
    Ok(folder)
}
