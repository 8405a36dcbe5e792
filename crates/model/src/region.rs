//! Sets of bytes, in the order in which an instruction walks them.

use std::sync::Arc;

use asctwin_arch::BLOCK_BYTES;

/// The bytes `start..end`: offsets in an on-chip memory, host addresses in global memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u64,
    pub end: u64,
}

impl Span {
    #[inline]
    pub fn at(start: u64, len: u64) -> Self {
        Self { start, end: start.saturating_add(len) }
    }

    #[inline]
    pub fn len(self) -> u64 {
        self.end - self.start
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.start.max(other.start) < self.end.min(other.end)
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Option<Self> {
        self.overlaps(other).then(|| Self { start: self.start.max(other.start), end: self.end.min(other.end) })
    }

    /// The smallest span that holds both.
    #[inline]
    pub fn hull(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// `count` repetitions, `stride` bytes from the start of one to the start of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dim {
    pub count: u64,
    pub stride: u64,
}

impl Dim {
    pub const ONCE: Self = Self { count: 1, stride: 0 };

    #[inline]
    pub fn new(count: impl Into<u64>, stride: impl Into<u64>) -> Self {
        Self { count: count.into(), stride: stride.into() }
    }
}

/// The operand of a vector instruction: repeats of up to eight blocks, under a lane mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaskedLanes {
    pub start: u64,
    /// 1, 2, 4 or 8.
    pub lane_bytes: u8,
    /// Bytes from block to block, and from repeat to repeat.
    pub block_stride: u32,
    pub repeat_stride: u32,
    pub repeats: u32,
    pub mask: u128,
    /// The mask of the last repeat, which differs in counter mode.
    pub last_mask: u128,
}

/// An ordered list of byte runs. Runs may repeat or overlap, as under a stride of 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Region {
    Span(Span),
    /// `run` bytes, repeated along `dims`; the first varies fastest.
    Strided {
        start: u64,
        run: u64,
        dims: [Dim; 3],
    },
    Masked(MaskedLanes),
    /// What no stride describes, such as the sources of a gather.
    List(Arc<[Span]>),
}

impl Region {
    pub const EMPTY: Self = Self::Span(Span { start: 0, end: 0 });

    #[inline]
    pub fn at(start: u64, len: u64) -> Self {
        Self::Span(Span::at(start, len))
    }

    /// `run` bytes repeated along at most three `dims`, in the simplest form that keeps their order.
    #[inline]
    pub fn strided(start: u64, mut run: u64, dims: &[Dim]) -> Self {
        if run == 0 || dims.iter().any(|dim| dim.count == 0) {
            return Self::at(start, 0);
        }
        let mut kept = [Dim::ONCE; 3];
        let mut rank = 0;
        for &dim in dims.iter().filter(|dim| dim.count > 1) {
            if rank == 0 && dim.stride == run {
                run = run.saturating_mul(dim.count);
            } else if rank > 0 && kept[rank - 1].stride.checked_mul(kept[rank - 1].count) == Some(dim.stride) {
                kept[rank - 1].count = kept[rank - 1].count.saturating_mul(dim.count);
            } else {
                kept[rank] = dim;
                rank += 1;
            }
        }
        if rank == 0 { Self::at(start, run) } else { Self::Strided { start, run, dims: kept } }
    }

    /// `run` bytes repeated along any number of `dims`. Past three, every run is listed.
    pub fn nested(start: u64, run: u64, dims: &[Dim]) -> Self {
        if dims.len() <= 3 {
            return Self::strided(start, run, dims);
        }
        let mut starts = vec![start];
        for dim in dims {
            let shifted =
                |index: u64| starts.iter().map(move |start| start.wrapping_add(index.wrapping_mul(dim.stride)));
            starts = (0..dim.count).flat_map(shifted).collect();
        }
        Self::List(starts.into_iter().map(|start| Span::at(start, run)).collect())
    }

    /// Runs of `len` bytes in the given order, with neighbours joined.
    pub fn listed(starts: impl IntoIterator<Item = u64>, len: u64) -> Self {
        let mut runs: Vec<Span> = Vec::new();
        for start in starts {
            match runs.last_mut() {
                Some(last) if last.end == start => last.end += len,
                _ => runs.push(Span::at(start, len)),
            }
        }
        Self::List(runs.into())
    }

