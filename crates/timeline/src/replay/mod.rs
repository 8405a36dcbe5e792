//! Replays the ops of all cores of a launch.
//!
//! Only transfers to and from global memory need a common order. Each core runs ahead on its own until all that it has
//! left depends on one, and the earliest of all posted transfers is timed next. Whatever that sets free starts later.

mod core;
mod l2;
mod memory;
mod signals;
mod trace;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use asctwin_arch::{Costs, Cycles, Pipe};
use asctwin_model::CoreId;

use self::core::Surroundings;
pub use self::core::{CoreReplay, Spent};
pub use self::l2::L2;
use self::memory::SharedMemory;
pub use self::memory::Traffic;
use self::signals::Signals;
pub use self::trace::{Stretch, StretchId, StretchKind};

pub struct Replay {
    pub costs: Costs,
    pub cores: Vec<CoreReplay>,
    pub memory: SharedMemory,
    signals: Signals,
    /// By the bits of their start, which sort as the times do.
    posted: BinaryHeap<Reverse<(u64, usize, Pipe)>>,
}

impl Replay {
    /// Keeps the times of the first `traced` ops of each core.
    pub fn new(costs: Costs, cores: &[CoreId], l2: L2, traced: usize) -> Self {
        // The cores of one block start together.
        let blocks = cores.iter().filter(|core| core.kind == cores[0].kind).count();
        let start = |core: &CoreId| {
            let of_kind = cores.iter().filter(|other| other.kind == core.kind).count();
            let place = usize::from(core.index) * blocks / of_kind;
            costs.launch + costs.stagger * place as f64
        };
        let replay = |(number, core)| CoreReplay::new(number, start(core) + costs.core_start, traced);
        let replays = cores.iter().enumerate().map(replay).collect();
        let (memory, signals) = (SharedMemory::new(l2), Signals::new(cores));
        Self { costs, cores: replays, memory, signals, posted: BinaryHeap::new() }
    }

    /// Goes as far as it can without knowing the next ops of the cores for which `has_more` holds.
    pub fn run(&mut self, has_more: &[bool]) {
        let mut horizon = Cycles::INFINITY;
        for core in 0..self.cores.len() {
            self.advance(core, has_more, &mut horizon);
        }
        loop {
            while std::mem::take(&mut self.signals.any_new) {
                for core in 0..self.cores.len() {
                    if self.cores[core].awaits_signal {
                        self.advance(core, has_more, &mut horizon);
                    }
                }
            }
            match self.posted.peek() {
                Some(&Reverse((start, core, pipe))) if Cycles::from_bits(start) <= horizon => {
                    self.posted.pop();
                    self.cores[core].transfer(pipe, &mut self.memory, &self.costs);
                    self.advance(core, has_more, &mut horizon);
                }
                _ => return,
            }
        }
    }

    #[inline]
    fn advance(&mut self, number: usize, has_more: &[bool], horizon: &mut Cycles) {
        let core = &mut self.cores[number];
        let post = &mut |start: Cycles, pipe| self.posted.push(Reverse((start.to_bits(), number, pipe)));
        core.advance(&mut Surroundings { costs: &self.costs, signals: &mut self.signals, post });
        if core.pending.is_empty() && has_more[number] {
            *horizon = horizon.min(core.scalar_time());
        }
    }

    /// Runs all the ops that there are, and gives the task's time.
    pub fn finish(&mut self) -> Cycles {
        self.run(&vec![false; self.cores.len()]);
        self.cores.iter().map(CoreReplay::end).fold(0.0, Cycles::max)
    }
}
