//! Whether two cores touched the same global bytes in one round, and one of them wrote. Only then can the result of a
//! launch depend on the host's threads.

use asctwin_model::{Region, Span};

/// Past this many runs of stores in a round, a collision is assumed and not looked for.
const MOST_RUNS: usize = 1 << 22;
/// How many of the latest spans are tried for one that an access continues: one for each tensor of a loop.
const OPEN_SPANS: usize = 6;

#[derive(Default)]
struct Regions {
    spans: Vec<Span>,
    others: Vec<Region>,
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
    }

    fn for_each_run(&self, is_wanted: impl Fn(Span) -> bool, mut visit: impl FnMut(Span)) {
        self.spans.iter().copied().for_each(&mut visit);
        for region in self.others.iter().filter(|region| is_wanted(region.bounds())) {
            region.for_each_run(&mut visit);
        }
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
        if writes { self.written.add(region) } else { self.read.add(region) }
    }
}

pub(super) fn any(cores: &[Touched]) -> bool {
    if cores.len() < 2 {
        return false;
    }
    let Some(owned) = owners_of_stores(cores) else { return true };
    let overlapping = |span: Span| {
        let first = owned.partition_point(|(run, _)| run.end <= span.start);
        owned[first..].iter().take_while(move |(run, _)| run.start < span.end)
    };
    cores.iter().enumerate().any(|(reader, touched)| {
        let mut collides = false;
        touched.read.for_each_run(
            |bounds| overlapping(bounds).next().is_some(),
            |run| collides = collides || !run.is_empty() && overlapping(run).any(|&(_, writer)| writer != reader),
        );
        collides
    })
}

/// The written bytes as sorted, disjoint runs, each with its core. `None` if two cores share a byte.
fn owners_of_stores(cores: &[Touched]) -> Option<Vec<(Span, usize)>> {
    let mut runs = Vec::new();
    for (core, touched) in cores.iter().enumerate() {
        touched.written.for_each_run(|_| true, |run| runs.extend((runs.len() < MOST_RUNS).then_some((run, core))));
    }
    if runs.len() == MOST_RUNS {
        return None;
    }
    runs.retain(|(run, _)| !run.is_empty());
    runs.sort_unstable_by_key(|(run, _)| run.start);
    let mut owned: Vec<(Span, usize)> = Vec::new();
    for (run, core) in runs {
        match owned.last_mut() {
            Some((last, owner)) if *owner == core && run.start <= last.end => *last = last.hull(run),
            Some((last, _)) if run.start < last.end => return None,
            _ => owned.push((run, core)),
        }
    }
    Some(owned)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use asctwin_model::Dim;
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
                let (core, writes, rows) =
                    (random.usize(..3), random.bool(), Dim::new(random.u8(..4), random.u8(..20)));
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
}
