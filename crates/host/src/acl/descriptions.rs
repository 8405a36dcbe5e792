//! `aclTensorDesc`. Its getters give the original format and shape.
//!
//! What only a single-operator model reads, such as the shape of the storage, is checked and not kept.

use std::ffi::{CStr, CString, c_char};
use std::slice;

use super::memory::invalid;
use super::objects::{Object, length_of, value_or};
use super::status::{Reply, answer, answer_with};
use super::types::aclDataTypeSize;
use crate::Handle;

/// Of a data type, a format or a dimension.
const UNDEFINED: i32 = -1;
/// As the first dimension. As a `size_t`, it is `ACL_UNKNOWN_RANK`.
const ANY_RANK: i64 = -2;

type Range = [i64; 2];

#[derive(Default)]
struct Description {
    data_type: i32,
    format: i32,
    dims: Vec<i64>,
    ranges: Vec<Range>,
    name: CString,
}

impl Object for Description {
    const TYPE: &str = "aclTensorDesc";
}

impl Description {
    fn elements_times(&self, factor: usize) -> Reply<usize> {
        let product = self.dims.iter().try_fold(factor, |count, &dim| count.checked_mul(dim.try_into().ok()?));
        product.ok_or_else(|| invalid(format!("a tensor of the shape {:?} has no size", self.dims)))
    }
}

fn of_axis<T: Copy>(items: &[T], axis: usize) -> Reply<T> {
    items.get(axis).copied().ok_or_else(|| invalid(format!("there is no index {axis} among {}", items.len())))
}

/// `first` is null, or points at `count` items.
unsafe fn copied<T: Clone>(first: *const T, count: impl TryInto<usize>) -> Reply<Vec<T>> {
    match length_of(first, count)? {
        0 => Ok(Vec::new()),
        // SAFETY: the caller's promise.
        count => Ok(unsafe { slice::from_raw_parts(first, count) }.to_vec()),
    }
}

fn change(description: Handle, apply: impl FnOnce(&mut Description) -> Reply) -> i32 {
    answer(|| Description::with(description, apply))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclCreateTensorDesc(data_type: i32, rank: i32, dims: *const i64, format: i32) -> Handle {
    // SAFETY: the caller gives a dimension for each axis.
    let dims = unsafe { copied(dims, rank) };
    value_or(0, || Ok(Description { data_type, format, dims: dims?, ..Description::default() }.into_handle()))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclDestroyTensorDesc(description: Handle) {
    if description != 0 {
        answer(|| Description::destroy(description));
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn aclGetTensorDescType(description: Handle) -> i32 {
    value_or(UNDEFINED, || Description::with(description, |it| Ok(it.data_type)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclGetTensorDescFormat(description: Handle) -> i32 {
    value_or(UNDEFINED, || Description::with(description, |it| Ok(it.format)))
}

/// An element of less than a byte counts as a whole one.
#[unsafe(no_mangle)]
pub extern "C" fn aclGetTensorDescSize(description: Handle) -> usize {
    value_or(0, || Description::with(description, |it| it.elements_times(aclDataTypeSize(it.data_type))))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclGetTensorDescElementCount(description: Handle) -> usize {
    value_or(0, || Description::with(description, |it| it.elements_times(1)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclGetTensorDescNumDims(description: Handle) -> usize {
    let rank = |dims: &[i64]| if dims.first() == Some(&ANY_RANK) { ANY_RANK as usize } else { dims.len() };
    value_or(0, || Description::with(description, |it| Ok(rank(&it.dims))))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclGetTensorDescDim(description: Handle, axis: usize) -> i64 {
    value_or(UNDEFINED.into(), || Description::with(description, |it| of_axis(&it.dims, axis)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclGetTensorDescDimV2(description: Handle, axis: usize, dim: Option<&mut i64>) -> i32 {
    answer_with(dim, || Description::with(description, |it| of_axis(&it.dims, axis)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclGetTensorDescDimRange(
    description: Handle,
    axis: usize,
    room: usize,
    to: *mut Range,
) -> i32 {
    if room < Range::default().len() {
        return answer(|| Err(invalid(format!("a range has 2 numbers, and there is room for {room}"))));
    }
    // SAFETY: it is null, or has room for a range.
    answer_with(unsafe { to.as_mut() }, || Description::with(description, |it| of_axis(&it.ranges, axis)))
}

/// The text lasts until the description is renamed or destroyed.
#[unsafe(no_mangle)]
pub extern "C" fn aclGetTensorDescName(description: Handle) -> *const c_char {
    value_or(c"".as_ptr(), || Description::with(description, |it| Ok(it.name.as_ptr())))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclSetTensorDescName(description: Handle, name: *const c_char) {
    // SAFETY: the caller gives null or a C string.
    let name = if name.is_null() { c"" } else { unsafe { CStr::from_ptr(name) } };
    change(description, |it| {
        it.name = name.to_owned();
        Ok(())
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn aclSetTensorOriginFormat(description: Handle, format: i32) -> i32 {
    change(description, |it| {
        it.format = format;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclSetTensorOriginShape(description: Handle, rank: i32, dims: *const i64) -> i32 {
    // SAFETY: the caller gives a dimension for each axis.
    change(description, |it| unsafe { copied(dims, rank) }.map(|dims| it.dims = dims))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclSetTensorShapeRange(description: Handle, rank: usize, ranges: *const Range) -> i32 {
    // SAFETY: the caller gives a range for each axis.
    change(description, |it| unsafe { copied(ranges, rank) }.map(|ranges| it.ranges = ranges))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclSetTensorFormat(description: Handle, _format: i32) -> i32 {
    change(description, |_| Ok(()))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclSetTensorShape(description: Handle, rank: i32, dims: *const i64) -> i32 {
    change(description, |_| length_of(dims, rank).map(drop))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclSetTensorStorageFormat(description: Handle, format: i32) -> i32 {
    aclSetTensorFormat(description, format)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclSetTensorStorageShape(description: Handle, rank: i32, dims: *const i64) -> i32 {
    aclSetTensorShape(description, rank, dims)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclSetTensorValueRange(description: Handle, count: usize, ranges: *const Range) -> i32 {
    change(description, |_| length_of(ranges, count).map(drop))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclSetTensorDynamicInput(description: Handle, name: *const c_char) -> i32 {
    change(description, |_| if name.is_null() { Err(invalid("the input's name is null")) } else { Ok(()) })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclSetTensorConst(description: Handle, values: *const u8, bytes: usize) -> i32 {
    change(description, |_| match length_of(values, bytes)? {
        0 => Err(invalid("a constant needs at least one byte")),
        _ => Ok(()),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclSetTensorPlaceMent(description: Handle, _memory: i32) -> i32 {
    change(description, |_| Ok(()))
}
