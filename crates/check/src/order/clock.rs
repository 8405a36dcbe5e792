//! What each pipe of one core knows to be complete.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use asctwin_arch::Pipe;
use asctwin_model::Flag;

/// A place in one core's program order. Instructions and synchronisations take even ticks, and the scalar accesses
/// between two of them share the odd one.
pub type Tick = u64;

/// For each pipe of one core, the tick up to which its work is complete.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Clock([Tick; Pipe::COUNT]);

impl Clock {
    pub fn all(tick: Tick) -> Self {
        Self([tick; Pipe::COUNT])
    }

    #[inline]
    pub fn join(&mut self, other: &Self) {
        for (mine, theirs) in self.0.iter_mut().zip(other.0) {
            *mine = theirs.max(*mine);
        }
    }

    pub fn sum(&self) -> u64 {
        self.0.iter().sum()
    }
}

impl Index<Pipe> for Clock {
    type Output = Tick;

    #[inline]
    fn index(&self, pipe: Pipe) -> &Tick {
        &self.0[pipe as usize]
    }
}

impl IndexMut<Pipe> for Clock {
    #[inline]
    fn index_mut(&mut self, pipe: Pipe) -> &mut Tick {
        &mut self.0[pipe as usize]
    }
}

/// A pipe starts its instructions in order, but they may finish in any. So a pipe's entry for itself lags behind `now`.
#[derive(Default)]
pub struct Pipeline {
    pub now: Tick,
    known: [Clock; Pipe::COUNT],
    /// Each flag that has been set, with whether it still is, and what it tells the pipe that waits. A kernel uses few.
    flags: Vec<(Flag, bool)>,
    flag_clocks: Vec<Clock>,
    /// The ticks of each pipe that are kept outside, and can come back: in a signal, or in a unit flag.
    exported: [BTreeSet<Tick>; Pipe::COUNT],
}

impl Pipeline {
    #[inline]
    pub fn advance(&mut self) -> Tick {
        self.now += 2;
        self.now
    }

    #[inline]
    pub fn scalar_tick(&self) -> Tick {
        self.now + 1
    }

    /// What is complete before the next instruction of `pipe` starts.
    #[inline]
    pub fn known(&self, pipe: Pipe) -> &Clock {
        &self.known[pipe as usize]
    }

    /// What is complete once the work that `pipe` has now is.
    #[inline]
    pub fn drained(&self, pipe: Pipe) -> Clock {
        let mut clock = *self.known(pipe);
        clock[pipe] = self.now;
        clock
    }

    #[inline(always)]
    pub fn learn(&mut self, pipe: Pipe, clock: &Clock) {
        if pipe == Pipe::S {
            // The scalar unit issues everything, so its wait holds back every pipe.
            self.known.iter_mut().for_each(|known| known.join(clock));
        } else {
            self.known[pipe as usize].join(clock);
        }
    }

    /// A set and its wait at once; a barrier if the two pipes are one.
    #[inline]
    pub fn handoff(&mut self, from: Pipe, to: Pipe) {
        self.learn(to, &self.drained(from));
    }

    pub fn drain_all(&mut self) {
        self.known = [Clock::all(self.now); Pipe::COUNT];
    }

    #[inline]
    pub fn set(&mut self, flag: Flag) {
        let index = self.flags.iter().position(|&(known, _)| known == flag).unwrap_or_else(|| {
            self.flags.push((flag, true));
            self.flag_clocks.push(Clock::default());
            self.flags.len() - 1
        });
        // Setting a flag twice is a finding of its own. The later set stands, so that no race is reported on top.
        self.flags[index].1 = true;
        self.flag_clocks[index] = self.known[flag.from as usize];
        self.flag_clocks[index][flag.from] = self.now;
    }

    #[inline]
    pub fn wait(&mut self, flag: Flag) {
        match self.flags.iter().position(|&known| known == (flag, true)) {
            Some(index) => {
                self.flags[index].1 = false;
                let clock = self.flag_clocks[index];
                self.learn(flag.to, &clock);
            }
            None => self.handoff(flag.from, flag.to),
        }
    }

    /// An id that a new set and wait could use here.
    pub fn free_id(&self, from: Pipe, to: Pipe) -> Option<u8> {
        (0..Flag::UNRESERVED_IDS).find(|&id| !self.is_set(Flag { from, to, id }))
    }

    pub fn is_set(&self, flag: Flag) -> bool {
        self.flags.contains(&(flag, true))
    }

    /// Notes that `clock` is kept outside.
    pub fn export(&mut self, clock: &Clock) {
        for pipe in Pipe::ALL {
            self.exported[pipe as usize].insert(clock[pipe]);
        }
    }

    /// The latest tick of `pipe` that no clock, now or later, can tell apart from `tick`.
    pub fn last_alike(&self, pipe: Pipe, tick: Tick) -> Tick {
        let set = self.flags.iter().zip(&self.flag_clocks).filter_map(|(&(_, is_set), clock)| is_set.then_some(clock));
        let held = self.known.iter().chain(set).map(|clock| clock[pipe]);
        let exported = self.exported[pipe as usize].range(tick..).next().copied();
        held.filter(|&held| held >= tick).chain(exported).fold(self.now.max(tick), Tick::min)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reserved_id_is_never_offered() {
        let (from, to) = (Pipe::V, Pipe::S);
        let mut pipeline = Pipeline::default();
        for id in 0..6 {
            assert_eq!(pipeline.free_id(from, to), Some(id));
            pipeline.set(Flag { from, to, id });
        }
        assert_eq!(pipeline.free_id(from, to), None);
    }
}
