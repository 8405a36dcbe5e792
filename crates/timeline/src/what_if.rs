//! What a change to the kernel would gain: the first ops of each core are replayed with the change and without.

use std::collections::BTreeSet;

use asctwin_arch::{Cycles, Pipe};
use asctwin_model::{CoreId, Flag, Site};

use crate::op::{Op, OpKind, Token, Transfer};
use crate::replay::{L2, Replay};
use crate::{Measured, MeasuredCore};

/// The fewest ops of each core that say anything of a loop.
const LEAST_SAMPLE: usize = 600;
/// A vector instruction does the work of at least this many scalar accesses in the time of one.
const VECTOR_ADVANTAGE: f32 = 64.0;

/// A change to the ops of some call stacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    RemoveSync,
    NarrowToPipe(Pipe),
    NarrowToFlag(Flag),
    NoBankConflicts,
    Align,
    MergeCopies,
    Vectorise,
    /// A second buffer: each wait between these pairs of pipes takes the set of one round earlier. It applies everywhere.
    DoubleBuffer(Vec<(Pipe, Pipe)>),
}

impl Change {
    fn apply(&self, op: Op, ops: &mut impl Extend<Op>) {
        let with = |kind| Op { kind, ..op };
        let changed = match (self, op.kind) {
            (Self::RemoveSync, OpKind::Set(_) | OpKind::Wait { .. } | OpKind::Barrier | OpKind::BarrierAll) => return,
            (Self::NarrowToPipe(pipe), OpKind::BarrierAll) => Op { pipe: *pipe, ..with(OpKind::Barrier) },
            (Self::NarrowToFlag(flag), OpKind::BarrierAll) => {
                let token = Token::flag(*flag);
                ops.extend([Op { pipe: flag.from, ..with(OpKind::Set(token)) }]);
                Op { pipe: flag.to, ..with(OpKind::Wait { token, lead: 0.0 }) }
            }
            (Self::NoBankConflicts, OpKind::Work { cycles, conflict, fenced }) => {
                with(OpKind::Work { cycles: cycles - conflict, conflict: 0.0, fenced })
            }
            (Self::Vectorise, OpKind::Work { cycles, conflict, fenced }) if op.pipe == Pipe::S => {
                with(OpKind::Work { cycles: cycles / VECTOR_ADVANTAGE, conflict, fenced })
            }
            (Self::Align, OpKind::Transfer(transfer)) => {
                with(OpKind::Transfer(Transfer { as_if_aligned: true, ..transfer }))
            }
            (Self::MergeCopies, OpKind::Transfer(transfer)) => {
                with(OpKind::Transfer(Transfer { as_if_merged: true, ..transfer }))
            }
            _ => op,
        };
        ops.extend([changed]);
    }

    /// The sets that give each buffer's first user a head start.
    fn prologue(&self, ops: &[Op]) -> Vec<Op> {
        let Self::DoubleBuffer(pairs) = self else { return Vec::new() };
        let token_of = |op: &Op| match op.kind {
            OpKind::Wait { token, .. } if token.is_flag() && pairs.contains(&token.pipes()) => Some(token),
            _ => None,
        };
        let tokens: BTreeSet<Token> = ops.iter().filter_map(token_of).collect();
        tokens.into_iter().map(|token| Op { source: 0, pipe: token.pipes().0, kind: OpKind::Set(token) }).collect()
    }
}

impl Measured {
    /// The cycles that each change would save if made alone. All together take about as long as one replay of the launch.
    pub fn gains(&self, changes: &[(Change, &[Site])]) -> Vec<Cycles> {
        let longest = self.cores.iter().map(|core| core.ops as usize).max().unwrap_or(0);
        let length = (longest / (changes.len() + 1)).max(LEAST_SAMPLE);
        let is_whole = self.cores.iter().all(|core| core.sample.len().min(length) as u64 == core.ops);
        let first_start = self.first_start();
        // With no sites, nothing changes.
        let unchanged = self.replay(length, &Change::Align, &[]) - first_start;
        let scale = if is_whole { 1.0 } else { (self.task - first_start) / unchanged.max(1.0) };
        // A sample runs in an empty L2 and so can be kinder to memory than the whole, whose memory time is a floor.
        let gain = |(change, sites): &(Change, &[Site])| {
            let floor = if matches!(change, Change::Align | Change::MergeCopies) { 0.0 } else { self.memory_busy };
            let saved = (unchanged - (self.replay(length, change, sites) - first_start)) * scale;
            saved.min(self.task - first_start - floor).max(0.0)
        };
        changes.iter().map(gain).collect()
    }

    fn replay(&self, length: usize, change: &Change, sites: &[Site]) -> Cycles {
        let ids: Vec<CoreId> = self.cores.iter().map(|core| core.id).collect();
        let mut replay = Replay::new(self.costs.clone(), &ids, L2::new(self.launch.chip.l2_bytes), 0);
        for (MeasuredCore { sample, sources, .. }, core) in self.cores.iter().zip(&mut replay.cores) {
            let ops = &sample[..length.min(sample.len())];
            let is_changed: Vec<bool> = sources.iter().map(|(source, _)| sites.contains(&source.site)).collect();
            core.pending.extend(change.prologue(ops));
            for &op in ops {
                match is_changed.get(op.source as usize) {
                    Some(true) => change.apply(op, &mut core.pending),
                    _ => core.pending.push_back(op),
                }
            }
        }
        replay.finish()
    }
}
