//! Address space from the operating system.

use std::os::fd::{AsRawFd, BorrowedFd};
use std::{io, ptr};

use asctwin_model::Span;

/// Fresh memory reads as NaN in every float type, and as -1 in every integer type.
pub const POISON: u8 = 0xff;

/// Asks for all pages at once, which is quicker than a fault for each. It is only a hint.
pub fn fault_in(bytes: &mut [u8]) {
    // SAFETY: it changes no contents.
    unsafe { libc::madvise(bytes.as_mut_ptr().cast(), bytes.len(), libc::MADV_POPULATE_WRITE) };
}

/// Reserved addresses. They cost nothing until they are opened and touched.
#[derive(Debug)]
pub struct Mapping(Span);

impl Mapping {
    pub fn reserve(len: u64) -> io::Result<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping at an address of the kernel's choice aliases nothing.
        let start = unsafe { libc::mmap(ptr::null_mut(), len as usize, libc::PROT_NONE, flags, -1, 0) };
        if start == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(Self(Span::at(start as u64, len))) }
    }

    pub fn span(&self) -> Span {
        self.0
    }

    /// Makes whole pages readable and writable.
    pub fn open(&self, pages: Span) -> io::Result<()> {
        assert!(self.0.contains(pages));
        // SAFETY: the pages belong to this mapping, and only gain rights.
        let status =
            unsafe { libc::mprotect(pages.start as _, pages.len() as usize, libc::PROT_READ | libc::PROT_WRITE) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }

    pub fn prefer_huge_pages(&self, pages: Span) {
        self.advise(pages, libc::MADV_HUGEPAGE);
    }

    /// Gives the pages back. They stay open, and read as zeros.
    pub fn discard(&self, pages: Span) {
        self.advise(pages, libc::MADV_DONTNEED);
    }

    /// Replaces the pages by a private copy of the start of a file, or by zeros. A page is copied when it is written.
    pub fn replace(&self, pages: Span, file: Option<BorrowedFd>) -> io::Result<()> {
        assert!(self.0.contains(pages));
        let (source, file) = file.map_or((libc::MAP_ANONYMOUS, -1), |file| (0, file.as_raw_fd()));
        let flags = libc::MAP_PRIVATE | libc::MAP_FIXED | libc::MAP_NORESERVE | source;
        // SAFETY: the pages belong to this mapping, and hold plain bytes that no reference outlives a call for.
        let start = unsafe {
            libc::mmap(pages.start as _, pages.len() as usize, libc::PROT_READ | libc::PROT_WRITE, flags, file, 0)
        };
        if start == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(()) }
    }

    fn advise(&self, pages: Span, advice: i32) {
        assert!(self.0.contains(pages));
        // SAFETY: the pages belong to this mapping, and hold plain bytes that no reference outlives a call for.
        unsafe { libc::madvise(pages.start as _, pages.len() as usize, advice) };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: every view of these addresses holds the mapping alive.
        unsafe { libc::munmap(self.0.start as _, self.0.len() as usize) };
    }
}
