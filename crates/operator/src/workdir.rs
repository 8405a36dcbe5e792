//! The folder that a run writes to, laid out as the vendor's `ascendebug` does.
//!
//! A run works in a draft of its own, so that others beside it cannot touch its verdict, and publishes its files last.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use asctwin_compare::{Comparison, Tensor};
use asctwin_files::{Draft, Folder, Kind, Layout, files_under, new_folder, spare_inputs};
use asctwin_settings::job::Job;
use serde_json::{Value, json};

use crate::launch::Checked;
use crate::tiling::Tiling;

const INPUTS: &str = "cpu/input";
pub const OUTPUTS: &str = "cpu/output";
const JOB: &str = "cpu/job.json";
/// The job with the draft's own paths, which is not published.
const RUNNING_JOB: &str = "job.json";
const PICTURE: &str = "cpu/output/compare.html";
const TILING_RESULT: &str = "tiling/tiling_parse_result.json";

static LAYOUT: Layout = Layout { name: "work", index: Some(JOB), listed };

/// The job and the tensors that it names, and what its content or its name tells.
fn listed(root: &Path) -> Vec<PathBuf> {
    let read = |name: &Path| fs::read(root.join(name)).unwrap_or_default();
    let mut files = files_under(root, OUTPUTS, 1);
    files.retain(|name| match name == Path::new(PICTURE) {
        true => Kind::Report.check(&root.join(name)).is_ok(),
        false => is_verdict(name) && read(name).starts_with(WorkDir::VERDICT_START.as_bytes()),
    });
    let [job, tiling] =
        [JOB, TILING_RESULT].map(|it| serde_json::from_slice::<Value>(&read(it.as_ref())).unwrap_or_default());
    if let Some((buffers, outputs)) = job["buffers"].as_array().zip(job["outputs"].as_array()) {
        let inside = |folder: &str, path: &Value| Some(Path::new(folder).join(Path::new(path.as_str()?).file_name()?));
        files.extend(buffers.iter().filter_map(|buffer| inside(INPUTS, &buffer["contents"])));
        files.extend(outputs.iter().filter_map(|output| inside(OUTPUTS, &output["path"])).chain([JOB.into()]));
    }
    if tiling["tiling_data_uint32"].is_array() {
        let is_data = |name: &PathBuf| name.to_string_lossy().starts_with("tiling/tiling_data_tiling_key_");
        files.extend(files_under(root, "tiling", 1).into_iter().filter(is_data).chain([TILING_RESULT.into()]));
    }
    files
}

fn is_verdict(name: &Path) -> bool {
    name.starts_with(OUTPUTS) && name.extension().is_some_and(|extension| extension != "bin")
}

pub struct WorkDir {
    folder: Folder,
    draft: Draft,
    /// The files that the run reads, which it must not replace even if an earlier run wrote them.
    inputs: Vec<PathBuf>,
}

impl WorkDir {
    /// The text beside each judged output begins so, which tells it from a file of the user's.
    pub const VERDICT_START: &str = "data_cmp mean is";

    pub fn usual(op_type: &str) -> PathBuf {
        Path::new("debug_workspace").join(op_type.replace(['/', '.'], "_"))
    }

    /// Removes the verdicts of an earlier run, which a script could take for those of one that fails.
    pub fn forget_verdicts(root: &Path) -> Result<()> {
        let folder = Folder::at(root, &LAYOUT)?;
        folder.discard(is_verdict)?;
        Ok(folder.check([JOB, PICTURE, TILING_RESULT])?)
    }

    pub fn new(root: &Path, inputs: Vec<PathBuf>) -> Result<Self> {
        let folder = Folder::at(root, &LAYOUT)?;
        Ok(Self { draft: folder.draft()?, folder, inputs })
    }

    pub fn is_shared(&self) -> bool {
        self.draft.has_company()
    }

