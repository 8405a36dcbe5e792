//! What is known to be complete.

use std::collections::BTreeMap;

use crate::Handle;

/// Numbers the tasks of all streams together, from 1, so a stream can be forgotten and taken up again.
pub type Tick = u64;

/// For each stream, the last of its tasks that is complete.
#[derive(Clone, Debug, Default)]
pub struct Clock(BTreeMap<Handle, Tick>);

impl Clock {
    pub fn of(&self, stream: Handle) -> Tick {
        self.0.get(&stream).copied().unwrap_or(0)
    }

    pub fn join(&mut self, other: &Self) {
        other.entries().for_each(|(stream, tick)| self.learn(stream, tick));
    }

    pub(super) fn learn(&mut self, stream: Handle, tick: Tick) {
        let known = self.0.entry(stream).or_default();
        *known = tick.max(*known);
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (Handle, Tick)> {
        self.0.iter().map(|(&stream, &tick)| (stream, tick))
    }

    pub(super) fn retain(&mut self, keeps: impl Fn(Handle, Tick) -> bool) {
        self.0.retain(|&stream, tick| keeps(stream, *tick));
    }
}
