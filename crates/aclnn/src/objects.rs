//! The tensors, scalars, arrays and lists that `aclnn` calls take, as `include/aclnn/acl_meta.h` declares them.
//!
//! All are one kind of record. The functions ask of their callers what the vendor's documentation does.
#![allow(non_snake_case, clippy::missing_safety_doc)]

use std::ffi::c_void;
use std::{ptr, slice};

use asctwin_arch::DType;
use asctwin_host::{Status, answer, bytes_of};
use asctwin_opdef::codes::{FORMAT_ND, dtype_code};

#[derive(Clone, Default)]
pub struct Object {
    pub dtype: i32,
    pub format: i32,
    pub shape: Vec<usize>,
    pub is_contiguous: bool,
    /// Where the storage starts on the device, and the view within it.
    storage: u64,
    offset: u64,
    /// The values of a scalar or an array.
    pub on_host: Option<Vec<u8>>,
    /// The tensors of a list, which it owns.
    pub members: Vec<*mut Object>,
}

impl Object {
    /// # Safety
    /// `handle` is null, or came from one of the functions below and has not been destroyed.
    pub unsafe fn at<'a>(handle: *const c_void) -> Option<&'a Self> {
        // SAFETY: the caller's promise.
        unsafe { handle.cast::<Self>().as_ref() }
    }

    pub fn of_values(values: Vec<u8>, dtype: i32, shape: Vec<usize>) -> Self {
        Self { dtype, format: FORMAT_ND as i32, shape, is_contiguous: true, on_host: Some(values), ..Self::default() }
    }

    /// `None` for one that is null.
    ///
    /// # Safety
    /// None of them has been destroyed.
    pub unsafe fn members(&self) -> impl Iterator<Item = Option<&Self>> {
        // SAFETY: the caller's promise.
        self.members.iter().map(|member| unsafe { member.as_ref() })
    }

    pub fn elements(&self) -> usize {
        self.shape.iter().fold(1, |count, &dim| count.saturating_mul(dim))
    }

    pub fn address(&self) -> u64 {
        self.storage + self.offset
    }

    fn into_handle(self) -> *mut Self {
        Box::into_raw(Box::new(self))
    }
}

/// Null is the empty list.
unsafe fn items<'a, T>(first: *const T, count: u64) -> &'a [T] {
    // SAFETY: the program vouches for the count.
    if first.is_null() { &[] } else { unsafe { slice::from_raw_parts(first, count as usize) } }
}

/// No call reads the shape of the storage.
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

unsafe fn of_values(values: *const u8, dtype: i32, shape: Vec<usize>) -> *mut Object {
    let bytes = bytes_of(dtype, shape.iter().product::<usize>() as u64);
    // SAFETY: the program vouches for the count.
    Object::of_values(unsafe { items(values, bytes) }.to_vec(), dtype, shape).into_handle()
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
            unsafe { of_values(values, dtype_code(DType::$dtype) as i32, vec![count]) }
        }
    )*};
}

arrays!(aclCreateIntArray: I64, aclCreateFloatArray: F32, aclCreateBoolArray: Bool);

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
