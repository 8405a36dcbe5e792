//! Every instruction, each described once: its limits, the bytes that it touches, and its arithmetic.

pub mod copy;
pub mod cube;
pub mod group_barrier;
pub mod operands;
pub mod peek;
pub mod rearrange;
pub mod reduce;
mod routes;
pub mod scalar;
pub mod sequence;
pub mod sort;
pub mod sync;
pub mod system;
pub mod vector;
