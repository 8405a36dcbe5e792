//! Happens-before with no clocks: sets of the accesses that are complete, and a comparison of every pair, byte by byte.

use std::collections::{BTreeMap, BTreeSet};

use asctwin_arch::{Pipe, Space};
use asctwin_model::{Access, Flag, Region, SyncEvent};

use super::program::{Event, Program};

/// Places in the program.
type Complete = BTreeSet<usize>;

/// The racing pairs of events, the later in the program first.
#[derive(Debug, Default)]
pub struct Verdict {
    pub in_core: BTreeSet<(usize, usize)>,
    pub between_cores: BTreeSet<(usize, usize)>,
}

struct Touch {
    place: usize,
    core: usize,
    pipe: Pipe,
    space: Space,
    access: Access,
    bytes: BTreeSet<u64>,
    compiler_sees: bool,
}

impl Touch {
    fn conflicts_with(&self, other: &Self) -> bool {
        let atomic = |touch: &Self| matches!(touch.access, Access::Atomic(_));
        let same_core = self.core == other.core;
        self.space == other.space
            && (same_core || self.space == Space::Gm)
            && (self.access.writes() || other.access.writes())
            && !(atomic(self) && atomic(other))
            && !(same_core && self.pipe == Pipe::S && other.pipe == Pipe::S)
            && !self.bytes.is_disjoint(&other.bytes)
    }
}

#[derive(Clone, Default)]
struct Core {
    issued: [Complete; Pipe::COUNT],
    waited_for: [Complete; Pipe::COUNT],
    flags: BTreeMap<Flag, Complete>,
}

impl Core {
    fn drained(&self, pipe: Pipe) -> Complete {
        &self.issued[pipe as usize] | &self.waited_for[pipe as usize]
    }

    fn wait(&mut self, pipe: Pipe, complete: &Complete) {
        for held in Pipe::ALL.into_iter().filter(|&held| held == pipe || pipe == Pipe::S) {
            self.waited_for[held as usize].extend(complete);
        }
    }

    fn handoff(&mut self, from: Pipe, to: Pipe) {
        self.wait(to, &self.drained(from));
    }

    fn sync(&mut self, event: &SyncEvent) {
        match *event {
            SyncEvent::Set(flag, _) => drop(self.flags.insert(flag, self.drained(flag.from))),
            SyncEvent::Wait(flag, _) => self.wait(flag.to, &self.flags[&flag].clone()),
            SyncEvent::Handoff { from, to } => self.handoff(from, to),
            SyncEvent::Barrier(pipe, _) => self.handoff(pipe, pipe),
            SyncEvent::BarrierAll(_) => Pipe::ALL.into_iter().for_each(|pipe| self.handoff(pipe, Pipe::S)),
            _ => unreachable!("programs hold no {event:?}"),
        }
    }
}

fn touches(place: usize, core: usize, event: &Event) -> Vec<Touch> {
    let touch = |pipe, space, access, region: &Region, compiler_sees| {
        let bytes = region.runs().into_iter().flat_map(|run| run.start..run.end).collect();
        Touch { place, core, pipe, space, access, bytes, compiler_sees }
    };
    match *event {
        Event::Instruction { pipe, ref operands, raw, .. } => {
            operands.iter().map(|(space, access, region)| touch(pipe, *space, *access, region, !raw)).collect()
        }
        Event::Scalar { space, write, span, raw } => {
            let access = if write { Access::Write } else { Access::Read };
            vec![touch(Pipe::S, space, access, &Region::Span(span), !(raw || write && space == Space::Gm))]
        }
        _ => Vec::new(),
    }
}

impl Verdict {
    pub fn of(program: &Program) -> Self {
        let mut verdict = Self::default();
        let mut cores = vec![Core::default(); program.cores];
        let mut released: BTreeMap<usize, Complete> = BTreeMap::new();
        let mut earlier: Vec<Touch> = Vec::new();
        for (place, (index, event)) in program.events.iter().enumerate() {
            let core = &mut cores[*index];
            match event {
                Event::Sync(event) => core.sync(event),
                Event::Release(pipe) => {
                    drop(released.insert(place, &core.drained(*pipe) | &core.issued[Pipe::S as usize]))
                }
                Event::Acquire(places) => places.iter().for_each(|place| core.wait(Pipe::S, &released[place])),
                _ => {}
            }
            let now = touches(place, *index, event);
            let Some(pipe) = now.first().map(|touch| touch.pipe) else { continue };
            let unordered = |core: &Core| {
                let pairs = now.iter().flat_map(|this| earlier.iter().map(move |other| (this, other)));
                let complete = &core.waited_for[pipe as usize];
                pairs
                    .filter(|(this, other)| !complete.contains(&other.place) && this.conflicts_with(other))
                    .collect::<Vec<_>>()
            };
            for (this, other) in unordered(core) {
                let covered = (other.pipe, pipe) == (Pipe::V, Pipe::V) || other.pipe == Pipe::S || pipe == Pipe::S;
                if program.auto_sync && covered && this.core == other.core && this.compiler_sees && other.compiler_sees
                {
                    core.handoff(other.pipe, pipe);
                }
            }
            for (this, other) in unordered(core) {
                let races = if this.core == other.core { &mut verdict.in_core } else { &mut verdict.between_cores };
                races.insert((place, other.place));
            }
            core.issued[pipe as usize].insert(place);
            if matches!(event, Event::Instruction { self_ordering: true, .. }) {
                core.handoff(pipe, pipe);
            }
            earlier.extend(now);
        }
        verdict
    }
}
