//! The chips, and the table of facts of each architecture. Other crates ask a chip's table, and never which chip it is.
//!
//! The build makes the headers' constants and lists of types from the same tables. A new chip is a row in
//! `tables/chips.rs`, and a new architecture is a file beside it.

mod architecture;
mod chip;
mod costs;
mod dtype;
mod lacks;
mod lanes;
mod memory;
mod parts;
mod rounding;
mod routes;
mod tables;
mod types;
mod units;

pub use architecture::{Architecture, CoreDesign, HostPlatform, LibraryTraits};
pub use chip::{Chip, UnknownChip};
pub use costs::{Costs, Cycles, VectorRate};
pub use dtype::DType;
pub use lacks::Lacks;
pub use lanes::{LaneDeclaration, LaneFlow, LaneForm, LaneOp, LaneTypes, Signature, Spelling};
pub use memory::{Banks, MemoryDesign};
pub use parts::{CoreKind, Pipe, Pipes, Position, Space};
pub use rounding::{Rounding, Roundings};
pub use routes::{Between, Mover, Route};
pub use types::{Casts, Types};
pub use units::*;
