//! The scalars of an `aclnn` call, as its kernel gets them.

use std::ffi::c_void;
use std::ptr;

use asctwin_model::DType;
use half::{bf16, f16};

use super::objects::{Object, of_values};
use asctwin_host::dtype_of;

const FLOAT: i32 = 0;

#[derive(Clone, Copy)]
enum Number {
    Whole(i128),
    Real(f64),
}

fn read(scalar: &Object) -> Option<Number> {
    let (dtype, mut word) = (dtype_of(scalar.dtype)?, [0; 8]);
    let bytes = scalar.on_host.as_ref()?;
    word.get_mut(..bytes.len())?.copy_from_slice(bytes);
    let (bits, spare) = (u64::from_le_bytes(word), 64 - dtype.bits());
    Some(match dtype {
        DType::F16 => Number::Real(f16::from_bits(bits as u16).into()),
        DType::Bf16 => Number::Real(bf16::from_bits(bits as u16).into()),
        DType::F32 => Number::Real(f32::from_bits(bits as u32).into()),
        DType::F64 => Number::Real(f64::from_bits(bits)),
        DType::I8 | DType::I16 | DType::I32 | DType::I64 => Number::Whole(((bits << spare) as i64 >> spare).into()),
        _ => Number::Whole(bits.into()),
    })
}

/// As a cast in C++ does it.
fn write(number: Number, dtype: DType) -> impl Iterator<Item = u8> {
    let (whole, real) = match number {
        Number::Whole(whole) => (whole, whole as f64),
        Number::Real(real) => (real as i128, real),
    };
    let bits = match dtype {
        DType::F16 => f16::from_f64(real).to_bits().into(),
        DType::Bf16 => bf16::from_f64(real).to_bits().into(),
        DType::F32 => (real as f32).to_bits().into(),
        DType::F64 => real.to_bits(),
        DType::Bool => (real != 0.0).into(),
        _ => whole as u64,
    };
    bits.to_le_bytes().into_iter().take(dtype.size() as usize)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_half_bits(value: f32) -> u16 {
    f16::from_f32(value).to_bits()
}

/// A new tensor on the host that holds a scalar, or those of a list, as `to`. With a negative `to` they keep the first
/// one's type, though a double becomes a float. Null if there is no such conversion.
///
/// # Safety
/// `handle` is a live scalar, or a list of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_converted_scalars(handle: *const c_void, to: i32) -> *mut c_void {
    // SAFETY: the caller's promise.
    let object = unsafe { &*handle.cast::<Object>() };
    let (scalars, shape): (Vec<_>, _) = match object.on_host {
        Some(_) => (vec![Some(object)], Vec::new()),
        // SAFETY: the caller's promise.
        None => (object.members.iter().map(|member| unsafe { member.as_ref() }).collect(), vec![object.members.len()]),
    };
    let convert = || {
        let own = scalars.first().copied()??.dtype;
        let code = match to {
            0.. => to,
            _ if dtype_of(own) == Some(DType::F64) => FLOAT,
            _ => own,
        };
        let mut bytes = Vec::new();
        for &scalar in &scalars {
            match scalar? {
                Object { dtype, on_host: Some(value), .. } if *dtype == code => bytes.extend(value),
                other => bytes.extend(write(read(other)?, dtype_of(code)?)),
            }
        }
        // SAFETY: there is a value of this type for each element of the shape.
        Some(unsafe { of_values(bytes.as_ptr(), code, shape) })
    };
    convert().map_or(ptr::null_mut(), <*mut Object>::cast)
}
