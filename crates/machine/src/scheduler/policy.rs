//! The choices of a hostile schedule. They follow from its seed alone, as only one core runs at a time.

use fastrand::Rng;

/// With no generator it reverses all that it can, which shows most faults. Random choices show the rest.
#[derive(Clone)]
pub(crate) struct Policy(Option<Rng>);

impl Policy {
    pub fn new(seed: u64) -> Self {
        Self((seed != 0).then(|| Rng::with_seed(seed)))
    }

    /// A policy whose choices do not depend on this one's later ones.
    pub fn fork(&mut self) -> Self {
        Self(self.0.as_mut().map(Rng::fork))
    }

    /// Reorders cores or instructions that may run in any order.
    pub fn arrange<T>(&mut self, in_order: &mut [T]) {
        match &mut self.0 {
            Some(random) => random.shuffle(in_order),
            None => in_order.reverse(),
        }
    }

    /// Whether a pipe runs its instructions as early as it may, and not as late.
    pub fn is_eager(&mut self) -> bool {
        self.0.as_mut().is_some_and(|random| random.u8(..3) == 0)
    }

    /// Whether a core that ends a turn without blocking first completes its work, as it must sooner or later.
    pub fn ends_delay(&mut self) -> bool {
        self.0.as_mut().is_none_or(|random| random.u8(..16) == 0)
    }

    /// After how many steps a core lets the others run, if it has not blocked by then.
    pub fn turn_length(&mut self) -> Option<u64> {
        self.0.as_mut().map(|random| 1 << random.u32(..10))
    }
}
