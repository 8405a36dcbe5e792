//! The scalars of an `aclnn` call, as its kernel gets them.

use asctwin_arch::DType;
use asctwin_opdef::codes::{self, dtype_code};
use half::{bf16, f16};

use crate::objects::Object;

/// `None` for a type that is no plain number of whole bytes.
fn dtype_of(code: i32) -> Option<DType> {
    codes::dtype_of(code as u32).filter(|&dtype| dtype != DType::I4)
}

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

/// The bits of the nearest `op::fp16_t`, which has one NaN of each sign.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_half_bits(value: f32) -> u16 {
    f16::from_f32(value).to_bits() | if value.is_nan() { 0x7fff } else { 0 }
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_half_value(bits: u16) -> f32 {
    f16::from_bits(bits).to_f32()
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_half_as_finite(bits: u16) -> f32 {
    asctwin_host::aclFloat16ToFloat(bits)
}

/// A tensor on the host that holds a scalar, or those of a list, as `to`. With a negative `to` they keep the first one's
/// type, though a double becomes a float. `None` if there is no such conversion.
///
/// # Safety
/// The members of a list are live.
pub unsafe fn converted(object: &Object, to: i32) -> Option<Object> {
    let (scalars, shape): (Vec<_>, _) = match object.on_host {
        Some(_) => (vec![object], Vec::new()),
        // SAFETY: the caller's promise.
        None => (unsafe { object.members() }.collect::<Option<_>>()?, vec![object.members.len()]),
    };
    let own = scalars.first()?.dtype;
    let code = match to {
        0.. => to,
        _ if dtype_of(own) == Some(DType::F64) => dtype_code(DType::F32) as i32,
        _ => own,
    };
    let mut bytes = Vec::new();
    for scalar in scalars {
        match scalar {
            Object { dtype, on_host: Some(value), .. } if *dtype == code => bytes.extend(value),
            other => bytes.extend(write(read(other)?, dtype_of(code)?)),
        }
    }
    Some(Object::of_values(bytes, code, shape))
}
