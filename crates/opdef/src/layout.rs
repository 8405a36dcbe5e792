//! Where an installed package of the vendor's layout keeps its parts, below its folder in `vendors`.

pub const TILING_LIBRARY: &str = "op_impl/ai_core/tbe/op_tiling/liboptiling.so";
/// It has a folder for each family of chips, and that has one for each kernel source.
pub const KERNELS: &str = "op_impl/ai_core/tbe/kernel";