    /// The enabled lanes of a vector operand, as a span or strides where the mask allows.
    #[inline]
    pub fn masked(lanes: MaskedLanes) -> Self {
        let MaskedLanes { start, mask, last_mask, .. } = lanes;
        let is_prefix = |mask: u128| mask & mask.wrapping_add(1) == 0;
        let bytes = |mask: u128| u64::from(mask.count_ones()) * u64::from(lanes.lane_bytes);
        if lanes.repeats == 0 {
            return Self::at(start, 0);
        }
        if !is_prefix(mask) || !is_prefix(last_mask) {
            return Self::Masked(lanes);
        }
        let repeats = Dim::new(lanes.repeats, lanes.repeat_stride);
        let run = bytes(last_mask);
        let blocks_adjoin = u64::from(lanes.block_stride) == BLOCK_BYTES;
        if mask == last_mask || lanes.repeats == 1 {
            if blocks_adjoin || run <= BLOCK_BYTES {
                return Self::strided(start, run, &[repeats]);
            }
            if run % BLOCK_BYTES == 0 {
                return Self::strided(start, BLOCK_BYTES, &[Dim::new(run / BLOCK_BYTES, lanes.block_stride), repeats]);
            }
        } else if blocks_adjoin && bytes(mask) == repeats.stride {
            return Self::at(start, (repeats.count - 1) * repeats.stride + run);
        }
        Self::Masked(lanes)
    }

    #[inline]
    pub fn as_span(&self) -> Option<Span> {
        if let Self::Span(span) = self { Some(*span) } else { None }
    }

    /// The length of all runs together.
    #[inline(always)]
    pub fn bytes(&self) -> u64 {
        if let Self::Span(span) = self { span.len() } else { self.bytes_of_runs() }
    }

    /// Out of line, as most regions are one span, and every observer asks.
    #[inline(never)]
    fn bytes_of_runs(&self) -> u64 {
        match self {
            Self::Span(span) => span.len(),
            Self::Strided { run, dims, .. } => dims.iter().fold(*run, |bytes, dim| bytes.saturating_mul(dim.count)),
            Self::Masked(lanes) => {
                let whole = u64::from(lanes.repeats.saturating_sub(1)) * u64::from(lanes.mask.count_ones());
                (whole + u64::from(lanes.last_mask.count_ones())) * u64::from(lanes.lane_bytes)
            }
            Self::List(spans) => spans.iter().map(|span| span.len()).sum(),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bytes() == 0
    }

    /// The smallest span that holds every run. It takes no longer for many runs than for few, but for a `List`.
    #[inline(always)]
    pub fn bounds(&self) -> Span {
        if let Self::Span(span) = self { *span } else { self.bounds_of_runs() }
    }

    #[inline(never)]
    fn bounds_of_runs(&self) -> Span {
        match self {
            Self::Span(span) => *span,
            Self::Strided { start, run, dims } => {
                let reach = |dim: &Dim| dim.stride.saturating_mul(dim.count - 1);
                Span::at(*start, dims.iter().map(reach).fold(*run, u64::saturating_add))
            }
            Self::Masked(lanes) => lanes.bounds(),
            Self::List(spans) => spans.iter().copied().reduce(Span::hull).unwrap_or_default(),
        }
    }

    /// Visits the runs in order.
    #[inline]
    pub fn for_each_run(&self, mut visit: impl FnMut(Span)) {
        match self {
            Self::Span(span) if span.is_empty() => {}
            Self::Span(span) => visit(*span),
            Self::Strided { start, run, dims: [inner, middle, outer] } => {
                for k in 0..outer.count {
                    for j in 0..middle.count {
                        let row = start
                            .wrapping_add(k.wrapping_mul(outer.stride))
                            .wrapping_add(j.wrapping_mul(middle.stride));
                        for i in 0..inner.count {
                            visit(Span::at(row.wrapping_add(i.wrapping_mul(inner.stride)), *run));
                        }
                    }
                }
            }
            Self::Masked(lanes) => (0..lanes.repeats).for_each(|repeat| lanes.visit_repeat(repeat, &mut visit)),
            Self::List(spans) => spans.iter().copied().for_each(visit),
        }
    }

    pub fn runs(&self) -> Vec<Span> {
        let mut runs = Vec::new();
        self.for_each_run(|run| runs.push(run));
        runs
    }

    /// Whether any byte lies in `span`.
    pub fn touches(&self, span: Span) -> bool {
        let mut touches = false;
        if self.bounds().overlaps(span) {
            self.for_each_run(|run| touches |= run.overlaps(span));
        }
        touches
    }

    /// Whether the two share a byte.
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self.as_span(), other.as_span()) {
            (Some(span), _) => other.touches(span),
            (_, Some(span)) => self.touches(span),
            _ => self.bounds().overlaps(other.bounds()) && self.interleaves(other),
        }
    }

    fn interleaves(&self, other: &Self) -> bool {
        let mut runs = Vec::new();
        for (side, region) in [self, other].into_iter().enumerate() {
            region.for_each_run(|run| runs.extend((!run.is_empty()).then_some((run, side))));
        }
        runs.sort_by_key(|(run, _)| run.start);
        let mut ends = [0; 2];
        runs.into_iter().any(|(run, side)| {
            ends[side] = run.end.max(ends[side]);
            run.start < ends[1 - side]
        })
    }
}

