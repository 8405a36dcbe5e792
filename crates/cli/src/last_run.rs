//! Where the last run from each working folder left its tensors, so that `asctwin dump` needs no path.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Value, json};

#[derive(Default)]
pub struct LastRun {
    /// The folder of `--dump-all-tensor`.
    pub dump: Option<PathBuf>,
    /// The job of `asctwin kernel`, which names its inputs and outputs.
    pub job: Option<PathBuf>,
}

fn note_path() -> Option<PathBuf> {
    let mut hasher = DefaultHasher::new();
    env::current_dir().ok()?.hash(&mut hasher);
    Some(asctwin_toolchain::data_dir().ok()?.join(format!("last-runs/{:016x}.json", hasher.finish())))
}

impl LastRun {
    /// A run is worth having without this note, so it never fails.
    pub fn remember(dump: Option<&Path>, job: Option<&Path>) {
        let Some(path) = note_path().filter(|_| dump.or(job).is_some()) else { return };
        let note = json!({ "version": 1, "dump": dump.and_then(Path::to_str), "job": job.and_then(Path::to_str) });
        // Whole or not at all, since runs may end at the same time.
        let save = |folder: &Path| {
            fs::create_dir_all(folder)?;
            let unfinished = tempfile::NamedTempFile::new_in(folder)?;
            fs::write(&unfinished, note.to_string())?;
            anyhow::Ok(unfinished.persist(&path)?)
        };
        drop(path.parent().map(save));
    }

    pub fn recall() -> Self {
        let note: Value =
            note_path().and_then(|path| serde_json::from_slice(&fs::read(path).ok()?).ok()).unwrap_or_default();
        let [dump, job] = ["dump", "job"].map(|key| note[key].as_str().map(PathBuf::from).filter(|path| path.exists()));
        Self { dump, job }
    }
}
