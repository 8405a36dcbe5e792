//! The tensors, scalars, arrays and lists that `aclnn` calls take, as `include/aclnn/acl_meta.h` declares them.
//!
//! All are one kind of record. The functions ask of their callers what the vendor's documentation does.
#![allow(non_snake_case, clippy::missing_safety_doc)]

use std::ffi::c_void;
use std::{ptr, slice};

use asctwin_host::{Status, answer, bytes_of};

const FLOAT: i32 = 0;
const INT64: i32 = 9;
const BOOL: i32 = 12;
const FORMAT_ND: i32 = 2;

#[derive(Clone, Default)]
pub struct Object {
    pub dtype: i32,
    format: i32,
    pub shape: Vec<usize>,
    is_contiguous: bool,
    /// Where the storage starts on the device, and the view within it.
    storage: u64,
    offset: u64,
    /// The values of a scalar or an array.
    pub on_host: Option<Vec<u8>>,
    /// The tensors of a list, which it owns.
    pub members: Vec<*mut Object>,
}

/// What generated code needs to know of an object to run the tiling function.
#[repr(C)]
pub struct ObjectFacts {
    pub dtype: i32,
    pub format: i32,
    pub is_contiguous: bool,
    pub rank: usize,
    pub dims: *const usize,
    /// Null unless the values are on the host.
    pub values: *const u8,
    pub member_count: usize,
    pub members: *const *const c_void,
}

impl Object {
    pub fn address(&self) -> u64 {
        self.storage + self.offset
    }

    fn into_handle(self) -> *mut Self {
        Box::into_raw(Box::new(self))
    }
}

/// Null is the empty list.
pub(super) unsafe fn items<'a, T>(first: *const T, count: u64) -> &'a [T] {
    // SAFETY: the program vouches for the count.
    if first.is_null() { &[] } else { unsafe { slice::from_raw_parts(first, count as usize) } }
}

/// The calls that are generated for an operator give its tiling function the view's shape as the storage shape too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclCreateTensor(
    dims: *const i64,
    rank: u64,
    dtype: i32,
    strides: *const i64,
    offset: i64,
    format: i32,
    _storage_dims: *const i64,
    _storage_rank: u64,
    storage: u64,
) -> *mut Object {
    // SAFETY: both have an item for each axis.
    let (dims, strides) = unsafe { (items(dims, rank), items(strides, rank)) };
    let Ok(shape) = dims.iter().map(|&dim| usize::try_from(dim)).collect() else { return ptr::null_mut() };
    let is_dense = |axis: usize| dims[axis] <= 1 || strides[axis] == dims[axis + 1..].iter().product::<i64>();
    let Ok(offset) = offset.try_into() else { return ptr::null_mut() };
    let (is_contiguous, offset) = (dims.contains(&0) || (0..strides.len()).all(is_dense), bytes_of(dtype, offset));
    Object { dtype, format, shape, is_contiguous, storage, offset, ..Object::default() }.into_handle()
}

pub(super) unsafe fn of_values(values: *const u8, dtype: i32, shape: Vec<usize>) -> *mut Object {
    let bytes = bytes_of(dtype, shape.iter().product::<usize>() as u64);
    // SAFETY: the program vouches for the count.
    let on_host = Some(unsafe { items(values, bytes) }.to_vec());
    Object { dtype, format: FORMAT_ND, shape, is_contiguous: true, on_host, ..Object::default() }.into_handle()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclCreateScalar(value: *const u8, dtype: i32) -> *mut Object {
    if value.is_null() {
        return ptr::null_mut();
    }
    // SAFETY: it points at one value of the type.
    unsafe { of_values(value, dtype, Vec::new()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclCreateTensorList(tensors: *const *mut Object, count: u64) -> *mut Object {
    // SAFETY: the program vouches for the count.
    Object { members: unsafe { items(tensors, count) }.to_vec(), ..Object::default() }.into_handle()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclCreateScalarList(scalars: *const *mut Object, count: u64) -> *mut Object {
    // SAFETY: the same promise.
    unsafe { aclCreateTensorList(scalars, count) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclDestroyTensor(object: *mut Object) -> i32 {
    if !object.is_null() {
        // SAFETY: a handle is a box that is destroyed once, and a list's members go with it.
        unsafe { Box::from_raw(object).members.into_iter().for_each(|member| _ = aclDestroyTensor(member)) };
    }
    0
}

macro_rules! arrays {
    ($($create:ident: $dtype:ident),*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $create(values: *const u8, count: usize) -> *mut Object {
            // SAFETY: the program vouches for the count.
            unsafe { of_values(values, $dtype, vec![count]) }
        }
    )*};
}

arrays!(aclCreateIntArray: INT64, aclCreateFloatArray: FLOAT, aclCreateBoolArray: BOOL);

macro_rules! destructors {
    ($($destroy:ident),*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $destroy(object: *mut Object) -> i32 {
            // SAFETY: the same promise.
            unsafe { aclDestroyTensor(object) }
        }
    )*};
}

destructors!(
    aclDestroyScalar,
    aclDestroyScalarList,
    aclDestroyIntArray,
    aclDestroyFloatArray,
    aclDestroyBoolArray,
    aclDestroyTensorList
);

fn with_object(object: Option<&mut Object>, work: impl FnOnce(&mut Object)) -> i32 {
    answer(|| object.map(work).ok_or_else(|| Status::NullArgument.because("the tensor is null")))
}

/// The caller frees the dimensions with `delete[]`, which is `free` in the C++ libraries of Linux.
#[unsafe(no_mangle)]
pub extern "C" fn aclGetViewShape(tensor: Option<&mut Object>, dims: &mut *mut usize, rank: &mut usize) -> i32 {
    with_object(tensor, |Object { shape, .. }| {
        *rank = shape.len();
        // SAFETY: the new block has room for every dimension.
        unsafe {
            *dims = libc::calloc(shape.len() + 1, size_of::<usize>()).cast();
            dims.copy_from(shape.as_ptr(), shape.len());
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclGetDataType(tensor: Option<&mut Object>, dtype: &mut i32) -> i32 {
    with_object(tensor, |tensor| *dtype = tensor.dtype)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclGetFormat(tensor: Option<&mut Object>, format: &mut i32) -> i32 {
    with_object(tensor, |tensor| *format = tensor.format)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclGetRawTensorAddr(tensor: Option<&mut Object>, address: &mut u64) -> i32 {
    with_object(tensor, |tensor| *address = tensor.storage)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclSetRawTensorAddr(tensor: Option<&mut Object>, address: u64) -> i32 {
    with_object(tensor, |tensor| tensor.storage = address)
}

/// # Safety
/// `handle` came from one of the functions above.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_object_facts(handle: *const c_void) -> ObjectFacts {
    // SAFETY: the caller's promise.
    let object = unsafe { &*handle.cast::<Object>() };
    ObjectFacts {
        dtype: object.dtype,
        format: object.format,
        is_contiguous: object.is_contiguous,
        rank: object.shape.len(),
        dims: object.shape.as_ptr(),
        values: object.on_host.as_ref().map_or(ptr::null(), |values| values.as_ptr()),
        member_count: object.members.len(),
        members: object.members.as_ptr().cast(),
    }
}
