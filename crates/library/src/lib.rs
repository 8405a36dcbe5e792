//! The high-level API, on the instruction set's public face.
//!
//! `Matmul` issues the cube core's own instructions. Each other call is one instruction that stands for many, with their
//! footprint and their cost.

mod composite;
pub mod filter;
pub mod generate;
mod host;
pub mod math;
pub mod matmul;
pub mod norm_gradient;
pub mod norm_route;
pub mod normalise;
mod planned;
pub mod quantise;
pub mod rank;
pub mod reduce;
pub mod reshape;
mod scratch;
pub mod sizes;
pub mod softmax;
mod softmax_demands;
pub mod softmax_route;
pub mod tiling;
pub mod transpose;
pub mod welford;

pub use self::scratch::{Need, Scratch};
