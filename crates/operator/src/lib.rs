//! Runs operator projects: their host code, their tiling and their kernels.
//!
//! A [`Case`] is what the user states. An [`Operator`] settles it into a [`Call`], asks the project's own host code for
//! the [`Tiling`], builds the kernel for that key, and writes the files of a [`Launch`], which anything may then run.

#[macro_use]
extern crate asctwin_console;

mod call;
mod case;
mod child;
mod data;
mod host;
mod judge;
mod junit;
mod kernel;
mod launch;
mod obstacle;
mod operator;
mod options;
mod package;
mod parallel;
mod project;
mod reference;
pub mod suite;
pub mod sweep;
mod tiling;
mod workdir;

pub use call::{Call, Operand};
pub use case::json::{Document, Node};
pub use case::{BareKernel, Case, Range, Resizer, TensorFlag};
pub use data::Generator;
pub use launch::{Checked, Expected, Launch};
pub use obstacle::Obstacle;
pub use operator::{Operator, Overrule};
pub use package::{KernelRequest, Package, Scoped, generate_sources};
pub use project::{SourceChoice, operator_in};
pub use reference::Reference;
pub use tiling::Tiling;
pub use workdir::WorkDir;
