//! What one stream's tasks have done since the host last saw it idle.

use std::collections::VecDeque;
use std::sync::Arc;

use asctwin_model::{Access, Site, Span};
use rangemap::RangeMap;

use super::{Footprint, Task, Tick};

/// Footprints are folded into the maps when they have more parts than this, which bounds their memory.
const MOST_PARTS: usize = 1 << 14;

/// An access of a task's.
#[derive(Clone, Debug)]
pub struct Use {
    pub task: Arc<Task>,
    pub site: Option<Site>,
    pub access: Access,
}

impl PartialEq for Use {
    fn eq(&self, other: &Self) -> bool {
        (self.task.tick, self.site, self.access) == (other.task.tick, other.site, other.access)
    }
}

impl Eq for Use {}

enum Entry {
    Ran(Arc<Task>, Footprint),
    Forgotten(Span),
}

impl Entry {
    fn parts(&self) -> usize {
        if let Self::Ran(_, footprint) = self { 1 + footprint.parts() } else { 1 }
    }
}

#[derive(Default)]
pub struct Trail {
    /// The host knows that the tasks up to this one are complete.
    pub done: Tick,
    pub latest: Tick,
    /// Its stream was destroyed with no wait.
    pub is_abandoned: bool,
    unfolded: VecDeque<Entry>,
    unfolded_parts: usize,
    /// For each kind of access, the last to each byte. What follows that one follows those before it too.
    last_uses: Vec<(Access, RangeMap<u64, Use>)>,
}

fn conflict(first: Access, second: Access) -> bool {
    first != second || first == Access::Write
}

impl Trail {
    pub fn after(done: Tick) -> Self {
        Self { done, ..Self::default() }
    }

    pub fn add(&mut self, task: Arc<Task>, footprint: Footprint) {
        // Before the push, so that a task which is waited for at once is never folded, however large.
        if self.unfolded_parts > MOST_PARTS {
            self.fold();
        }
        self.latest = task.tick;
        self.push(Entry::Ran(task, footprint));
    }

    pub fn forget(&mut self, span: Span) {
        self.push(Entry::Forgotten(span));
        if self.is_abandoned || self.unfolded.len() > MOST_PARTS {
            self.fold();
        }
    }

    fn push(&mut self, entry: Entry) {
        self.unfolded_parts += entry.parts();
        self.unfolded.push_back(entry);
    }

    /// What its tasks were to read no longer matters. What they were to write may not have been written.
    pub fn abandon(&mut self) {
        self.fold();
        self.last_uses.retain(|(access, _)| access.writes());
        self.is_abandoned = true;
    }

    pub fn matters(&self) -> bool {
        let has_bytes = || self.last_uses.iter().any(|(_, uses)| !uses.is_empty());
        self.done < self.latest && (!self.is_abandoned || has_bytes())
    }

    fn fold(&mut self) {
        self.unfolded_parts = 0;
        for entry in std::mem::take(&mut self.unfolded) {
            match entry {
                Entry::Forgotten(span) => {
                    self.last_uses.iter_mut().for_each(|(_, uses)| uses.remove(span.start..span.end));
                }
                Entry::Ran(task, _) if task.tick <= self.done => {}
                Entry::Ran(task, mut footprint) => {
                    footprint.join_cores();
                    for mut touch in footprint.0 {
                        let used = Use { task: task.clone(), site: touch.site, access: touch.access };
                        let spans = touch.bytes.spans().iter();
                        self.uses_mut(touch.access).extend(spans.map(|span| (span.start..span.end, used.clone())));
                    }
                }
            }
        }
    }

    fn uses_mut(&mut self, access: Access) -> &mut RangeMap<u64, Use> {
        let index = self.last_uses.iter().position(|(known, _)| *known == access).unwrap_or_else(|| {
            self.last_uses.push((access, RangeMap::new()));
            self.last_uses.len() - 1
        });
        &mut self.last_uses[index].1
    }

    /// The latest task after `known` whose use of the span conflicts with `access`, and bytes that the two share.
    pub fn conflict(&mut self, known: Tick, access: Access, span: Span) -> Option<(Use, Span)> {
        self.fold();
        let (known, range) = (known.max(self.done), span.start..span.end);
        let rivals = self.last_uses.iter().filter(|(earlier, _)| conflict(*earlier, access));
        let unordered = |(_, used): &(_, &Use)| used.task.tick > known;
        let firsts = rivals.filter_map(|(_, uses)| uses.overlapping(&range).find(unordered));
        let (shared, used) = firsts.max_by_key(|(_, used)| used.task.tick)?;
        Some((used.clone(), span.intersection(Span { start: shared.start, end: shared.end })?))
    }

    #[cfg(test)]
    pub fn parts(&self) -> usize {
        self.unfolded_parts + self.last_uses.iter().map(|(_, uses)| uses.len()).sum::<usize>()
    }
}
