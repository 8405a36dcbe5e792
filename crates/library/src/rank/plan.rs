//! The tiling of `TopK`, and the work space that it lays out.

use asctwin_machine::{Core, Step};
use asctwin_model::Span;

use crate::Need;

/// The bytes of a score with its index.
pub(crate) const RECORD: i64 = 8;
/// The bytes of the patterns with which the small mode picks its results.
const PATTERNS: i64 = 64;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct TopKShape {
    pub k: i32,
    pub rows: i32,
    pub columns: i32,
    pub has_indexes: bool,
    /// Rows have 32 elements and indexes of their own, and results are packed.
    pub is_small: bool,
    pub largest: bool,
}

/// `TopkTiling`, field for field. Sizes and offsets are in elements of the scores' type.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TopKPlan {
    pub scratch_size: i32,
    pub elements: i32,
    pub list_size: i32,
    pub groups: u32,
    pub quarter_row: i32,
    /// From one row of results to the next: for 32-bit elements, and for 16-bit ones.
    pub pitches: [i32; 2],
    pub results: i32,
    /// The size of `k` records, in the same two units.
    pub kept_sizes: [i32; 2],
    pub record_offsets: [i32; 4],
    pub tail_sizes: [i32; 2],
    pub indexes_offset: i32,
    pub list_blocks: u32,
    pub patterns_offset: i32,
    pub small_indexes_offset: i32,
    pub float_pattern: [u32; 2],
    pub index_pattern: [u32; 2],
    pub half_pattern: [u16; 8],
}

impl TopKShape {
    /// How many elements are sorted at a time.
    fn batch(&self) -> i64 {
        i64::from(self.columns).saturating_mul(if self.is_small { self.rows.into() } else { 1 }).clamp(0, 1 << 32)
    }

    /// `GetTopKMaxMinTmpSize`.
    pub fn scratch_bytes(&self) -> u32 {
        (self.plan(4).scratch_size as u32).wrapping_mul(4)
    }

    /// `TopKTilingFunc`, for scores of `size` bytes.
    pub fn plan(&self, size: u32) -> TopKPlan {
        let (batch, size, k) = (self.batch(), i64::from(size.max(1)), i64::from(self.k));
        let (list, indexes) = (RECORD * batch / size, if self.has_indexes { 0 } else { 4 * batch / size });
        let indexes_at = |offset: i64| if self.has_indexes { 0 } else { offset as i32 };
        let pitches = [8, 16].map(|block| ((k + block - 1) / block * block) as i32);
        let common =
            TopKPlan { elements: self.rows.wrapping_mul(self.columns), list_size: list as i32, ..TopKPlan::default() };
        if self.is_small {
            let patterns = list + if self.largest { 0 } else { batch };
            // One bit for each of the first `k` records, which have `lanes` lanes each.
            let pattern = |lanes: i64, lane: i64| (0..k.min(32)).map(|at| 1u128 << (at * lanes + lane)).sum::<u128>();
            let words = |bits: u128| [bits as u32, (bits >> 32) as u32];
            let halves = if size == 4 { 0 } else { pattern(4, 0) };
            return TopKPlan {
                scratch_size: (patterns + PATTERNS / size + indexes) as i32,
                pitches: [pitches[0], 0],
                results: self.rows.wrapping_mul(self.k),
                patterns_offset: patterns as i32,
                small_indexes_offset: indexes_at(patterns + PATTERNS / size),
                float_pattern: words(if size == 4 { pattern(2, 0) } else { 0 }),
                index_pattern: words(pattern(2, 1)),
                half_pattern: std::array::from_fn(|word| (halves >> (16 * word)) as u16),
                ..common
            };
        }
        TopKPlan {
            scratch_size: (2 * list + indexes) as i32,
            groups: (batch / 32) as u32,
            quarter_row: (batch / 4) as i32,
            pitches,
            results: self.rows.wrapping_mul(pitches[usize::from(size == 2)]),
            kept_sizes: [2, 4].map(|lanes| self.k.wrapping_mul(lanes)),
            record_offsets: [1, 2, 3, 1].map(|records| (records * RECORD / size) as i32),
            tail_sizes: [(2 * batch) as i32, (4 / size) as i32],
            indexes_offset: indexes_at(2 * list),
            list_blocks: (batch / 4) as u32,
            ..common
        }
    }
}

impl TopKPlan {
    /// The device takes its lengths from the tiling, so one made for another call gives wrong results.
    ///
    /// It may be made for more rows, and for `isInitIndex` false. In the small mode it may be made for the smallest.
    pub(super) fn check(&self, core: &mut Core, shape: &TopKShape, size: u32) -> Step {
        let own = shape.plan(size);
        let indexes = |plan: &Self| if shape.is_small { plan.small_indexes_offset } else { plan.indexes_offset };
        let lists_fit = if shape.is_small {
            self.list_size >= own.list_size && (size == 4) == (self.half_pattern == [0; 8])
        } else {
            (self.groups, self.list_size, self.record_offsets) == (own.groups, own.list_size, own.record_offsets)
        };
        let negated = i64::from(self.list_size) + shape.batch();
        let has_room_to_negate = !shape.is_small || shape.has_indexes || i64::from(indexes(self)) >= negated;
        let agreements = [
            ("`topkMode`", (self.groups == 0) == shape.is_small),
            ("type, `inner` or `outter`", lists_fit),
            ("`k`", (self.kept_sizes, self.index_pattern) == (own.kept_sizes, own.index_pattern)),
            ("`isInitIndex`", shape.has_indexes || indexes(self) > 0),
            ("`outter`", shape.largest || self.results >= own.results),
            ("`isLargest`", shape.largest || has_room_to_negate),
        ];
        agreements.into_iter().try_for_each(|(what, agrees)| {
            core.require(agrees, || format!("`tilling` of `TopK` was made for another {what} than this call has"))
        })
    }

    /// Where in the work space the call counts out indexes of its own.
    pub(super) fn own_indexes(&self, shape: &TopKShape, size: u32) -> Option<Span> {
        let offset = if shape.is_small { self.small_indexes_offset } else { self.indexes_offset };
        (!shape.has_indexes).then(|| part(offset, size, 4 * shape.batch()))
    }

    /// The part that the first step writes: the records, or for the smallest the negated scores.
    pub(super) fn first_part(&self, shape: &TopKShape, size: u32) -> Span {
        match shape.largest {
            true => part(0, size, RECORD * shape.batch()),
            false => part(self.list_size, size, i64::from(size) * shape.batch()),
        }
    }

    pub(super) fn need(&self, shape: &TopKShape, size: u32) -> Need {
        let list = |offset| part(offset, size, RECORD * shape.batch());
        let mut used = vec![list(0)];
        if shape.is_small {
            used.extend((!shape.largest).then(|| self.first_part(shape, size)));
            used.push(part(self.patterns_offset, size, PATTERNS));
        } else {
            used.push(list(self.list_size));
        }
        used.extend(self.own_indexes(shape, size));
        Need::at(used.iter().map(|span| span.end).max().unwrap_or(0), used)
    }
}

fn part(offset: i32, size: u32, bytes: i64) -> Span {
    Span::at(u64::from(offset as u32) * u64::from(size), bytes as u64)
}
