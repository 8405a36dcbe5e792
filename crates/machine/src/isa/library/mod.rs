//! The high-level API. Each call is one instruction that stands for many, with their footprint and their cost.

mod composite;
pub mod filter;
pub mod generate;
pub mod math;
pub mod norm_gradient;
pub mod normalise;
pub mod quantise;
pub mod rank;
pub mod reduce;
pub mod reshape;
mod scratch;
pub mod sequence;
pub mod sizes;
pub mod softmax;
pub mod welford;

pub use self::scratch::{Need, Scratch};
