//! The rounds in which the device reduces a whole tensor through `sharedTmpBuffer`, as far as a kernel can tell them.
//!
//! Each round reduces the results of the one before. An extreme takes two lanes, its value and its index.

use asctwin_arch::BLOCK_BYTES;
use asctwin_numeric::reduce::Fold;

use super::whole::WholeReduction;
use crate::vector::lanes::{Lanes, MaskForm, prefix_mask};

pub struct Rounds {
    fold: Fold,
    with_index: bool,
    per_block: u32,
    per_repeat: u32,
    /// The repeats of the first round.
    repeats: u32,
    /// An extreme's count is no multiple of a repeat. The rest is reduced by itself, and then the two results.
    has_tail: bool,
}

impl Rounds {
    pub fn of(call: &WholeReduction, lanes: &Lanes) -> Self {
        let has_tail = call.mask.form == MaskForm::Count && lanes.repeats > 1 && lanes.last_mask != lanes.mask;
        Self {
            fold: call.fold,
            with_index: call.with_index,
            per_block: BLOCK_BYTES as u32 / call.src.dtype.size(),
            per_repeat: lanes.per_repeat,
            repeats: lanes.repeats - u32::from(has_tail),
            has_tail,
        }
    }

    /// How many results of one round the next takes in a repeat.
    fn fan_in(&self) -> u32 {
        if self.fold == Fold::Sum { self.per_repeat } else { self.per_repeat / 2 }
    }

    /// The first round writes `dst`, and not `sharedTmpBuffer`.
    pub fn starts_in_dst(&self) -> bool {
        self.with_index && self.repeats == 1
    }

    /// The whole call is that one instruction.
    pub fn is_direct(&self) -> bool {
        self.starts_in_dst() && !self.has_tail
    }

    /// Whether the scalar unit stores the result, between flags. If not, no flag or barrier follows it.
    pub fn ends_in_scalar_store(&self) -> bool {
        if self.fold == Fold::Sum { self.repeats <= self.fan_in() } else { !self.is_direct() }
    }

    /// The elements of `sharedTmpBuffer` that the call overwrites. To find an index it keeps the results of every round.
    pub fn work_elements(&self) -> u64 {
        if self.is_direct() {
            return 0;
        }
        let mut round = u64::from(self.repeats) * u64::from(self.per_repeat / self.fan_in());
        let mut kept = 0;
        while self.with_index && round > 2 {
            kept += round.next_multiple_of(self.per_block.into());
            round = round.div_ceil(self.per_repeat.into()) * 2;
        }
        kept + round
    }

    /// How many repeats of the first round each input of an extreme's last round stands for.
    fn last_span(&self) -> u32 {
        let mut span = if self.with_index { 1 } else { self.fan_in() };
        while self.repeats.div_ceil(span) > self.fan_in() {
            span *= self.fan_in();
        }
        span
    }

    /// The mask of the last round, if that is not the first.
    pub fn last_mask(&self) -> Option<u128> {
        const VALUES: u128 = u128::MAX / 3;
        match self.fold {
            _ if self.has_tail => Some(prefix_mask(2)),
            _ if self.repeats == 1 => None,
            // The second round of a sum runs under a count.
            Fold::Sum if self.ends_in_scalar_store() => Some(self.repeats.into()),
            Fold::Sum => Some(prefix_mask(self.repeats.div_ceil(self.fan_in()).into())),
            _ => Some(VALUES & prefix_mask(2 * u64::from(self.repeats.div_ceil(self.last_span())))),
        }
    }

    /// The index that the last round finds, when the extreme is in this lane of this repeat of the source.
    pub fn last_index(&self, repeat: u32, lane: u32) -> u32 {
        match self.repeats {
            whole if self.has_tail => (repeat == whole).into(),
            1 => lane,
            _ => 2 * (repeat / self.last_span()),
        }
    }
}
