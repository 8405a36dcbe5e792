//! The shapes and tensors that host functions see, and the helpers of the operator libraries that work on them.

use std::slice;

use asctwin_arch::DType;
use asctwin_opdef::MOST_AXES;
use asctwin_opdef::codes::{bits_of, dtype_of};
use asctwin_opdef::question::TensorFacts;

use crate::foreign::HostList;

/// A `gert::Shape`. Host code can set a rank that is larger than its room.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NodeShape {
    rank: usize,
    dims: [i64; 25],
}

impl NodeShape {
    /// Further axes are dropped, as `AppendDim` drops them.
    fn of(dims: impl IntoIterator<Item = i64>) -> Self {
        let mut shape = Self { rank: 0, dims: [0; MOST_AXES] };
        for (room, dim) in shape.dims.iter_mut().zip(dims) {
            *room = dim;
            shape.rank += 1;
        }
        shape
    }

    pub fn dims(&self) -> &[i64] {
        &self.dims[..self.rank.min(MOST_AXES)]
    }

    fn broadcast(self, other: &Self) -> Option<Self> {
        let (mut longer, shorter) = if self.rank < other.rank { (*other, self) } else { (self, *other) };
        for (dim, &other) in longer.dims[..longer.rank.min(MOST_AXES)].iter_mut().rev().zip(shorter.dims().iter().rev())
        {
            match *dim {
                1 => *dim = other,
                own if other != 1 && other != own => return None,
                _ => {}
            }
        }
        Some(longer)
    }
}

/// A `gert::Tensor`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NodeTensor {
    pub original_shape: NodeShape,
    shape: NodeShape,
    original_format: u32,
    format: u32,
    /// The axes that the original shape lacks for its format.
    expanded_axes: u64,
    pub dtype: u32,
    /// Null unless host code may read them.
    values: *const u8,
    bytes: usize,
    placement: i32,
}

/// Numbers of `gert::TensorPlacement`.
const ON_DEVICE: i32 = 0;
const ON_HOST: i32 = 1;

impl NodeTensor {
    /// It points at the values of `facts`.
    pub fn of(facts: &TensorFacts) -> Self {
        let TensorFacts { dtype, format, original_format, .. } = *facts;
        let [original_shape, shape] =
            [&facts.original_shape, &facts.shape].map(|dims| NodeShape::of(dims.iter().map(|&dim| dim as i64)));
        let values = facts.values.as_ref().map_or(std::ptr::null(), |values| values.as_ptr());
        let placement = if values.is_null() { ON_DEVICE } else { ON_HOST };
        let count = facts.shape.iter().fold(1_u64, |count, &dim| count.saturating_mul(dim as u64));
        let bytes = count.saturating_mul(bits_of(dtype).into()).div_ceil(8) as usize;
        Self { original_shape, shape, dtype, original_format, format, expanded_axes: 0, values, bytes, placement }
    }

    /// # Safety
    /// The values are there, and are of type `T`.
    unsafe fn values_as_shape<T: Copy + Into<i64>>(&self) -> NodeShape {
        let count = self.shape.dims().iter().try_fold(1_usize, |count, &dim| count.checked_mul(dim.try_into().ok()?));
        // SAFETY: the caller's promise.
        let bytes = unsafe { slice::from_raw_parts(self.values, count.unwrap_or(0) * size_of::<T>()) };
        // SAFETY: each chunk is as large as a `T`.
        let read = |chunk: &[u8]| unsafe { chunk.as_ptr().cast::<T>().read_unaligned() }.into();
        NodeShape::of(bytes.chunks_exact(size_of::<T>()).map(read))
    }
}

/// The twin's type for a `ge::DataType`.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_element_type(code: u32) -> DType {
    dtype_of(code).unwrap_or(DType::Opaque)
}

/// False, with `result` as it was, if the shapes do not broadcast.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_broadcast_shapes(shapes: HostList<NodeShape>, result: &mut NodeShape) -> bool {
    shapes.items().iter().try_fold(NodeShape::of([]), NodeShape::broadcast).map(|joined| *result = joined).is_some()
}

/// False unless the tensor is of integers of 32 or 64 bits, and its values are there.
///
/// # Safety
/// The values, if they are there, are as many as its shape says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_values_as_shape(tensor: Option<&NodeTensor>, result: &mut NodeShape) -> bool {
    let Some(tensor) = tensor.filter(|tensor| !tensor.values.is_null()) else { return false };
    // SAFETY: the caller's promise.
    *result = unsafe {
        match dtype_of(tensor.dtype) {
            Some(DType::I32) => tensor.values_as_shape::<i32>(),
            Some(DType::U32) => tensor.values_as_shape::<u32>(),
            Some(DType::I64 | DType::U64) => tensor.values_as_shape::<i64>(),
            _ => return false,
        }
    };
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_broadcast_from_their_last_axis() {
        let join = |one: &[i64], other: &[i64]| {
            NodeShape::of(one.to_vec()).broadcast(&NodeShape::of(other.to_vec())).map(|shape| shape.dims().to_vec())
        };
        assert_eq!(join(&[3, 1], &[2, 1, 4]), Some(vec![2, 3, 4]));
        assert_eq!(join(&[0, 1], &[]), Some(vec![0, 1]));
        assert_eq!(join(&[2, 3], &[2]), None);
    }
}
