//! Whether two cores touched the same global bytes in one round, and one of them wrote. Only then can the result of a
//! launch depend on the host's threads. Where the answer would cost too much it is yes, which costs a second run.

use asctwin_model::{Dim, Region, Span};
use smallvec::SmallVec;

/// How many of the latest spans are tried for one that an access continues: one for each tensor of a loop.
const OPEN_SPANS: usize = 6;
/// Past this many separate reads in a turn, a core keeps only their outlines.
const MOST_READS: usize = 1 << 15;
/// Outlines that are nearer than this are joined. Allocations lie further apart.
const OUTLINE_GAP: u64 = 64 << 10;
/// How many runs may be compared in one round.
const MOST_COMPARISONS: u64 = 1 << 28;

#[derive(Default)]
struct Regions {
    /// In place while they are few, which spares a small launch its allocations.
    spans: SmallVec<[Span; 2]>,
    others: Vec<Region>,
    /// How many spans were left when they were last joined.
    joined: usize,
}

impl Regions {
    #[inline]
    fn add(&mut self, region: &Region) {
        let Some(span) = region.as_span() else { return self.others.push(region.clone()) };
        let mut open = self.spans.iter_mut().rev().take(OPEN_SPANS);
        match open.find(|known| known.start <= span.end && span.start <= known.end) {
            Some(known) => *known = known.hull(span),
            None => self.spans.push(span),
        }
        if self.spans.len() > MOST_READS.max(2 * self.joined) {
            self.join(0);
        }
    }

    #[cold]
    fn join(&mut self, gap: u64) {
        self.spans.sort_unstable_by_key(|span| span.start);
        self.spans.dedup_by(|next, kept| {
            let is_near = next.start <= kept.end + gap;
            kept.end = if is_near { kept.end.max(next.end) } else { kept.end };
            is_near
        });
        self.joined = self.spans.len();
    }

    #[cold]
    fn keep_outlines(&mut self) {
        self.spans.extend(self.others.drain(..).map(|region| region.bounds()));
        self.join(OUTLINE_GAP);
    }

    fn accesses(&self, core: usize, writes: bool) -> impl Iterator<Item = Access<'_>> {
        let spans = self.spans.iter().map(|&span| (span, None));
        let all = spans.chain(self.others.iter().map(|region| (region.bounds(), Some(region))));
        all.filter(|(bounds, _)| !bounds.is_empty()).map(move |(bounds, gaps)| Access {
            bounds,
            gaps,
            core: core as u16,
            writes,
        })
    }
}

/// What one core has read and written in global memory in its turn, but for stores that wait for the round's end.
#[derive(Default)]
pub(crate) struct Touched {
    read: Regions,
    written: Regions,
}

impl Touched {
    #[inline]
    pub fn add(&mut self, region: &Region, writes: bool) {
        if writes {
            return self.written.add(region);
        }
        self.read.add(region);
        if self.read.others.len().max(self.read.joined) > MOST_READS {
            self.read.keep_outlines();
            self.read.joined = self.read.joined.min(MOST_READS);
        }
    }
}

#[derive(Clone, Copy)]
struct Access<'a> {
    bounds: Span,
    /// Given unless it fills its bounds.
    gaps: Option<&'a Region>,
    core: u16,
    writes: bool,
}

impl Access<'_> {
    /// For accesses whose bounds overlap. It adds to `comparisons`.
    fn meets(&self, other: &Self, comparisons: &mut u64) -> bool {
        let (Some(own), Some(theirs)) = (self.gaps, other.gaps) else {
            let Some(region) = self.gaps.or(other.gaps) else { return true };
            let span = if self.gaps.is_some() { other.bounds } else { self.bounds };
            region.for_each_run(|_| *comparisons += 1);
            return region.touches(span);
        };
        if are_side_by_side(own, theirs) {
            return false;
        }
        [own, theirs].iter().for_each(|region| region.for_each_run(|_| *comparisons += 8));
        own.overlaps(theirs)
    }
}

