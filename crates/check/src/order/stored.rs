//! What a core's copies stored to global memory, to tell cores that all store the same values from a real overlap.
//!
//! That a store meets another core's is known only when the launch ends, so each leaves a hash. The stores of a loop
//! make a series, in which the hash is all that each one takes.

use std::hash::BuildHasher;
use std::num::NonZeroU64;

use asctwin_arch::Space;
use asctwin_model::{Access, Context, Instruction, MemoryView, Operand, Region, Site, Span};
use rustc_hash::{FxBuildHasher, FxHashMap};
use twox_hash::XxHash3_64;

use super::access::Footprint;
use super::memories::MemoryId;

/// Of a store's sources, which for a copy are the bytes stored. `None` if they are not known, or were not the same each
/// time.
type Hash = Option<NonZeroU64>;

/// What one call stored to places of one size that lie evenly apart, in one allocation.
struct Series {
    site: Site,
    /// The only one, if it has gaps.
    first: Footprint,
    /// It means nothing until there is a second place.
    step: u64,
    hashes: Vec<Hash>,
    /// The only element that all the sources held, repeated to fill a word.
    filler: Option<u64>,
}

struct Store {
    footprint: Footprint,
    hash: Hash,
}

#[derive(Default)]
pub struct StoredValues {
    series: Vec<Series>,
    /// The series that each call last added to.
    latest: FxHashMap<(Site, MemoryId), usize>,
    /// Lets a loop that starts over find its series again.
    by_first_place: FxHashMap<(Site, Span), usize>,
}

fn hash_of(space: Space, region: &Region, memory: &dyn MemoryView) -> Hash {
    let bounds = region.bounds();
    let all = memory.bytes(space, bounds)?;
    if region.as_span().is_some() {
        return digest_bytes(all);
    }
    let mut bytes = Vec::<u8>::with_capacity(region.bytes() as usize);
    region.for_each_run(|run| bytes.extend(&all[(run.start - bounds.start) as usize..][..run.len() as usize]));
    digest_bytes(&bytes)
}

fn digest_bytes(bytes: &[u8]) -> Hash {
    Some(NonZeroU64::MIN | XxHash3_64::oneshot(bytes))
}

fn digest(value: impl std::hash::Hash) -> Hash {
    Some(NonZeroU64::MIN | FxBuildHasher.hash_one(value))
}

fn only_element(source: &Operand, memory: &dyn MemoryView) -> Option<u64> {
    let all = memory.bytes(source.space, source.region.bounds())?;
    let (first, rest) = all.split_at_checked(source.dtype.size().max(1) as usize)?;
    all.starts_with(rest).then(|| u64::from_le_bytes(std::array::from_fn(|byte| first[byte % first.len()])))
}

impl StoredValues {
    /// Called before an instruction stores to `footprint`, which is in `home`.
    #[inline]
    pub fn note(&mut self, instruction: &Instruction, footprint: &Footprint, home: MemoryId, cx: &Context) {
        let is_plain = instruction.operands[0].access == Access::Write;
        let mut sources = instruction.operands.iter().filter(|operand| is_plain && operand.access == Access::Read);
        let filler = sources.clone().next().and_then(|from| only_element(from, cx.memory));
        let hash_of = |from: &Operand| hash_of(from.space, &from.region, cx.memory);
        let first = sources.next().and_then(hash_of);
        let hash = sources.fold(first, |hash, from| digest((hash?, hash_of(from)?)));
        self.add((cx.site, home), footprint, hash, filler);
    }

    #[inline]
    fn add(&mut self, call: (Site, MemoryId), footprint: &Footprint, hash: Hash, filler: Option<u64>) {
        let mut joins = |index: &usize| self.series[*index].take(footprint, hash, filler);
        if self.latest.get(&call).is_some_and(&mut joins) {
            return;
        }
        let (site, place) = (call.0, (call.0, footprint.bounds));
        let index = self.by_first_place.get(&place).copied().filter(joins).unwrap_or_else(|| {
            self.by_first_place.insert(place, self.series.len());
            self.series.push(Series { site, first: footprint.clone(), step: 0, hashes: vec![hash], filler });
            self.series.len() - 1
        });
        self.latest.insert(call, index);
    }
}

impl Series {
    /// Says whether the store is to one of its places, or to the next.
    #[inline]
    fn take(&mut self, footprint: &Footprint, hash: Hash, filler: Option<u64>) -> bool {
        let Some(index) = self.index_of(footprint) else { return false };
        match self.hashes.get_mut(index) {
            Some(known) => *known = hash.filter(|_| hash == *known),
            None => self.hashes.push(hash),
        }
        self.filler.take_if(|known| filler != Some(*known));
        true
    }

