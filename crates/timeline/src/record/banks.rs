//! Conflicts between the banks of UB.
//!
//! In one cycle a group serves one read and one write, and a bank one of the two. A repeat's result is written while the
//! next repeat is read, which is why a destination in step with its source is free and one a block ahead is not.

use std::hash::{Hash, Hasher};

use asctwin_arch::{BLOCK_BYTES, BLOCKS_PER_REPEAT, Banks, Chip, Space};
use asctwin_model::{Operand, Region};
use rustc_hash::FxHasher;

const SAMPLED_REPEATS: usize = 16;
const REMEMBERED: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conflict {
    ReadRead,
    WriteWrite,
    ReadWrite,
}

/// A conflict, and the smallest change that most reduces it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BankConflict {
    pub kind: Conflict,
    pub operand: &'static str,
    /// Move the operand by this many bytes; 0 if its own blocks collide, so that it needs another block stride.
    pub offset: u32,
}

/// The block numbers that an operand touches in its first repeats.
#[derive(Clone)]
struct Walk {
    blocks: Vec<u64>,
    per_repeat: usize,
    reads: bool,
    writes: bool,
}

impl Walk {
    fn of(operand: &Operand, repeats: u64) -> Self {
        let mut blocks = Vec::new();
        let per_repeat = match &operand.region {
            Region::Masked(lanes) => {
                let per_block = BLOCK_BYTES as u32 / u32::from(lanes.lane_bytes);
                let used = |block: &u32| lanes.mask.unbounded_shr(block * per_block) & ((1 << per_block) - 1) != 0;
                let used: Vec<u32> = (0..BLOCKS_PER_REPEAT as u32).filter(used).collect();
                for repeat in 0..u64::from(lanes.repeats).min(SAMPLED_REPEATS as u64) {
                    let first = lanes.start + repeat * u64::from(lanes.repeat_stride);
                    blocks
                        .extend(used.iter().map(|block| (first + u64::from(block * lanes.block_stride)) / BLOCK_BYTES));
                }
                used.len()
            }
            region => {
                let (wanted, mut total) = (SAMPLED_REPEATS * BLOCKS_PER_REPEAT as usize, 0);
                region.for_each_run(|run| {
                    let (first, end) = (run.start / BLOCK_BYTES, run.end.div_ceil(BLOCK_BYTES));
                    total += end - first;
                    blocks.extend((first..end).take(wanted - blocks.len()));
                });
                total.div_ceil(repeats).min(BLOCKS_PER_REPEAT) as usize
            }
        };
        Self { blocks, per_repeat, reads: operand.access.reads(), writes: operand.access.writes() }
    }

    fn repeat(&self, index: usize) -> impl Iterator<Item = u64> + '_ {
        self.blocks.iter().copied().skip(index * self.per_repeat).take(self.per_repeat)
    }
}

/// How many cycles the blocks take, and the set of their banks.
fn load(layout: Banks, blocks: impl Iterator<Item = u64>, distinct: &mut Vec<u64>) -> (u32, u64) {
    let (mut in_group, mut banks) = ([0; Banks::MOST_GROUPS], 0);
    distinct.clear();
    for block in blocks {
        if !distinct.contains(&block) {
            distinct.push(block);
            in_group[layout.group_of(block) as usize] += 1;
            banks |= 1 << ((layout.group_of(block) + layout.tier_of(block) * layout.groups) % u64::from(u64::BITS));
        }
    }
    (in_group.into_iter().max().unwrap_or(0), banks)
}

/// Gathers go where their data sends them, at a rate that has the conflicts in it.
fn is_banked(operand: &Operand) -> bool {
    operand.space == Space::Ub && !matches!(operand.region, Region::List(_))
}

fn walks(operands: &[Operand], repeats: u64) -> Vec<Walk> {
    let walk = |operand: &Operand| match is_banked(operand) {
        true => Walk::of(operand, repeats),
        false => Walk { blocks: Vec::new(), per_repeat: 0, reads: false, writes: false },
    };
    operands.iter().map(walk).collect()
}

/// The cycles for each repeat, and the conflict that makes them more than one.
type Pace = (f32, Option<Conflict>);

