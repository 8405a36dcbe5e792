//! `--dump-all-tensor`: each instruction's result as a `.npy` file, with an index.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use asctwin_arch::DType;
use asctwin_compare::{Shape, Tensor, dtype_name, parse_dtype};
use asctwin_files::{Draft, Folder, Layout, files_under};
use asctwin_model::{Access, Context, CoreId, CoreObserver, Instruction, LaunchInfo, Observer, Operand, Region};
use asctwin_report::Locator;
use asctwin_settings::DumpSettings;
use serde::{Deserialize, Serialize};

use crate::elements::{Window, is_result};
use crate::moment::{Clock, Moment};
use crate::rounds::{Mailbox, Outbox};
use crate::{Call, DumpSummary};

const VERSION: u32 = 1;
const FORMAT: &str = "asctwin-dump";
const INDEX: &str = "index.json";
const RESULTS: &str = "results";
/// What the smallest file takes on a disk.
const DISK_BLOCK: u64 = 4096;

#[derive(Debug, Serialize, Deserialize)]
pub struct Index {
    format: String,
    version: u32,
    /// Results that the size limit kept out.
    pub left_out: u64,
    /// By launch, by core, and then in program order.
    pub tensors: Vec<Dumped>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Dumped {
    /// Relative to the index.
    pub path: PathBuf,
    pub name: String,
    /// The kernel's own type. NumPy lacks bfloat16 and int4, so their files hold float32 and int8.
    pub dtype: String,
    pub shape: Vec<usize>,
    pub memory: String,
    pub launch: usize,
    #[serde(flatten)]
    pub call: Call,
}

impl Index {
    pub fn read(folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            format: String,
            version: u32,
        }
        let path = folder.join(INDEX);
        let text = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let foreign = || format!("{} is not the index of a dump", path.display());
        let head =
            serde_json::from_slice(&text).ok().filter(|head: &Head| head.format == FORMAT).with_context(foreign)?;
        ensure!(
            head.version <= VERSION,
            "{} has version {}, which needs a newer asctwin",
            path.display(),
            head.version
        );
        serde_json::from_slice(&text).with_context(foreign)
    }

    fn write(folder: &Path, tensors: Vec<Dumped>, left_out: u64) -> Result<()> {
        let (index, path) = (Self { format: FORMAT.into(), version: VERSION, left_out, tensors }, folder.join(INDEX));
        fs::write(&path, serde_json::to_string_pretty(&index)? + "\n")
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

impl Dumped {
    /// In the kernel's own type.
    pub fn load(&self, folder: &Path) -> Result<Tensor> {
        let tensor = asctwin_compare::read_any(&folder.join(&self.path), None, None)?;
        let dtype = parse_dtype(&self.dtype)?;
        Ok(if dtype == tensor.dtype() { tensor } else { tensor.recast(dtype, tensor.shape().clone()) })
    }
}

static LAYOUT: Layout = Layout {
    name: "dump",
    index: Some(INDEX),
    listed: |folder| Index::read(folder).map(|_| named_like_ours(folder)).unwrap_or_default(),
};

/// The index, and every `results/launch<n>/<core>/<number>_<call>.npy`. A run that was killed has listed none of its own.
fn named_like_ours(folder: &Path) -> Vec<PathBuf> {
    let is_result = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let is_numbered = name.split_once('_').is_some_and(|(it, _)| it.len() >= 6 && it.parse::<u64>().is_ok());
        is_numbered && name.ends_with(".npy") && file.components().count() == 4
    };
    files_under(folder, RESULTS, 3).into_iter().filter(is_result).chain([INDEX.into()]).collect()
}

/// Takes an earlier dump out of a folder, and refuses one that holds anything else in its place.
pub fn prepare(root: &Path) -> Result<Folder> {
    let folder = Folder::at(root, &LAYOUT)?;
    folder.check(named_like_ours(root))?;
    folder.discard(|_| true)?;
    Ok(folder)
}

struct Saved {
    path: PathBuf,
    moment: Moment,
    operand: Operand,
    dtype: DType,
    shape: Vec<usize>,
    launch: usize,
    cost: u64,
}

enum Note {
    Saved(Box<Saved>),
    LeftOut(u64),
    Failed(anyhow::Error),
}

pub(crate) struct Dumper {
    folder: PathBuf,
    /// Until the dump is finished.
    draft: Option<Draft>,
    room: u64,
    launches: usize,
    mailbox: Mailbox<Note>,
    notes: Vec<Note>,
}

impl Dumper {
    pub fn new(settings: &DumpSettings) -> Result<Self> {
        let folder = prepare(&settings.folder)?;
        let (draft, folder) = (Some(folder.draft()?), folder.root().to_owned());
        Ok(Self { folder, draft, room: settings.limit, launches: 0, mailbox: Mailbox::default(), notes: Vec::new() })
    }

