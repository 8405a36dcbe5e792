//! The profile's folder.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use asctwin_files::{Layout, files_under};
use asctwin_settings::ProfileSettings;
use asctwin_timeline::Measured;

use crate::lines::Lines;
use crate::page;
use crate::profile::{Profile, VERSION};

pub const PAGE: &str = "report.html";
pub const FILE_NAME: &str = "profile.json";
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

/// Refuses a folder that cannot be written, or in which a profile could take the place of another's file. `is_exported`
/// tells the names that its `Export` can write.
pub fn check_folder(root: &Path, is_exported: fn(&Path) -> bool) -> Result<(), Error> {
    let can_have =
        |name: &PathBuf| [PAGE, FILE_NAME, ESTIMATE].iter().any(|own| name == Path::new(own)) || is_exported(name);
    let folder = asctwin_files::Folder::at(root, &LAYOUT)?;
    folder.draft()?;
    Ok(folder.check(files_under(root, "", 5).into_iter().filter(can_have))?)
}

/// Adds files in other tools' formats to a profile's folder.
pub type Export = fn(&mut Folder, &Profile, &[Measured], &mut Lines, &ProfileSettings) -> Result<(), Error>;

/// A profile's folder while it is written.
pub struct Folder<'a> {
    root: &'a Path,
    written: Vec<String>,
}

impl Folder<'_> {
    pub fn file(&mut self, name: &str, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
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
}

pub fn write(
    mut profile: Profile,
    baseline: Option<&Profile>,
    measured: &[Measured],
    lines: &mut Lines,
    settings: &ProfileSettings,
    export: Export,
) -> Result<(), Error> {
    let draft = asctwin_files::Folder::at(&settings.output, &LAYOUT)?.draft()?;
    let mut folder = Folder { root: draft.path(), written: Vec::new() };
    export(&mut folder, &profile, measured, lines, settings)?;
    folder.file(PAGE, |file| page::write(file, &profile, baseline, measured, lines))?;
    // Other tools' columns leave no room to say it in the tables themselves.
    folder.file(ESTIMATE, |file| writeln!(file, "{}", profile.estimate))?;
    profile.files = std::mem::take(&mut folder.written);
    folder.file(FILE_NAME, |file| Ok(serde_json::to_writer_pretty(file, &profile)?))?;
    // An earlier profile may have had more cores or kernels, whose files would pass for this one's.
    Ok(draft.publish(&draft.files(), |_| true)?)
}
