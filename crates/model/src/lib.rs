//! The vocabulary that the machine and its observers share. No I/O, and no instruction by name.

mod arithmetic;
mod checks;
mod clock;
mod cores;
mod event;
mod finding;
mod flow;
mod instruction;
mod lasting;
mod lock;
mod observer;
mod policy;
mod region;
mod schedule;
mod site;
mod unit;

pub use arithmetic::{Arithmetic, IntegerType, Overflow};
pub use checks::Check;
pub use clock::Clock;
pub use cores::{CoreId, KernelType};
pub use event::*;
pub use finding::{Code, Finding, Findings, Related, Subject};
pub use flow::{Cells, Flow, Link, Math, WholeMath};
pub use instruction::{Access, AtomicOp, Extent, Instruction, Operand, Stage, UnitFlag, Work};
pub use lasting::lasting;
pub use lock::lock;
pub use observer::{Context, CoreObserver, LaunchInfo, MemoryView, Observer, Outcome};
pub use policy::{Case, Evidence, Severity, Sink, Source, Undefined};
pub use region::{Dim, MaskedLanes, Region, Span};
pub use schedule::Schedule;
pub use site::{Site, SiteCache, Stack};
pub use unit::Unit;
