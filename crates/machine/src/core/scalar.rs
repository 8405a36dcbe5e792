//! The scalar unit's loads and stores.
//!
//! They reach memory at once. What the data cache could do to them is an observer's business.

use asctwin_arch::{DType, Pipe, Space};
use asctwin_model::{Code, Overflow, Region, ScalarAccess, ScalarPath, Span, SyncEvent};

use super::runs::Caller;
use crate::memory::{POISON, Reach};
use crate::scheduler::Wait;
use crate::{Core, Tensor, TensorKind, call};

/// References from `operator()` that one expression may hold at once.
const MOST_REFERENCES: usize = 4;

impl Core {
    /// Announces an access, and says whether it may go ahead.
    #[inline(always)]
    pub fn admit_scalar(&mut self, access: &ScalarAccess) -> bool {
        match access.space {
            Space::Gm if access.write && self.memory.is_constant(access.span.start) => {
                return self.refuse_store_to_constant();
            }
            Space::Gm => self.prepare_global_access(access),
            Space::Ub if self.has_memory(Space::Ub) => {}
            Space::Ub => return false,
            _ => return self.refuse_scalar(access.space),
        }
        self.polling.looked |= !access.write;
        self.count_scalar_step();
        self.runs.gather(access, self.site) || self.announce_scalar(access)
    }

    #[inline(never)]
    fn announce_scalar(&mut self, access: &ScalarAccess) -> bool {
        let reach = self.memory.reach(access.space, access.extent, access.span);
        self.notify(|observer, cx| observer.scalar(access, reach == Reach::Inside, cx));
        if reach != Reach::Nowhere {
            self.trace_scalar(access);
        }
        self.follow_runs(access);
        reach != Reach::Nowhere
    }

    #[inline]
    fn trace_scalar(&mut self, access: &ScalarAccess) {
        if let Some(pipes) = &mut self.pipes {
            pipes.prepare_scalar(access, &mut self.memory);
        }
        let region = Region::Span(access.span);
        match (access.space, access.write) {
            (Space::Gm, false) => self.note_touched(&region, false),
            (Space::Gm, true) => {
                self.save_before_store(&region);
                // A store past the cache waits for the end of the round.
                if access.path != ScalarPath::Bypass {
                    self.note_touched(&region, true);
                }
            }
            (space, true) => self.memory.note_written(space, access.span),
            (_, false) => {}
        }
    }

    #[inline(always)]
    fn prepare_global_access(&mut self, access: &ScalarAccess) {
        if self.memory.deferred.touches(access.span) {
            self.end_turn(Wait::Nothing);
        }
        if access.write {
            self.polling.note_progress();
        } else if std::mem::take(&mut self.cross.cache_cleaned) || access.path == ScalarPath::Bypass {
            self.note_global_read(access.span.start);
        }
    }

    #[cold]
    pub(super) fn refuse_store_to_constant(&mut self) -> bool {
        self.error(Code::BadArgument, || "this call writes to a `__gm__` constant".to_owned());
        false
    }

    #[cold]
    fn refuse_scalar(&mut self, space: Space) -> bool {
        if self.has_memory(space) {
            self.error(Code::BadArgument, || format!("the scalar unit cannot reach {space}, only GM and UB"));
        }
        false
    }

    /// Reads up to 8 bytes at the tensor's address into the low end of a word, as `GetValue` does.
    #[inline]
    pub fn load_scalar(&mut self, tensor: &Tensor, bytes: usize) -> u64 {
        let access = scalar_access(tensor, bytes, false);
        if !self.admit_scalar(&access) {
            return u64::from_le_bytes([POISON; 8]);
        }
        to_word(self.memory.slice(access.space, access.span))
    }

    #[inline]
    pub fn store_scalar(&mut self, tensor: &Tensor, bytes: usize, value: u64) {
        let access = scalar_access(tensor, bytes, true);
        if self.admit_scalar(&access) {
            put_word(self.memory.slice_mut(access.space, access.span), value);
        }
    }

    /// `load_scalar` for an element that continues a run. `None` if it does not, and then nothing has happened.
    #[inline(always)]
    pub fn load_in_run(&mut self, caller: Caller, tensor: &Tensor, bytes: usize) -> Option<u64> {
        let span = Span::at(tensor.address, bytes as u64);
        self.continue_run(caller, tensor, span, false).then(|| to_word(self.memory.slice(tensor.space, span)))
    }

    /// As `load_in_run`, for `store_scalar`.
    #[inline(always)]
    pub fn store_in_run(&mut self, caller: Caller, tensor: &Tensor, bytes: usize, value: u64) -> Option<()> {
        let span = Span::at(tensor.address, bytes as u64);
        self.continue_run(caller, tensor, span, true)
            .then(|| put_word(self.memory.slice_mut(tensor.space, span), value))
    }