    /// Where a file is once it is published.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.root().join(name)
    }

    pub fn job_path(&self) -> PathBuf {
        self.path(JOB)
    }

    pub(crate) fn new_dump_folder(&self) -> Result<PathBuf> {
        Ok(new_folder(&self.path("cpu/dump"), "run")?)
    }

    /// Refuses now what could not be published.
    fn check(&self, name: &Path) -> Result<()> {
        spare_inputs(&self.path(name), &self.inputs)?;
        Ok(self.folder.check([name])?)
    }

    fn draft_path(&self, name: &Path) -> Result<PathBuf> {
        let path = self.draft.path().join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<PathBuf> {
        self.check(name.as_ref())?;
        let path = self.draft_path(name.as_ref())?;
        fs::write(&path, bytes).with_context(|| format!("cannot write {}", self.path(name).display()))?;
        Ok(path)
    }

    pub(crate) fn write_input(&self, tensor: &str, bytes: &[u8]) -> Result<PathBuf> {
        self.write(format!("{INPUTS}/{tensor}.bin"), bytes)
    }

    pub(crate) fn write_job(&self, job: &Job) -> Result<PathBuf> {
        let path = self.draft.path().join(RUNNING_JOB);
        asctwin_files::create(&path, serde_json::to_vec(job)?)?;
        Ok(path)
    }

    /// Where the program is to save a tensor.
    pub(crate) fn output(&self, tensor: &str) -> Result<PathBuf> {
        self.draft_path(format!("{OUTPUTS}/{tensor}.bin").as_ref())
    }

    /// The same, for one that is sure to be published. An earlier run's goes, since it would pass for this one's.
    pub(crate) fn claim_output(&self, tensor: &str) -> Result<PathBuf> {
        let [values, table] = ["bin", "txt"].map(|kind| PathBuf::from(format!("{OUTPUTS}/{tensor}.{kind}")));
        self.check(&values).and_then(|()| self.check(&table))?;
        self.folder.discard(|name| name == values)?;
        self.output(tensor)
    }

    pub fn save_tiling(&self, tiling: &Tiling) -> Result<PathBuf> {
        let name = format!("tiling/{}", tiling.file_name());
        let Tiling { key, blocks, workspace_bytes, data, .. } = tiling;
        let words: Vec<_> = data.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
        let result = json!({
            "schema": 1, "tiling_key": key, "block_dim": blocks, "workspace": workspace_bytes, "tiling_data_uint32": words,
        });
        self.write(TILING_RESULT, format!("{result:#}\n"))?;
        self.write(&name, data).map(|_| self.path(name))
    }

    pub fn save_picture(&self, page: &str) -> Result<PathBuf> {
        self.write(PICTURE, page).map(|_| self.path(PICTURE))
    }

    /// Puts the tiling that was saved in its place, for a run that launches nothing.
    pub fn publish_tiling(&self) -> Result<()> {
        Ok(self.draft.publish(&self.draft.files(), |_| false)?)
    }

    /// Puts the run's files in their places, with `results` as they were judged. `verdict` words the comparison of an
    /// output with its golden data.
    pub fn publish(
        &self,
        job: &Job,
        results: &[Checked],
        verdict: fn(&Tensor, &Tensor, &Comparison) -> Result<String>,
    ) -> Result<()> {
        let name_of = |path: &Path| path.strip_prefix(self.draft.path()).unwrap_or(path).to_owned();
        let mut job = job.clone();
        let saved: Vec<_> = job.outputs.iter().chain(&job.updates).map(|output| name_of(&output.path)).collect();
        for update in std::mem::take(&mut job.updates) {
            drop(fs::remove_file(&update.path));
            job.outputs.extend(results.iter().any(|it| it.file == name_of(&update.path)).then_some(update));
        }
        for Checked { file, actual, golden, .. } in results {
            self.write(file, actual.bytes())?;
            if let Some((golden, comparison)) = golden {
                self.write(file.with_extension("txt"), verdict(actual, golden, comparison)?)?;
            }
        }
        let contents = job.buffers.iter_mut().filter_map(|buffer| buffer.contents.as_mut());
        contents.chain(job.outputs.iter_mut().map(|it| &mut it.path)).for_each(|path| *path = self.path(name_of(path)));
        self.write(JOB, serde_json::to_vec(&job)?)?;

        let mut files = self.draft.files();
        files.retain(|name| name != Path::new(RUNNING_JOB));
        let is_superseded =
            |name: &Path| saved.iter().any(|it| it == name) && spare_inputs(&self.path(name), &self.inputs).is_ok();
        Ok(self.draft.publish(&files, |name| is_verdict(name) || is_superseded(name))?)
    }
}
