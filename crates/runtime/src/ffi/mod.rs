//! What the kernel headers call. Each function only reaches the calling thread's core, and forwards.

mod copy;
mod cube;
mod framework;
mod math;
mod matmul;
mod matrices;
mod matrix_tilings;
mod rearrange;
mod reduce;
mod scalar;
mod sync;
mod system;
mod vector;
