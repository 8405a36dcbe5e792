//! What a core's copies stored to global memory, to tell cores that all store the same values from a real overlap.

use std::hash::BuildHasher;

use asctwin_model::{Access, Instruction, MemoryView, Operand, Region, Site, Space, Span};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::access::Footprint;

/// What one call stored to one place.
struct Store {
    footprint: Footprint,
    /// A hash of its sources, which for a copy are the bytes stored. `None` if they are not known, or were not the same each time.
    hash: Option<u64>,
    /// The only element that they held, repeated to fill a word.
    filler: Option<u64>,
}

#[derive(Default)]
pub struct StoredValues(FxHashMap<(Site, Span), Store>);

fn hash_of(space: Space, region: &Region, memory: &dyn MemoryView) -> Option<u64> {
    let bounds = region.bounds();
    let all = memory.bytes(space, bounds)?;
    if region.as_span().is_some() {
        return Some(FxBuildHasher.hash_one(all));
    }
    let mut bytes = Vec::<u8>::new();
    region.for_each_run(|run| bytes.extend(&all[(run.start - bounds.start) as usize..][..run.len() as usize]));
    Some(FxBuildHasher.hash_one(bytes))
}

fn only_element(source: &Operand, memory: &dyn MemoryView) -> Option<u64> {
    let all = memory.bytes(source.space, source.region.bounds())?;
    let (first, rest) = all.split_at_checked(source.dtype.size().max(1) as usize)?;
    all.starts_with(rest).then(|| u64::from_le_bytes(std::array::from_fn(|byte| first[byte % first.len()])))
}

impl StoredValues {
    /// Called before an instruction stores to `footprint`.
    #[inline]
    pub fn note(&mut self, instruction: &Instruction, footprint: &Footprint, site: Site, memory: &dyn MemoryView) {
        let is_plain = instruction.operands[0].access == Access::Write;
        let mut sources = instruction.operands.iter().filter(|operand| is_plain && operand.access == Access::Read);
        let filler = sources.clone().next().and_then(|from| only_element(from, memory));
        let hash_of = |from: &Operand| hash_of(from.space, &from.region, memory);
        let first = sources.next().and_then(hash_of);
        let hash = sources.fold(first, |hash, from| Some(FxBuildHasher.hash_one((hash?, hash_of(from)?))));
        let store = self.0.entry((site, footprint.bounds)).or_insert_with(|| Store {
            footprint: footprint.clone(),
            hash,
            filler,
        });
        store.hash.take_if(|known| hash != Some(*known) || store.footprint != *footprint);
        store.filler.take_if(|known| filler != Some(*known));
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
    let is_chosen = |(site, bounds): &(Site, Span)| sites.contains(site) && allocation.overlaps(*bounds);
    let stores: Vec<_> =
        cores.flat_map(|core| &core.0).filter(|(key, _)| is_chosen(key)).map(|(_, store)| store).collect();
    if stores.iter().all(|store| store.filler.is_some() && store.filler == stores[0].filler) {
        return Some(Agreement::Filler);
    }
    let agree = stores.iter().all(|store| store.hash.is_some())
        && (are_same_or_apart(&stores) || stores.iter().all(|store| store.still_stands(memory)));
    agree.then_some(Agreement::Data)
}

/// The tiles of a matrix interleave, so it goes by their rows.
fn are_same_or_apart(stores: &[&Store]) -> bool {
    let mut rows = Vec::new();
    for store in stores {
        store.footprint.for_each_run(|run| rows.push((run, store.footprint.bounds, store.hash)));
    }
    rows.sort_unstable();
    rows.windows(2).all(|pair| pair[0] == pair[1] || !pair[0].0.overlaps(pair[1].0))
}