    #[inline]
    fn index_of(&mut self, footprint: &Footprint) -> Option<usize> {
        let (first, bounds) = (self.first.bounds, footprint.bounds);
        if bounds == first || self.first.sparse.is_some() || footprint.sparse.is_some() {
            return (*footprint == self.first).then_some(0);
        }
        let distance = bounds.start.checked_sub(first.start).filter(|_| bounds.len() == first.len())?;
        if self.hashes.len() == 1 {
            self.step = distance;
        }
        let index = (distance / self.step) as usize;
        (distance % self.step == 0 && index <= self.hashes.len()).then_some(index)
    }

    fn stores(&self) -> impl Iterator<Item = Store> {
        (0..).zip(&self.hashes).map(|(index, &hash)| {
            let bounds = Span::at(self.first.bounds.start + index * self.step, self.first.bounds.len());
            Store { footprint: Footprint { bounds, ..self.first.clone() }, hash }
        })
    }
}

impl Store {
    fn still_stands(&self, memory: &dyn MemoryView) -> bool {
        let whole = Region::Span(self.footprint.bounds);
        self.hash == hash_of(Space::Gm, self.footprint.sparse.as_deref().unwrap_or(&whole), memory)
    }
}

/// How stores come to have the same values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Agreement {
    /// One value throughout, which the tiles of a test with constant input have too.
    Filler,
    /// Those that meet are the same store, or each put there what memory now holds.
    Data,
}

/// `None` if the order of these calls' stores to `allocation` can matter.
pub fn agreement<'a>(
    cores: impl Iterator<Item = &'a StoredValues>,
    sites: [Site; 2],
    allocation: Span,
    memory: &dyn MemoryView,
) -> Option<Agreement> {
    let is_chosen = |series: &&Series| sites.contains(&series.site) && allocation.overlaps(series.first.bounds);
    let chosen: Vec<_> = cores.flat_map(|core| &core.series).filter(is_chosen).collect();
    if chosen.iter().all(|series| series.filler.is_some() && series.filler == chosen[0].filler) {
        return Some(Agreement::Filler);
    }
    let stores: Vec<_> = chosen.into_iter().flat_map(Series::stores).collect();
    let agree = stores.iter().all(|store| store.hash.is_some())
        && (are_same_or_apart(&stores) || stores.iter().all(|store| store.still_stands(memory)));
    agree.then_some(Agreement::Data)
}

/// The tiles of a matrix interleave, so it goes by their rows.
fn are_same_or_apart(stores: &[Store]) -> bool {
    let mut rows = Vec::new();
    for store in stores {
        store.footprint.for_each_run(|run| rows.push((run, store.footprint.bounds, store.hash)));
    }
    rows.sort_unstable();
    rows.windows(2).all(|pair| pair[0] == pair[1] || !pair[0].0.overlaps(pair[1].0))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn note_all(stores: impl IntoIterator<Item = (Span, Hash)>) -> StoredValues {
        let mut stored = StoredValues::default();
        stores.into_iter().for_each(|(span, hash)| stored.add((Site::UNKNOWN, 0), &Footprint::span(span), hash, None));
        stored
    }

    /// A place that got two hashes has none.
    fn by_place(stores: impl IntoIterator<Item = (Span, Hash)>) -> BTreeMap<Span, Hash> {
        let mut places = BTreeMap::new();
        for (span, hash) in stores {
            places.entry(span).or_insert(hash).take_if(|known| hash != Some(*known));
        }
        places
    }

    #[test]
    fn a_loop_takes_a_hash_for_each_place_however_often_it_runs() {
        let pass =
            (0..4).flat_map(|column| (0..100).map(move |row| (Span::at(row * 1024 + column * 32, 32), digest(row))));
        let stored = note_all(pass.cycle().take(4000));
        assert_eq!(stored.series.iter().map(|series| series.hashes.len()).collect::<Vec<_>>(), [100; 4]);
    }

    proptest! {
        #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn series_hold_what_a_map_of_places_would(stores in prop::collection::vec((0..8u64, 1..3u64, 0..3u64), 0..24)) {
            let stores = stores.into_iter().map(|(start, size, hash)| (Span::at(start, size), NonZeroU64::new(hash)));
            let stored = note_all(stores.clone());
            let kept = stored.series.iter().flat_map(Series::stores).map(|store| (store.footprint.bounds, store.hash));
            prop_assert_eq!(by_place(kept), by_place(stores));
        }
    }
}
