//! The profile's folder.

mod chrome;
mod device_csv;
mod simulator_csv;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use asctwin_files::{Layout, files_under};
use asctwin_settings::ProfileSettings;
use asctwin_timeline::Measured;

use crate::lines::Lines;
use crate::page;
use crate::profile::{Profile, VERSION};
use crate::vendor::VendorCore;

pub const PAGE: &str = "report.html";
pub const FILE_NAME: &str = "profile.json";
const BASIC_INFO: &str = "OpBasicInfo.csv";
const TRACE: &str = "trace.json";
const ESTIMATE: &str = "ESTIMATE.txt";

static LAYOUT: Layout = Layout {
    name: "profile",
    index: Some(FILE_NAME),
    listed: |root| {
        let listed = read(root).into_iter().flat_map(|profile| profile.files.into_iter().chain([FILE_NAME.into()]));
        listed.map(PathBuf::from).collect()
    },
};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read the profile {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("{} is not a profile of asctwin's: {reason}", path.display())]
    Malformed { path: PathBuf, reason: String },
    #[error("{} has format version {version}, but this asctwin reads only up to {VERSION}; upgrade it", path.display())]
    TooNew { path: PathBuf, version: u32 },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Folder(#[from] io::Error),
}

/// Reads the profile in a folder, or the file itself.
pub fn read(place: &Path) -> Result<Profile, Error> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u32,
    }

    let path = if place.is_file() { place.to_owned() } else { place.join(FILE_NAME) };
    let bytes = fs::read(&path).map_err(|cause| Error::Read { path: path.clone(), cause })?;
    let malformed = |cause: serde_json::Error| Error::Malformed { path: path.clone(), reason: cause.to_string() };
    match serde_json::from_slice(&bytes).map_err(malformed)? {
        Versioned { version } if version > VERSION => Err(Error::TooNew { path, version }),
        _ => serde_json::from_slice(&bytes).map_err(malformed),
    }
}

/// Whether a profile can have a file of this name, whatever its kernels and cores.
fn can_have(name: &Path) -> bool {
    let parts: Vec<_> = name.iter().map(|part| part.to_str().unwrap_or_default()).collect();
    let is_of_launch = |parts: &[&str]| match parts {
        [table] => table.strip_suffix(".csv").is_some_and(device_csv::is_table),
        ["simulator", core, table] => matches!(table.strip_prefix(core), Some("_instr_exe.csv" | "_code_exe.csv")),
        _ => false,
    };
    match &parts[..] {
        [PAGE | FILE_NAME | BASIC_INFO | TRACE | ESTIMATE] => true,
        [_kernel, launch, inside @ ..] if launch.parse::<u64>().is_ok() => is_of_launch(inside),
        parts => is_of_launch(parts),
    }
}

/// Refuses a folder that cannot be written, or in which a profile could take the place of another's file.
pub fn check_folder(root: &Path) -> Result<(), Error> {
    let folder = asctwin_files::Folder::at(root, &LAYOUT)?;
    folder.draft()?;
    Ok(folder.check(files_under(root, "", 5).into_iter().filter(|name| can_have(name)))?)
}

struct Folder<'a> {
    root: &'a Path,
    written: Vec<String>,
}

impl Folder<'_> {
    fn file(&mut self, name: &str, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        let path = self.root.join(name);
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(self.root))?;
            let mut file = BufWriter::with_capacity(1 << 16, File::create(&path)?);
            fill(&mut file)?;
            file.flush()
        };
        self.written.push(name.to_owned());
        write().map_err(|cause| Error::Write { path: path.clone(), cause })
    }

    fn table(&mut self, name: &str, rows: impl IntoIterator<Item = Vec<String>>) -> Result<(), Error> {
        self.file(name, |file| {
            let mut table = csv::Writer::from_writer(file);
            rows.into_iter().try_for_each(|row| table.write_record(row))?;
            table.flush()
        })
    }
}

fn header(names: &str) -> Vec<String> {
    names.split(',').map(str::to_owned).collect()
}

/// A spreadsheet would run a cell that starts as a formula does.
fn as_text(cell: &str) -> String {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{cell}") } else { cell.to_owned() }
}

pub fn write(
    mut profile: Profile,
    baseline: Option<&Profile>,
    measured: &[Measured],
    lines: &mut Lines,
    settings: &ProfileSettings,
) -> Result<(), Error> {
    let draft = asctwin_files::Folder::at(&settings.output, &LAYOUT)?.draft()?;
    let mut folder = Folder { root: draft.path(), written: Vec::new() };
    folder.table(BASIC_INFO, device_csv::basic_info(measured))?;
    for launch in measured {
        let kernel = launch.launch.kernel.replace(|letter: char| !letter.is_alphanumeric(), "_");
        let inside = if measured.len() == 1 { String::new() } else { format!("{kernel}/{}/", launch.ordinal - 1) };
        for (name, rows) in device_csv::tables(launch) {
            folder.table(&format!("{inside}{name}.csv"), rows)?;
        }
        for core in VendorCore::chosen(launch, settings) {
            let stem = format!("{inside}simulator/{0}/{0}", core.name());
            folder.table(&format!("{stem}_instr_exe.csv"), simulator_csv::instructions(launch, core.core, lines))?;
            folder.table(&format!("{stem}_code_exe.csv"), simulator_csv::code(launch, core.core, lines))?;
        }
    }
    folder.file(TRACE, |file| chrome::write(file, &profile, measured, lines, settings))?;
    folder.file(PAGE, |file| page::write(file, &profile, baseline, measured, lines))?;
    // The vendor's columns leave no room to say it in the tables themselves.
    folder.file(ESTIMATE, |file| writeln!(file, "{}", profile.estimate))?;
    profile.files = std::mem::take(&mut folder.written);
    folder.file(FILE_NAME, |file| Ok(serde_json::to_writer_pretty(file, &profile)?))?;
    // An earlier profile may have had more cores or kernels, whose files would pass for this one's.
    Ok(draft.publish(&draft.files(), |_| true)?)
}
