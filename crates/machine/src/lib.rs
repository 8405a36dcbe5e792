//! The twin: memories, cores, queues, flags, the scheduler and every instruction.
//!
//! It is safe with no observer at all: an instruction that would leave real memory is announced, and not run.

mod core;
mod device;
pub mod framework;
pub mod isa;
pub mod matmul;
mod memory;
mod name;
mod rehearsal;
mod scheduler;
mod tensor;

pub use device::{Device, Launch, LaunchResult, MemoryError, Printed};
pub use memory::{Memory, POISON, Padding};
pub use name::ApiName;
pub use scheduler::{Baton, CoreState, CoreStatus, Listener, Monitor, seize_core, with_core};
pub use tensor::{Tensor, TensorKind};

pub use crate::core::{Caller, Core, CoreFacts, Register, Registers, Rejected, Step, WordCondition};
