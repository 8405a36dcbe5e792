//! Gets the data files that a case names ready: each is this run's own, or the case is refused.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};
use asctwin_files::take_turn;

use super::{Case, Data};
use crate::child::Supervised;
use crate::obstacle::Obstacle;
use crate::reference::PYTHON;

/// The Python script that writes a case's data files.
#[derive(Clone, Debug)]
pub struct DataScript {
    pub path: PathBuf,
    pub case_file: PathBuf,
    /// Where it is told to write.
    pub folder: PathBuf,
}

/// It differs after any write to the file, or to a link at that path.
fn stamp(path: &Path) -> [Option<(u64, u64, i64, i64)>; 2] {
    [path.metadata(), path.symlink_metadata()]
        .map(|it| it.ok().map(|it| (it.ino(), it.len(), it.ctime(), it.ctime_nsec())))
}

impl DataScript {
    /// It is given the case file and the folder to write to, as the vendor's tool gives them.
    fn run(&self, timeout: Option<f64>) -> Result<()> {
        let mut command = Command::new(PYTHON);
        command.arg(path::absolute(&self.path)?).arg(path::absolute(&self.case_file)?);
        // Scripts join the folder and a name with no separator.
        command.arg(path::absolute(&self.folder)?.join("")).stdin(Stdio::null()).stdout(io::stderr());
        let Some(status) = Supervised::start(&mut command).context("a data script needs python3")?.wait(timeout)?
        else {
            let seconds = timeout.unwrap_or_default();
            bail!(Obstacle::TimedOut { function: "the data script", seconds, log: String::new() });
        };
        ensure!(status.success(), "the data script {} failed ({status})", self.path.display());
        Ok(())
    }
}

impl Case {
    /// Comes after the flags, which may have put other files in the place of the case's.
    pub fn settle_data(&mut self, timeout: Option<f64>) -> Result<()> {
        let mut wanted = Vec::new();
        for (data, origin) in self.data() {
            match data {
                Data::Unmade(name) => bail!(
                    "{origin}: {name} would not be used, because `gen_data` with no `data_script` makes random inputs\n\
                     help: set `gen_data` to false to use the case's files, or take this `data_file` out"
                ),
                Data::Scripted(file) => wanted.push(file.clone()),
                _ => {}
            }
        }
        let Some(script) = self.data_script.clone() else { return Ok(()) };
        fs::create_dir_all(&script.folder).with_context(|| format!("cannot create {}", script.folder.display()))?;

        // Other runs' scripts write to the same paths, so they take turns, and each run keeps copies of its own.
        let folders = wanted.iter().filter_map(|file| file.parent()).chain([script.folder.as_path()]);
        let folders: BTreeSet<_> = folders.filter_map(|folder| folder.canonicalize().ok()).collect();
        let _turns: Vec<_> = folders.iter().map(|folder| take_turn(folder)).collect();
        let before: Vec<_> = wanted.iter().map(|file| stamp(file)).collect();
        script.run(timeout)?;

        let copies = Arc::new(tempfile::tempdir()?);
        let scripted = self.data_mut().filter(|(data, _)| matches!(data, Data::Scripted(_)));
        for (place, ((data, origin), file)) in scripted.zip(&wanted).enumerate() {
            let stale = if file.exists() { "; the one there is from before this run" } else { "" };
            ensure!(
                file.exists() && stamp(file) != before[place],
                "{origin}: the data script {} did not write {}{stale}",
                script.path.display(),
                file.display()
            );
            let copy = copies.path().join(format!("{place}_{}", file.file_name().unwrap_or_default().display()));
            fs::copy(file, &copy).with_context(|| format!("{origin}: cannot read {}", file.display()))?;
            *data = Data::File(copy);
        }
        self.copies = Some(copies);
        Ok(())
    }
}