impl MaskedLanes {
    #[inline]
    pub fn mask_of(&self, repeat: u32) -> u128 {
        if repeat + 1 == self.repeats { self.last_mask } else { self.mask }
    }

    #[inline]
    fn visit_repeat(&self, repeat: u32, visit: &mut impl FnMut(Span)) {
        let lane_bytes = u64::from(self.lane_bytes);
        let lanes_per_block = (BLOCK_BYTES / lane_bytes) as u32;
        let base = self.start.wrapping_add(u64::from(repeat) * u64::from(self.repeat_stride));
        let mut mask = self.mask_of(repeat);
        while mask != 0 {
            let first = mask.trailing_zeros();
            let mut count = (mask >> first).trailing_ones();
            if u64::from(self.block_stride) != BLOCK_BYTES {
                count = count.min(lanes_per_block - first % lanes_per_block);
            }
            let block = u64::from(first / lanes_per_block) * u64::from(self.block_stride);
            let offset = block + u64::from(first % lanes_per_block) * lane_bytes;
            visit(Span::at(base.wrapping_add(offset), u64::from(count) * lane_bytes));
            mask &= u128::MAX.checked_shl(first + count).unwrap_or(0);
        }
    }

    fn bounds(&self) -> Span {
        let mut bounds: Option<Span> = None;
        let last = self.repeats.saturating_sub(1);
        for repeat in [0, last.saturating_sub(1), last] {
            self.visit_repeat(repeat, &mut |run| bounds = Some(bounds.map_or(run, |bounds| bounds.hull(run))));
        }
        bounds.unwrap_or(Span::at(self.start, 0))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn addresses(region: &Region) -> Vec<u64> {
        region.runs().into_iter().flat_map(|run| run.start..run.end).collect()
    }

    fn assert_holds(region: &Region, expected: &[u64]) {
        assert_eq!(addresses(region), expected);
        assert_eq!(region.bytes(), expected.len() as u64);
        if let (Some(&low), Some(&high)) = (expected.iter().min(), expected.iter().max()) {
            assert_eq!(region.bounds(), Span { start: low, end: high + 1 });
        }
    }

    fn masks() -> impl Strategy<Value = u128> {
        prop_oneof![
            any::<u64>().prop_map(u128::from),
            (0..=64u32).prop_map(|lanes| (1 << lanes) - 1),
            Just(u128::from(u64::MAX))
        ]
    }

    #[test]
    fn four_dimensions_keep_their_order() {
        let dims = [2u64, 8, 4, 16].map(|stride| Dim::new(2u64, stride));
        assert_holds(&Region::nested(0, 1, &dims), &[0, 2, 8, 10, 4, 6, 12, 14, 16, 18, 24, 26, 20, 22, 28, 30]);
    }

    #[test]
    fn a_list_joins_neighbours_and_overlaps_only_where_it_has_bytes() {
        let list = Region::listed([8, 12, 0], 4);
        assert_eq!(list.runs(), [Span::at(8, 8), Span::at(0, 4)]);
        assert!(!list.overlaps(&Region::at(4, 4)));
        assert!(list.overlaps(&Region::at(4, 5)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn masked_lanes_follow_the_addressing_rule(
            mask in masks(), tail in prop::option::of(masks()), repeats in 0..4u32, block in 0..3u32, repeat in 6..10u32,
        ) {
            let last_mask = tail.unwrap_or(mask);
            let mut expected = Vec::new();
            for r in 0..repeats {
                let enabled = if r + 1 == repeats { last_mask } else { mask };
                for lane in (0..64).filter(|lane| enabled >> lane & 1 == 1) {
                    let first = u64::from(64 + 32 * (r * repeat + lane / 8 * block) + lane % 8 * 4);
                    expected.extend(first..first + 4);
                }
            }
            let (block_stride, repeat_stride) = (32 * block, 32 * repeat);
            let lanes = MaskedLanes { start: 64, lane_bytes: 4, block_stride, repeat_stride, repeats, mask, last_mask };
            assert_holds(&Region::masked(lanes), &expected);
        }

        #[test]
        fn simplified_strides_keep_their_order(run in 0..4u64, dims in prop::array::uniform3((0..4u64, 0..9u64))) {
            let dims = dims.map(|(count, stride)| Dim { count, stride });
            let mut expected: Vec<u64> = (7..7 + run).collect();
            for dim in dims {
                expected = (0..dim.count).flat_map(|i| expected.iter().map(move |at| at + i * dim.stride)).collect();
            }
            assert_holds(&Region::strided(7, run, &dims), &expected);
        }
    }
}