/// Whether the two are tiles of one matrix, in different columns.
fn are_side_by_side(first: &Region, second: &Region) -> bool {
    let tile = |region: &Region| match *region {
        Region::Strided { start, run, dims: [rows, Dim::ONCE, Dim::ONCE] } if rows.stride > 0 => {
            Some((start, run, rows.stride))
        }
        _ => None,
    };
    let (Some((a, a_width, pitch)), Some((b, b_width, other_pitch))) = (tile(first), tile(second)) else {
        return false;
    };
    let (offset, widths) = if a <= b { (b - a, [a_width, b_width]) } else { (a - b, [b_width, a_width]) };
    let column = if offset < pitch { offset } else { offset % pitch };
    pitch == other_pitch && column >= widths[0] && column + widths[1] <= pitch
}

pub(super) fn any(cores: &[Touched]) -> bool {
    if cores.len() < 2 {
        return false;
    }
    let mut accesses = Vec::from_iter(cores.iter().enumerate().flat_map(|(core, it)| it.written.accesses(core, true)));
    let mut written = Regions { spans: accesses.iter().map(|access| access.bounds).collect(), ..Regions::default() };
    written.join(0);
    let is_near_a_store = |read: &Access| {
        let next = written.spans.partition_point(|span| span.end <= read.bounds.start);
        written.spans.get(next).is_some_and(|span| span.overlaps(read.bounds))
    };
    accesses
        .extend(cores.iter().enumerate().flat_map(|(core, it)| it.read.accesses(core, false)).filter(is_near_a_store));
    accesses.sort_unstable_by_key(|access| access.bounds.start);

    // The reads, and the writes, whose bounds go on past the start of the present access.
    let mut open: [Vec<Access>; 2] = Default::default();
    let mut comparisons = 0;
    for access in accesses {
        for rivals in &mut open[usize::from(!access.writes)..] {
            rivals.retain(|rival| rival.bounds.end > access.bounds.start);
            comparisons += rivals.len() as u64;
            let mut of_others = rivals.iter().filter(|rival| rival.core != access.core);
            if of_others.any(|rival| rival.meets(&access, &mut comparisons)) || comparisons > MOST_COMPARISONS {
                return true;
            }
        }
        open[usize::from(access.writes)].push(access);
    }
    false
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use fastrand::Rng;

    use super::*;

    #[test]
    fn collisions_are_those_of_sets_of_bytes() {
        let mut random = Rng::with_seed(1);
        let mut verdicts = [0; 2];
        for _ in 0..3000 {
            let mut cores: [Touched; 3] = Default::default();
            let mut bytes: [[BTreeSet<u64>; 2]; 3] = Default::default();
            for _ in 0..random.u8(..9) {
                let (core, writes, rows) = (
                    random.usize(..3),
                    random.bool(),
                    Dim::new(random.u8(..4), [0, 3, 12, 12, 19u8][random.usize(..5)]),
                );
                let region = Region::strided(random.u64(..60), random.u64(..6), &[rows]);
                cores[core].add(&region, writes);
                region.for_each_run(|run| bytes[core][usize::from(writes)].extend(run.start..run.end));
            }
            let pairs = [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)];
            let expected =
                pairs.iter().any(|&(a, b)| bytes[b].iter().any(|touched| !touched.is_disjoint(&bytes[a][1])));
            assert_eq!(any(&cores), expected, "{bytes:?}");
            verdicts[usize::from(expected)] += 1;
        }
        assert!(verdicts.iter().all(|&count| count > 300), "{verdicts:?}");
    }

    #[test]
    fn scattered_reads_take_little_room_and_still_collide() {
        let mut cores: [Touched; 2] = Default::default();
        (0..1 << 18).for_each(|index| cores[0].add(&Region::at(index * 8, 4), false));
        assert!(cores[0].read.spans.len() <= 2 * MOST_READS);
        cores[1].add(&Region::at(1 << 30, 4), true);
        assert!(!any(&cores));
        cores[1].add(&Region::at(800, 4), true);
        assert!(any(&cores));
    }
}
