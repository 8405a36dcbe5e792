//! The bytes that a task reads and writes.
//!
//! Most tasks are waited for before anything asks about them. So regions are noted as they come, and are turned into
//! sorted spans only for a question, or when there are many.

use asctwin_model::{Access, Region, Site, Span};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// A set with fewer parts is never sorted unasked.
const FEW_PARTS: usize = 4096;

#[derive(Debug, Default)]
pub struct Bytes {
    /// In place while there is one, as there is for most lines on most cores.
    spans: SmallVec<[Span; 1]>,
    patterns: FxHashSet<Region>,
    /// How many spans the last sorting left.
    sorted: usize,
}

impl Bytes {
    #[inline]
    pub fn add(&mut self, region: &Region) {
        match (region, self.spans.last_mut()) {
            (Region::Span(span), _) if span.is_empty() => return,
            (Region::Span(span), Some(last)) if (last.start..=last.end).contains(&span.start) => {
                last.end = last.end.max(span.end);
                return;
            }
            (Region::Span(span), _) => self.spans.push(*span),
            (Region::List(spans), _) => self.spans.extend_from_slice(spans),
            (pattern, _) => _ = self.patterns.insert(pattern.clone()),
        }
        if self.parts() > FEW_PARTS + 2 * self.sorted {
            self.spans();
        }
    }

    /// In order, with none touching the next.
    pub fn spans(&mut self) -> &[Span] {
        self.patterns.drain().for_each(|pattern| pattern.for_each_run(|run| self.spans.push(run)));
        self.spans.retain(|span| !span.is_empty());
        self.spans.sort();
        self.spans.dedup_by(|next, last| {
            let touches = next.start <= last.end;
            if touches {
                last.end = last.end.max(next.end);
            }
            touches
        });
        self.sorted = self.spans.len();
        &self.spans
    }

    fn parts(&self) -> usize {
        self.spans.len() + self.patterns.len()
    }
}

/// What one line of a kernel, or one side of a copy, does.
#[derive(Debug)]
pub struct Touch {
    /// `None` for a copy, which has only the line of its call.
    pub site: Option<Site>,
    /// `Read`, `Write` or `Atomic`.
    pub access: Access,
    pub bytes: Bytes,
}

#[derive(Debug, Default)]
pub struct Footprint(pub Vec<Touch>);

impl Footprint {
    pub fn of(regions: impl IntoIterator<Item = (Access, Region)>) -> Self {
        let mut footprint = Self::default();
        regions.into_iter().for_each(|(access, region)| footprint.add(None, access, &region));
        footprint
    }

    #[inline]
    pub fn add(&mut self, site: Option<Site>, access: Access, region: &Region) {
        let access = if matches!(access, Access::Read | Access::Atomic(_)) { access } else { Access::Write };
        self.bytes_of(site, access).add(region);
    }

    #[inline]
    fn bytes_of(&mut self, site: Option<Site>, access: Access) -> &mut Bytes {
        // From the end, since a kernel's latest lines are those of the loop that it is in.
        let known = self.0.iter().rposition(|touch| touch.site == site && touch.access == access);
        let index = known.unwrap_or_else(|| {
            self.0.push(Touch { site, access, bytes: Bytes::default() });
            self.0.len() - 1
        });
        &mut self.0[index].bytes
    }

    /// Makes one touch of those that several cores have for a line. Their bytes mostly adjoin.
    pub fn join_cores(&mut self) {
        for Touch { site, access, bytes } in std::mem::take(&mut self.0) {
            let joined = self.bytes_of(site, access);
            joined.spans.extend(bytes.spans);
            joined.patterns.extend(bytes.patterns);
        }
    }

    /// A measure of the memory that it takes.
    pub fn parts(&self) -> usize {
        self.0.iter().map(|touch| 1 + touch.bytes.parts()).sum()
    }
}
