//! The twin: memories, cores, queues, flags and the scheduler. It knows no instruction.
//!
//! It is safe with no observer at all: an instruction that would leave real memory is announced, and not run.

// `#[call]` names this crate as others do.
extern crate self as asctwin_machine;

mod core;
mod device;
pub mod entry;
pub mod framework;
mod launch;
mod memory;
mod name;
mod options;
mod pipes;
mod scheduler;
mod tensor;

pub use asctwin_declare_macro::call;
pub use device::{Device, MemoryError};
pub use launch::{Launch, LaunchResult, Printed};
pub use memory::{Memory, POISON, Padding};
pub use name::ApiName;
pub use options::Options;
pub use pipes::Op;
pub use scheduler::{
    Baton, CROSS_FLAG_IDS, CoreState, CoreStatus, Listener, Monitor, is_on_core, seize_core, with_core,
};
pub use tensor::{Tensor, TensorKind};

pub use crate::core::{
    Caller, Core, CoreFacts, Message, Part, Protocol, Register, Registers, Rejected, Reserved, Step, WordCondition,
};
