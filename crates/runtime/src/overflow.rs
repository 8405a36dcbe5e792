//! Integer wrap and narrowing. The program is compiled as if for UndefinedBehaviorSanitizer, and we serve its hooks.

use std::ffi::c_char;

use asctwin_machine::entry::try_on_core;
use asctwin_model::{Arithmetic, IntegerType, Overflow};

#[repr(C)]
pub struct ClangLocation {
    file: *const c_char,
    line: u32,
    column: u32,
}

#[repr(C)]
pub struct ClangType {
    kind: u16,
    /// The logarithm of the width, then a bit for the sign.
    info: u16,
}

/// What clang says of a place. Arithmetic has one type; a shift has its operands', and a conversion its two ends'.
#[repr(C)]
pub struct ClangPlace<const TYPES: usize> {
    location: ClangLocation,
    types: [&'static ClangType; TYPES],
}

impl ClangType {
    /// `None` for a type whose values do not fit in a register, and come by address.
    fn integer(&self) -> Option<IntegerType> {
        (self.kind == 0 && self.info >> 1 <= 6)
            .then(|| IntegerType { bits: 1 << (self.info >> 1), signed: self.info & 1 == 1 })
    }
}

#[inline(always)]
fn announce(result_type: &ClangType, arithmetic: impl FnOnce(IntegerType) -> Option<Arithmetic>) {
    try_on_core(|core| {
        let result_type = result_type.integer()?;
        core.announce_overflow(&Overflow { arithmetic: arithmetic(result_type)?, result_type });
        Some(())
    });
}

macro_rules! binary_hooks {
    ($($hook:ident: $operation:ident,)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $hook(place: &ClangPlace<1>, left: u64, right: u64) {
            let operation = |ty: IntegerType| Some(Arithmetic::$operation(ty.wrap(left.into()), ty.wrap(right.into())));
            announce(place.types[0], operation);
        }
    )*};
}

binary_hooks! {
    __ubsan_handle_add_overflow: Add,
    __ubsan_handle_sub_overflow: Subtract,
    __ubsan_handle_mul_overflow: Multiply,
}

#[unsafe(no_mangle)]
pub extern "C" fn __ubsan_handle_negate_overflow(place: &ClangPlace<1>, value: u64) {
    announce(place.types[0], |ty| Some(Arithmetic::Negate(ty.wrap(value.into()))));
}

/// The least value divided by -1.
#[unsafe(no_mangle)]
pub extern "C" fn __ubsan_handle_divrem_overflow(place: &ClangPlace<1>, value: u64, _divisor: u64) {
    announce(place.types[0], |ty| Some(Arithmetic::Negate(ty.wrap(value.into()))));
}

#[unsafe(no_mangle)]
pub extern "C" fn __ubsan_handle_shift_out_of_bounds(place: &ClangPlace<2>, value: u64, count: u64) {
    let [shifted, by] = place.types;
    let shift = |ty: IntegerType| Some(Arithmetic::Shift(ty.wrap(value.into()), by.integer()?.wrap(count.into())));
    announce(shifted, shift);
}

#[unsafe(no_mangle)]
pub extern "C" fn __ubsan_handle_implicit_conversion(place: &ClangPlace<2>, value: u64, _result: u64) {
    let [from, to] = place.types;
    announce(to, |_| Some(Arithmetic::Narrow(from.integer()?.wrap(value.into()))));
}

/// An explicit cast to an unsigned type of `bits` has cut `value`.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_narrowed(value: u64, is_signed: bool, bits: u8) {
    let arithmetic = Arithmetic::Narrow(IntegerType { bits: 64, signed: is_signed }.wrap(value.into()));
    let result_type = IntegerType { bits: bits.into(), signed: false };
    try_on_core(|core| core.announce_overflow(&Overflow { arithmetic, result_type }));
}