/// Remembers the pace of recent shapes of instruction.
pub struct Conflicts {
    layout: Banks,
    read_write_conflict: f32,
    recent: Box<[(u64, Pace); REMEMBERED]>,
}

impl Conflicts {
    pub fn new(chip: &Chip) -> Self {
        Self {
            layout: chip.arch.ub_banks,
            read_write_conflict: chip.costs().read_write_conflict as f32,
            recent: Box::new([(0, (1.0, None)); REMEMBERED]),
        }
    }

    pub fn pace(&mut self, operands: &[Operand], repeats: u64) -> Pace {
        let mut hasher = FxHasher::default();
        repeats.hash(&mut hasher);
        for operand in operands.iter().filter(|operand| is_banked(operand)) {
            // The row of a bank does not matter, but for two reads of one block.
            let block = operand.address / BLOCK_BYTES;
            let twins = operands.iter().filter(|other| other.address == operand.address).count();
            (self.layout.group_of(block), self.layout.tier_of(block), twins, operand.access).hash(&mut hasher);
            match &operand.region {
                Region::Strided { run, dims, .. } => (run, dims).hash(&mut hasher),
                Region::Masked(lanes) => {
                    (lanes.mask, lanes.lane_bytes, lanes.block_stride, lanes.repeat_stride).hash(&mut hasher)
                }
                region => region.bytes().hash(&mut hasher),
            }
        }
        let key = hasher.finish() | 1;
        let slot = (key >> 8) as usize % REMEMBERED;
        if self.recent[slot].0 != key {
            self.recent[slot] = (key, self.pace_of(&walks(operands, repeats), repeats));
        }
        self.recent[slot].1
    }

    /// The mean cycles of a repeat, and the worst kind of conflict.
    fn pace_of(&self, walks: &[Walk], repeats: u64) -> Pace {
        let sampled = SAMPLED_REPEATS.min(repeats as usize);
        let (mut total, mut worst, mut being_written) = (0.0, (1.0, None), 0);
        let scratch = &mut Vec::new();
        for repeat in 0..sampled {
            let blocks = |side: fn(&&Walk) -> bool| walks.iter().filter(side).flat_map(move |walk| walk.repeat(repeat));
            let (reading, read_banks) = load(self.layout, blocks(|walk| walk.reads), scratch);
            let (writing, written_banks) = load(self.layout, blocks(|walk| walk.writes), scratch);
            let crossing = if read_banks & being_written == 0 { 0.0 } else { 1.0 + self.read_write_conflict };
            being_written = written_banks;
            let mut slowest = (1.0, None);
            for (cycles, kind) in [
                (reading as f32, Conflict::ReadRead),
                (writing as f32, Conflict::WriteWrite),
                (crossing, Conflict::ReadWrite),
            ] {
                if cycles > slowest.0 {
                    slowest = (cycles, Some(kind));
                }
            }
            total += slowest.0;
            if slowest.0 > worst.0 {
                worst = slowest;
            }
        }
        (total / sampled as f32, worst.1)
    }

    /// Looks for the operand to move, and how far. `None` if no move helps.
    pub fn mend(&self, operands: &[Operand], repeats: u64, kind: Conflict) -> Option<BankConflict> {
        let walks = walks(operands, repeats);
        let conflict = |position: usize, offset| BankConflict { kind, operand: operands[position].name, offset };
        let collides_with_itself = |walk: &Walk| load(self.layout, walk.repeat(0), &mut Vec::new()).0 > 1;
        if let Some(position) = walks.iter().position(collides_with_itself) {
            return Some(conflict(position, 0));
        }
        let mut best = (self.pace_of(&walks, repeats).0, None);
        for shift in 1..self.layout.groups {
            for position in (0..operands.len()).rev() {
                let mut moved = walks.clone();
                // An operand that is used in place moves with its twin.
                for (walk, _) in
                    moved.iter_mut().zip(operands).filter(|(_, other)| other.address == operands[position].address)
                {
                    walk.blocks.iter_mut().for_each(|block| *block += shift);
                }
                let cycles = self.pace_of(&moved, repeats).0;
                if cycles < best.0 {
                    best = (cycles, Some(conflict(position, (shift * BLOCK_BYTES) as u32)));
                }
            }
        }
        best.1
    }
}