    pub fn finish(&mut self, locator: &mut Locator) -> Result<DumpSummary> {
        let draft = self.draft.take().context("the dump is finished already")?;
        let (mut tensors, mut left_out) = (Vec::new(), 0);
        for note in self.notes.drain(..).chain(self.mailbox.collect()) {
            match note {
                Note::Failed(error) => return Err(error),
                Note::LeftOut(count) => left_out += count,
                Note::Saved(saved) => tensors.push(Dumped {
                    name: saved.moment.name_of(&saved.operand, locator),
                    dtype: dtype_name(saved.dtype).into(),
                    memory: saved.operand.space.to_string(),
                    call: saved.moment.locate(locator),
                    launch: saved.launch,
                    shape: saved.shape,
                    path: saved.path,
                }),
            }
        }
        let saved = tensors.len();
        let names: Vec<_> = tensors.iter().map(|tensor| tensor.path.clone()).chain([INDEX.into()]).collect();
        Index::write(draft.path(), tensors, left_out)?;
        draft.publish(&names, |_| true)?;
        let here = std::env::current_dir().unwrap_or_default();
        Ok(DumpSummary { folder: self.folder.strip_prefix(here).unwrap_or(&self.folder).into(), saved, left_out })
    }
}

impl Observer for Dumper {
    fn launch_begins(&mut self, _: &LaunchInfo) {
        self.launches += 1;
    }

    /// Cores get equal parts of the room that is left, so that what is saved does not depend on which ran first.
    fn watch_core(&mut self, launch: &LaunchInfo, core: CoreId) -> Option<Box<dyn CoreObserver>> {
        let number = self.launches - 1;
        Some(Box::new(CoreDumper {
            root: self.draft.as_ref()?.path().to_owned(),
            folder: Path::new(RESULTS).join(format!("launch{number}/{core}")),
            launch: number,
            clock: Clock::new(launch, core),
            room: self.room / launch.cores.len() as u64,
            running: None,
            left_out: 0,
            outbox: self.mailbox.outbox(core),
        }))
    }

    fn round_ends(&mut self, _: &mut Context) {
        for note in self.mailbox.collect() {
            if let Note::Saved(saved) = &note {
                self.room -= saved.cost;
            }
            self.notes.push(note);
        }
    }
}

struct CoreDumper {
    root: PathBuf,
    folder: PathBuf,
    launch: usize,
    clock: Clock,
    room: u64,
    running: Option<Moment>,
    left_out: u64,
    /// Posted only when the core ends, which keeps its results together.
    outbox: Outbox<Note>,
}

impl CoreDumper {
    /// `values` is the operand that holds what `operand` gets.
    fn save(&mut self, moment: &Moment, operand: &Operand, values: &Operand, cx: &Context) -> Result<()> {
        let dtype = if values.dtype == DType::Opaque { DType::U8 } else { values.dtype };
        let widening = if matches!(dtype, DType::Bf16 | DType::I4) { 2 } else { 1 };
        let cost = (values.region.bytes() * widening + 128).next_multiple_of(DISK_BLOCK);
        if cost > self.room || self.left_out > 0 {
            self.left_out += 1;
            return Ok(());
        }
        self.room -= cost;
        let (window, mut bytes) = (Window::of(values.space, &values.region, cx.memory), Vec::new());
        values.region.for_each_run(|run| bytes.extend(window.slice(run.start, run.len()).unwrap_or_default()));
        bytes.truncate(bytes.len() - bytes.len() % dtype.size() as usize);
        let shape = shape_of(&values.region, dtype, bytes.len());
        let path =
            self.folder.join(format!("{:06}_{}.npy", self.outbox.items.len(), moment.api.replace([':', ' '], "_")));
        if self.outbox.items.is_empty() {
            let folder = self.root.join(&self.folder);
            fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        }
        asctwin_compare::write(&self.root.join(&path), &Tensor::new(dtype, Shape(shape.clone()), bytes)?)?;
        let saved =
            Saved { path, moment: moment.clone(), operand: operand.clone(), dtype, shape, launch: self.launch, cost };
        self.outbox.items.push(Note::Saved(Box::new(saved)));
        Ok(())
    }
}

/// Rows and columns under strides, and otherwise one row.
fn shape_of(region: &Region, dtype: DType, bytes: usize) -> Vec<usize> {
    let elements = |bytes: usize| bytes * 8 / dtype.bits() as usize;
    match *region {
        Region::Strided { run, .. } if run.is_multiple_of(dtype.size().into()) => {
            vec![bytes / run as usize, elements(run as usize)]
        }
        _ => vec![elements(bytes)],
    }
}

impl CoreObserver for CoreDumper {
    fn block_begins(&mut self, block: u32) {
        self.clock.block_begins(block);
    }

    fn instruction(&mut self, instruction: &Instruction, fits: bool, cx: &mut Context) {
        self.running = Some(self.clock.tick(cx.site, instruction.name)).filter(|_| fits);
    }

    fn wants_results(&self) -> bool {
        true
    }

    fn executed(&mut self, instruction: &Instruction, cx: &mut Context) {
        let Some(moment) = self.running.take() else { return };
        let mut names = Vec::new();
        // A further operand of the same name is the result's padding.
        for operand in instruction.operands.iter().filter(|operand| is_result(operand) && !operand.region.is_empty()) {
            let source = instruction.operands.iter().find(|source| source.access == Access::Read);
            let values = source.filter(|_| matches!(operand.access, Access::Atomic(_))).unwrap_or(operand);
            if !names.contains(&operand.name)
                && let Err(error) = self.save(&moment, operand, values, cx)
            {
                self.outbox.items.push(Note::Failed(error));
                self.room = 0;
            }
            names.push(operand.name);
        }
    }
}

impl Drop for CoreDumper {
    fn drop(&mut self) {
        self.outbox.items.push(Note::LeftOut(self.left_out));
    }
}
