//! Host memory from `aclrtMallocHost`, the only kind that a copy can use after its call has returned.

mod copies;
mod watch;

use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_void;
use std::ptr;

use asctwin_model::{Region, Site, Span};

use self::copies::UnfinishedCopy;
pub use self::watch::host_touches;

const ALIGNMENT: usize = 64;

#[derive(Clone, Copy)]
pub struct Block {
    pub span: Span,
    pub allocated_at: Site,
}

#[derive(Default)]
pub struct Pinned {
    blocks: BTreeMap<u64, Block>,
    copies: VecDeque<UnfinishedCopy>,
}

impl Pinned {
    /// The block that holds `address`.
    pub fn block(&self, address: u64) -> Option<Block> {
        self.blocks.range(..=address).next_back().map(|(_, &block)| block).filter(|block| address < block.span.end)
    }

    /// Gives the address of a block of zeros: the device's runtime hands out fresh pages, and programs rely on that.
    pub fn allocate(&mut self, size: usize, allocated_at: Site) -> Option<u64> {
        let mut block = ptr::null_mut();
        // SAFETY: the alignment is a power of two, and `block` can be written.
        if unsafe { libc::posix_memalign(&raw mut block, ALIGNMENT, size) } != 0 {
            return None;
        }
        // SAFETY: the block has just been allocated with this size.
        unsafe { clear(block.cast(), size) };
        self.blocks.insert(block as u64, Block { span: Span::at(block as u64, size as u64), allocated_at });
        Some(block as u64)
    }

    fn free(&mut self, address: u64) {
        if let Some(block) = self.blocks.remove(&address) {
            self.copies.retain(|copy| !block.span.overlaps(copy.region.bounds()));
            // SAFETY: the block came from `posix_memalign`, and was live until now.
            unsafe { libc::free(address as *mut c_void) };
        }
    }

    fn holds(&self, region: &Region) -> bool {
        self.block(region.bounds().start).is_some_and(|block| block.span.contains(region.bounds()))
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        while let Some(&address) = self.blocks.keys().next() {
            self.free(address);
        }
        self.watch();
    }
}

/// Zeros a block from `malloc`, whose whole pages are only handed back.
unsafe fn clear(block: *mut u8, size: usize) {
    /// The largest page size of any supported host.
    const PAGE: usize = 64 << 10;
    let head = block.align_offset(PAGE).min(size);
    let pages = (size - head) / PAGE * PAGE;
    // SAFETY: all three parts lie in the block.
    unsafe {
        block.write_bytes(0, head);
        let cleared = if libc::madvise(block.add(head).cast(), pages, libc::MADV_DONTNEED) == 0 { pages } else { 0 };
        block.add(head + cleared).write_bytes(0, size - head - cleared);
    }
}
