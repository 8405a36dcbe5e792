//! What a call tells the observers so that they can judge it, where it cannot judge itself.

use asctwin_arch::{Pipe, Space};
use asctwin_model::{Operand, Region, Span, TruncatedCopy};

use crate::{Core, Tensor};

impl Core {
    /// A copy of `count` elements is about to move only their whole units.
    #[cold]
    pub fn announce_truncated(&mut self, api: &'static str, dst: &Tensor, src: &Tensor, count: u64, unit: u64) {
        let bytes = src.dtype.bytes_of(count);
        let lost = bytes % unit;
        let tail = |tensor: &Tensor| Region::at(tensor.address.wrapping_add(bytes - lost), lost);
        let pipe = if dst.space == Space::Gm { Pipe::Mte3 } else { Pipe::Mte2 };
        let copy = TruncatedCopy {
            api,
            pipe,
            count,
            dst: self.store_operand("dst", dst, tail(dst)),
            src: src.read("src", tail(src)),
        };
        self.notify(|observer, cx| observer.truncated(&copy, cx));
    }

    /// The offsets in `table` are out of range. Says whether that has been reported, as their being undefined.
    #[cold]
    pub fn are_offsets_undefined(&mut self, api: &'static str, table: &Operand) -> bool {
        let mut is_explained = false;
        self.notify(|observer, cx| is_explained |= observer.explains_offsets(api, table, cx));
        is_explained
    }

    /// The first barrier in software on `words` begins. A core that cleared them late has wiped the counts of those that
    /// were waiting, which on the device send them again.
    pub fn begin_first_barrier(&mut self, words: Span, slot_bytes: usize) {
        self.notify(|observer, _| observer.first_barrier(words));
        for address in (words.start..words.end).step_by(slot_bytes) {
            self.resend_first_count(address);
        }
    }
}
