//! The vocabulary that the machine and its observers share. No I/O, and no instruction by name.

mod arithmetic;
mod checks;
mod chip;
mod dtype;
mod event;
mod finding;
mod flow;
mod hardware;
mod instruction;
mod lacking;
mod lock;
mod observer;
mod policy;
mod region;
mod site;
mod unit;

pub use arithmetic::{Arithmetic, IntegerType, Overflow};
pub use checks::Check;
pub use chip::{Chip, SYSTEM_WORKSPACE_BYTES, UnknownChip};
pub use dtype::DType;
pub use event::*;
pub use finding::{Code, Finding, Findings, Related, Subject};
pub use flow::{Cells, Flow, Link, Math, WholeMath};
pub use hardware::{CoreId, CoreKind, KernelType, Pipe, Position, Space};
pub use instruction::{Access, AtomicOp, Extent, Instruction, Operand, Stage, UnitFlag, VectorRate, Work};
pub use lacking::Lacks;
pub use lock::lock;
pub use observer::{Context, CoreObserver, LaunchInfo, MemoryView, Observer, Outcome};
pub use policy::{Case, Evidence, Severity, Sink, Source, Undefined};
pub use region::{BLOCK_BYTES, BLOCKS_PER_REPEAT, Dim, MaskedLanes, REPEAT_BYTES, Region, Span};
pub use site::{Site, SiteCache, Stack};
pub use unit::Unit;
