//! The one range of host addresses that holds all memory a kernel can point at, so that one comparison tells a
//! device pointer from a host pointer.
//!
//! Each vector core's UB starts at a multiple of 4 GiB. A pointer into it is a real host address, and cut to 32 bits it
//! is the device's address, which is what kernels do with it. Global memory follows.

use std::io;

use asctwin_arch::CoreKind;
use asctwin_model::{CoreId, Span};

use super::mapping::Mapping;

const WINDOW_PITCH: u64 = 1 << 32;
/// A raw store this far past the start of UB is reported without a crash.
const WINDOW_BYTES: u64 = 16 << 20;
/// Each core has this much that is none of the device's memories, half way between the first two windows.
const SPARE_BYTES: u64 = 4 << 20;
const MOST_GLOBAL_BYTES: u64 = 1 << 40;
const LEAST_GLOBAL_BYTES: u64 = 1 << 34;

#[derive(Debug)]
pub struct Arena {
    pub(super) mapping: Mapping,
    windows_start: u64,
    pub(super) global: Span,
}

impl Arena {
    pub fn new(vector_cores: u32) -> io::Result<Self> {
        let windows_bytes = u64::from(vector_cores) * WINDOW_PITCH;
        let mut global_bytes = MOST_GLOBAL_BYTES;
        // Some aarch64 kernels give a process only 512 GiB of addresses.
        let mapping = loop {
            match Mapping::reserve(WINDOW_PITCH + windows_bytes + global_bytes) {
                Err(_) if global_bytes > LEAST_GLOBAL_BYTES => global_bytes /= 2,
                result => break result?,
            }
        };
        let windows_start = mapping.span().start.next_multiple_of(WINDOW_PITCH);
        Ok(Self { mapping, windows_start, global: Span::at(windows_start + windows_bytes, global_bytes) })
    }

    pub fn span(&self) -> Span {
        Span { start: self.windows_start, end: self.global.end }
    }

    pub(super) fn spare(&self, core: CoreId) -> Span {
        let place = 2 * u64::from(core.index) + u64::from(core.kind == CoreKind::Cube);
        Span::at(self.windows_start + WINDOW_PITCH / 2 + place * SPARE_BYTES, SPARE_BYTES)
    }

    pub(super) fn window(&self, vector_core: u16) -> Span {
        Span::at(self.windows_start + u64::from(vector_core) * WINDOW_PITCH, WINDOW_BYTES)
    }
}
