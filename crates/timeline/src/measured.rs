//! All that the model says of one launch.

use asctwin_arch::{CoreKind, Costs, Cycles, Pipe};
use asctwin_model::{CoreId, LaunchInfo, Outcome};

use crate::op::Op;
use crate::{Footprint, Source, Spent, Stretch, StretchKind, Traffic};

/// All launches of one kernel.
#[derive(Clone, Debug)]
pub struct KernelTotal {
    pub kernel: String,
    pub launches: u64,
    pub cycles: Cycles,
}

pub struct Measured {
    pub launch: LaunchInfo,
    /// Which of its kernel's launches, from 1.
    pub ordinal: u64,
    pub outcome: Outcome,
    pub costs: Costs,
    pub task: Cycles,
    /// How long the memory behind L2 worked, and L2 itself.
    pub memory_busy: Cycles,
    pub l2_busy: Cycles,
    pub cores: Vec<MeasuredCore>,
}

pub struct MeasuredCore {
    pub id: CoreId,
    pub start: Cycles,
    pub end: Cycles,
    pub ops: u64,
    pub pipes: [Spent; Pipe::COUNT],
    /// How long the scalar unit stood before each pipe's full queue.
    pub queue_full: [Cycles; Pipe::COUNT],
    pub traffic: Traffic,
    pub sources: Vec<(Source, Spent)>,
    /// By op; an op that takes no time on any pipe has none.
    pub trace: Vec<Option<Stretch>>,
    pub is_trimmed: bool,
    pub footprints: Vec<Footprint>,
    /// The first ops, on which changes are tried.
    pub(crate) sample: Vec<Op>,
}

/// A part of the critical path.
#[derive(Clone, Copy, Debug)]
pub struct PathStep {
    pub core: usize,
    pub op: usize,
    pub cycles: Cycles,
    /// The time between its end and the next step: issue, flags and signals.
    pub gap: Cycles,
}

/// An op as it is drawn: work that overlaps earlier work of its pipe starts where that ends.
pub struct Slice<'a> {
    pub op: usize,
    pub start: Cycles,
    pub stretch: &'a Stretch,
}

impl MeasuredCore {
    pub fn duration(&self) -> Cycles {
        self.end - self.start
    }

    /// In program order, which on each pipe is the order of time.
    pub fn slices(&self) -> impl Iterator<Item = Slice<'_>> {
        let mut drawn_until = [0.0_f64; Pipe::COUNT];
        self.trace.iter().enumerate().filter_map(move |(op, stretch)| {
            let stretch = stretch.as_ref()?;
            let until = &mut drawn_until[stretch.pipe as usize];
            let start = stretch.start.max(*until).min(stretch.end);
            *until = until.max(stretch.end);
            Some(Slice { op, start, stretch })
        })
    }
}

impl Measured {
    pub fn cores_of(&self, kind: CoreKind) -> Vec<&MeasuredCore> {
        self.cores.iter().filter(|core| core.id.kind == kind).collect()
    }

    /// Of all cores.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.cores.iter().flat_map(|core| &core.sources).map(|(source, _)| source)
    }

    pub fn first_start(&self) -> Cycles {
        self.cores.iter().map(|core| core.start).fold(self.task, Cycles::min)
    }

    pub fn longest_duration(&self) -> Cycles {
        self.cores.iter().map(MeasuredCore::duration).fold(0.0, Cycles::max)
    }

    pub fn is_trimmed(&self) -> bool {
        self.cores.iter().any(|core| core.is_trimmed)
    }

    /// Up to when the trace holds every op of every core.
    pub fn traced_until(&self) -> Cycles {
        let last = |core: &MeasuredCore| core.trace.iter().flatten().map(|stretch| stretch.end).fold(0.0, Cycles::max);
        self.cores.iter().filter(|core| core.is_trimmed).map(last).fold(self.task, Cycles::min)
    }

    /// The chain of work, from first to last, that ends latest within `traced_until`.
    pub fn critical_path(&self) -> Vec<PathStep> {
        let until = self.traced_until();
        let work = self.cores.iter().enumerate().flat_map(|(core, measured)| {
            let stretches = measured.trace.iter().enumerate().filter_map(|(op, stretch)| Some((op, stretch.as_ref()?)));
            let within =
                stretches.filter(move |(_, stretch)| stretch.kind == StretchKind::Work && stretch.end <= until);
            within.map(move |(op, stretch)| (stretch.end, (core, op)))
        });
        let Some((mut cursor, last)) = work.max_by(|a, b| a.0.total_cmp(&b.0)) else { return Vec::new() };
        let (mut path, mut next) = (Vec::new(), Some(last));
        while let Some((core, op)) = next
            && let Some(Some(stretch)) = self.cores[core].trace.get(op)
        {
            let end = stretch.end.min(cursor);
            path.push(PathStep { core, op, cycles: (end - stretch.start).max(0.0), gap: cursor - end });
            cursor = cursor.min(stretch.start);
            next = stretch.cause.core_and_op();
        }
        path.reverse();
        path
    }
}
