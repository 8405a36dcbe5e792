//! The ways from one memory to another.

use crate::{Pipe, Space};

/// The kind of instruction that takes a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mover {
    /// `DataCopy` and its kin.
    Blocks,
    /// `LoadData`.
    Fractals,
    /// `DataCopy` to the bias table or the Fixpipe buffer.
    Table,
    /// `Fixpipe`.
    Results,
    /// `Fill`, which has no source: its route goes from a memory to itself.
    Constant,
    /// The device has it, and the twin refuses it.
    Unmodelled,
}

#[derive(Clone, Copy, Debug)]
pub struct Route {
    pub mover: Mover,
    pub pipe: Pipe,
    /// For one core.
    pub bytes_per_cycle: f64,
}

/// A fact for some ordered pairs of memories.
#[derive(Clone, Copy)]
pub struct Between<T>([[Option<T>; Space::COUNT]; Space::COUNT]);

impl<T: Copy> Between<T> {
    pub(crate) const fn new(rows: &[(Space, Space, T)]) -> Self {
        Self([[None; Space::COUNT]; Space::COUNT]).and(rows)
    }

    pub(crate) const fn and(mut self, rows: &[(Space, Space, T)]) -> Self {
        let [(from, to, fact), rest @ ..] = rows else { return self };
        self.0[*from as usize][*to as usize] = Some(*fact);
        self.and(rest)
    }

    #[inline]
    pub fn get(&self, from: Space, to: Space) -> Option<T> {
        self.0[from as usize][to as usize]
    }
}
