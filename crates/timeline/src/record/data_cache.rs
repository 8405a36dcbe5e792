//! Which lines of global memory the scalar unit has at hand.

use asctwin_arch::{CACHE_LINE_BYTES, CACHE_LINES};
use asctwin_model::Span;

pub struct DataCache(Box<[u64; CACHE_LINES]>);

impl Default for DataCache {
    fn default() -> Self {
        Self(Box::new([0; CACHE_LINES]))
    }
}

impl DataCache {
    /// Brings in the lines of `span`, and gives how many were missing.
    #[inline]
    pub fn load(&mut self, span: Span) -> u64 {
        let lines = span.start / CACHE_LINE_BYTES..span.end.div_ceil(CACHE_LINE_BYTES);
        lines.map(|line| u64::from(std::mem::replace(self.slot(line), line) != line)).sum()
    }

    /// One line, or all.
    pub fn clean(&mut self, address: Option<u64>) {
        match address {
            Some(address) => *self.slot(address / CACHE_LINE_BYTES) = 0,
            None => self.0.fill(0),
        }
    }

    /// Our allocations are aligned alike, so higher bits are mixed in, or tensors walked side by side would evict each
    /// other at every step. Bits above 32 are left out, as they differ from run to run.
    #[inline]
    fn slot(&mut self, line: u64) -> &mut u64 {
        let line = (line % ((1 << 32) / CACHE_LINE_BYTES)) as usize;
        &mut self.0[(line ^ (line / CACHE_LINES) ^ (line / CACHE_LINES / CACHE_LINES)) % CACHE_LINES]
    }
}
