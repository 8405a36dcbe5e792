//! The rules of the bounds-checked functions of `securec.h`.
//!
//! The header moves the bytes, as part of the program: there the checks see it if they lie in device memory.

use std::ffi::{c_char, c_void};

use libc::{EINVAL, ERANGE};

use crate::foreign::HostText;

const LARGEST: usize = 0x7fff_ffff;
/// With this bit in a status, the destination has been cleared.
const AND_RESET: i32 = 0x80;
const OVERLAP: i32 = 54;

/// What a call gives, and what it does first.
#[repr(C)]
#[derive(Debug, Default, PartialEq)]
pub struct SecureWrite {
    status: i32,
    /// The place in the destination where the bytes go, and how many.
    offset: usize,
    written: usize,
    /// How many bytes at its start become zeros.
    cleared: usize,
}

impl SecureWrite {
    fn failing(status: i32, cleared: usize) -> Self {
        Self { status, cleared, ..Self::default() }
    }

    fn without_room(to: usize, capacity: usize) -> Option<Self> {
        match capacity {
            1..=LARGEST => (to == 0).then(|| Self::failing(EINVAL, 0)),
            _ => Some(Self::failing(ERANGE, 0)),
        }
    }

    fn copy(to: usize, capacity: usize, from: usize, count: usize, may_overlap: bool) -> Self {
        Self::without_room(to, capacity).unwrap_or_else(|| match to.abs_diff(from) {
            _ if from == 0 => Self::failing(EINVAL | AND_RESET, capacity),
            _ if count > capacity => Self::failing(ERANGE | AND_RESET, capacity),
            distance if !may_overlap && (1..count).contains(&distance) => Self::failing(OVERLAP | AND_RESET, capacity),
            _ => Self { written: count, ..Self::default() },
        })
    }
}

/// Too large a count still fills the destination.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_secure_fill(to: *const c_void, capacity: usize, count: usize) -> SecureWrite {
    let status = if count > capacity { ERANGE | AND_RESET } else { 0 };
    let filled = SecureWrite { status, written: count.min(capacity), ..SecureWrite::default() };
    SecureWrite::without_room(to.addr(), capacity).unwrap_or(filled)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_secure_copy(
    to: *const c_void,
    capacity: usize,
    from: *const c_void,
    count: usize,
    may_overlap: bool,
) -> SecureWrite {
    SecureWrite::copy(to.addr(), capacity, from.addr(), count, may_overlap)
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_secure_text(to: *const c_char, capacity: usize, from: HostText) -> SecureWrite {
    let count = from.c_str().map_or(0, |text| text.count_bytes() + 1);
    SecureWrite::copy(to.addr(), capacity, from.address(), count, false)
}

/// # Safety
/// `to` is null, or has that capacity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_secure_append(to: *const c_char, capacity: usize, from: HostText) -> SecureWrite {
    SecureWrite::without_room(to.addr(), capacity).unwrap_or_else(|| {
        // SAFETY: the caller's promise.
        let offset = unsafe { libc::strnlen(to, capacity) };
        match asctwin_secure_text(to.wrapping_add(offset), capacity - offset, from) {
            _ if offset == capacity => SecureWrite::failing(EINVAL | AND_RESET, 1),
            write @ SecureWrite { status: 0, .. } => SecureWrite { offset, ..write },
            SecureWrite { status, .. } => SecureWrite::failing(status, 1),
        }
    })
}
