//! Which tasks are complete before which, and which unordered ones conflict. Nothing here runs a task.
//!
//! Each stream has a vector clock, which grows by its own tasks and by the events that it waits for. What the host has
//! waited for is complete for all that follows, and is dropped. All threads count as one host, since their own locks and
//! joins are not seen: a wait by one thread can so hide a race of another's, but no race is made up.

mod clock;
mod crowding;
mod footprint;
#[cfg(test)]
mod tests;
mod trail;

use std::collections::BTreeMap;
use std::sync::Arc;

use asctwin_model::{Access, Site, Span};

pub use self::clock::{Clock, Tick};
pub use self::crowding::{Crowding, Gathering};
pub use self::footprint::Footprint;
use self::trail::Trail;
pub use self::trail::Use;
use crate::Handle;

/// A launch, a copy or a fill that has had its turn on a stream.
#[derive(Debug)]
pub struct Task {
    /// As a report names it.
    pub title: String,
    pub site: Site,
    pub stream: Handle,
    pub tick: Tick,
}

/// An access that nothing orders after an earlier one.
#[derive(Debug)]
pub struct Race {
    pub earlier: Use,
    /// The later one's line in its kernel.
    pub site: Option<Site>,
    pub access: Access,
    pub span: Span,
}

#[derive(Default)]
pub struct Order {
    now: Tick,
    /// Of the streams with tasks that the host has not waited for.
    trails: BTreeMap<Handle, Trail>,
}

impl Order {
    /// Gives the next task of a stream its place, and moves the stream's clock past it.
    pub fn begin(&mut self, stream: Handle, clock: &mut Clock, title: String, site: Site) -> Arc<Task> {
        self.now += 1;
        self.trim(clock);
        clock.learn(stream, self.now);
        Arc::new(Task { title, site, stream, tick: self.now })
    }

    /// Takes out what everybody knows.
    pub fn trim(&self, clock: &mut Clock) {
        clock.retain(|stream, tick| self.trails.get(&stream).is_some_and(|trail| trail.done < tick));
    }

    pub fn add(&mut self, task: Arc<Task>, footprint: Footprint) {
        self.trails.entry(task.stream).or_insert_with(|| Trail::after(task.tick - 1)).add(task, footprint);
    }

    /// The first race of a footprint with the tasks that neither `known` nor the host knows to be complete.
    pub fn race(&mut self, known: &Clock, footprint: &mut Footprint) -> Option<Race> {
        let mut found = None;
        for (&stream, trail) in self.trails.iter_mut().filter(|(stream, trail)| known.of(**stream) < trail.latest) {
            let known = known.of(stream);
            footprint.join_cores();
            for touch in &mut footprint.0 {
                let (site, access) = (touch.site, touch.access);
                for &span in touch.bytes.spans() {
                    if trail.is_abandoned && access == Access::Write {
                        trail.forget(span);
                    } else if found.is_none() {
                        let conflict = trail.conflict(known, access, span);
                        found = conflict.map(|(earlier, span)| Race { earlier, site, access, span });
                    }
                }
            }
        }
        self.trails.retain(|_, trail| trail.matters());
        found
    }

    /// The host has learnt that these tasks are complete.
    pub fn complete(&mut self, clock: &Clock) {
        for (stream, tick) in clock.entries() {
            self.trails.entry(stream).and_modify(|trail| trail.done = trail.done.max(tick));
        }
        self.trails.retain(|_, trail| trail.matters());
    }

    pub fn is_pending(&self, task: &Task) -> bool {
        self.trails.get(&task.stream).is_some_and(|trail| trail.done < task.tick)
    }

    pub fn is_abandoned(&self, task: &Task) -> bool {
        self.trails.get(&task.stream).is_some_and(|trail| trail.is_abandoned)
    }

    /// The memory is gone, and its addresses may come to be another's.
    pub fn forget(&mut self, span: Span) {
        self.trails.values_mut().for_each(|trail| trail.forget(span));
        self.trails.retain(|_, trail| trail.matters());
    }

    /// The stream is destroyed with no wait, which drops the tasks that it has left.
    pub fn abandon(&mut self, stream: Handle) {
        self.trails.entry(stream).and_modify(Trail::abandon);
        self.trails.retain(|_, trail| trail.matters());
    }
}
