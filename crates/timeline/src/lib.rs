//! Estimates where a launch's cycles go.
//!
//! Each core's events become ops whose cost on chip is known at once (`record`). Between rounds the ops of all cores
//! are replayed on their pipes, with transfers to and from global memory taken in the order of model time, since they
//! share its bandwidth (`replay`). Cores that get ahead of the replay sit out rounds, which bounds the memory used.

mod measured;
mod observer;
mod op;
mod record;
mod replay;
#[cfg(test)]
mod tests;
mod what_if;

pub use measured::{KernelTotal, Measured, MeasuredCore, PathStep, Slice};
pub use observer::{Selection, Timeline};
pub use record::{BankConflict, Conflict, Facts, Footprint, Role, Source};
pub use replay::{Spent, Stretch, StretchId, StretchKind, Traffic};
pub use what_if::Change;