    /// `SetValue` on an `int4b_t` tensor.
    #[call(asctwin_store_nibble, Any)]
    pub fn store_nibble(&mut self, tensor: &Tensor, index: u64, value: u64) {
        let access = scalar_access(&tensor.advanced(index / 2), 1, true);
        if self.admit_scalar(&access) {
            let (byte, shift) = (&mut self.memory.slice_mut(access.space, access.span)[0], index % 2 * 4);
            *byte = *byte & !(15 << shift) | (value as u8 & 15) << shift;
        }
    }

    /// Announces a load or store that the kernel's own code is about to make through a pointer into the arena.
    #[inline]
    pub fn touch(&mut self, address: u64, bytes: u64, write: bool) {
        let space = if self.memory.is_global(address) { Space::Gm } else { Space::Ub };
        let mut access = scalar_access(&self.pointer(address, space, DType::Opaque), bytes as usize, write);
        // `operator()` gives a reference, so the access follows as if through a pointer. The compiler synchronises at
        // the call, and that covers the reference only until the next instruction.
        let is_this = |tensor: &&Tensor| (tensor.space, tensor.address) == (space, access.span.start);
        if let Some(tensor) = self.framework.referenced.iter().rev().find(is_this) {
            access = scalar_access(tensor, bytes as usize, write);
        }
        self.admit_scalar(&access);
    }

    /// The host address of a tensor's first element, for `operator()`; `None` if it lies in no memory.
    pub fn reference(&mut self, tensor: &Tensor, bytes: usize) -> Option<u64> {
        let access = scalar_access(tensor, bytes, false);
        let addressable = matches!(tensor.space, Space::Gm | Space::Ub);
        if !addressable || self.memory.reach(access.space, access.extent, access.span) == Reach::Nowhere {
            self.admit_scalar(&access);
            return None;
        }
        if self.framework.referenced.len() == MOST_REFERENCES {
            self.framework.referenced.remove(0);
        }
        self.framework.referenced.push(*tensor);
        Some(self.physical_address(tensor.space, tensor.address))
    }

    /// `GetPhyAddr`. In UB it is a host address whose low 32 bits are the device's; other on-chip memories have no pointers.
    #[call(asctwin_physical_address, Any, no_site)]
    pub fn physical_address(&self, space: Space, address: u64) -> u64 {
        if space == Space::Ub { self.memory.window().start.wrapping_add(address) } else { address }
    }

    /// The tensor behind a raw pointer that an instruction expects in `space`. A small number is a device address.
    #[call(asctwin_pointer, Any, no_site)]
    #[inline]
    pub fn pointer(&self, pointer: u64, space: Space, dtype: DType) -> Tensor {
        let window = self.memory.window();
        let address = if space == Space::Ub && pointer >= window.start { pointer - window.start } else { pointer };
        let array = self.array_at(space, address).unwrap_or(Span::at(address, 0));
        let (origin, extent) = (array.start, array.len() as u32);
        Tensor { address, origin, extent, space, dtype, kind: TensorKind::Pointer, ..Tensor::INVALID }
    }

    /// `DataCacheCleanAndInvalid` of one line of global memory, or of the whole cache.
    pub fn clean_cache(&mut self, line: Option<u64>) {
        self.cross.cache_cleaned = true;
        self.announce(SyncEvent::CleanCache(line));
    }

    /// The kernel's own integer arithmetic has wrapped.
    pub fn announce_overflow(&mut self, overflow: &Overflow) {
        self.notify(|observer, cx| observer.overflow(overflow, cx));
    }

    /// `DataSyncBarrier`.
    #[call(asctwin_scalar_barrier, Any)]
    pub fn scalar_barrier(&mut self, gm: bool, ub: bool) {
        self.check_not_blocked(Pipe::S);
        self.announce(SyncEvent::ScalarBarrier { gm, ub });
    }
}

#[inline(always)]
fn to_word(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b] => u16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        _ => bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

#[inline(always)]
fn put_word(place: &mut [u8], word: u64) {
    let word = word.to_le_bytes();
    // A length that is known here makes the copy one instruction.
    match place {
        [_, _] => place.copy_from_slice(&word[..2]),
        [_, _, _, _] => place.copy_from_slice(&word[..4]),
        _ => place.copy_from_slice(&word[..place.len()]),
    }
}

#[inline]
pub(super) fn scalar_access(tensor: &Tensor, bytes: usize, write: bool) -> ScalarAccess {
    let path = if tensor.kind == TensorKind::Pointer { ScalarPath::Raw } else { ScalarPath::Tensor };
    ScalarAccess {
        write,
        path,
        space: tensor.space,
        dtype: tensor.dtype,
        span: Span::at(tensor.address, bytes as u64),
        width: bytes as u64,
        extent: tensor.extent(),
    }
}
