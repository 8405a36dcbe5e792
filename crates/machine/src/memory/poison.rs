//! Poisons large allocations without touching them, by mapping one file of poison over and over.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, FromRawFd};
use std::sync::OnceLock;

use asctwin_model::Span;

use super::mapping::{Mapping, POISON};

/// A process has about 65,000 mappings, and all of a chip's memory takes half of them.
const TILE_BYTES: u64 = 2 << 20;

/// The file, which is made when it is first needed.
#[derive(Debug, Default)]
pub struct Tile(OnceLock<io::Result<File>>);

impl Tile {
    /// Poisons whole tiles from the start of `span`, which is that of a page, and gives the rest.
    pub fn map_over(&self, mapping: &Mapping, mut span: Span) -> Span {
        while span.len() >= TILE_BYTES
            && let Ok(file) = self.0.get_or_init(make_file)
            && mapping.replace(Span::at(span.start, TILE_BYTES), Some(file.as_fd())).is_ok()
        {
            span.start += TILE_BYTES;
        }
        span
    }
}

fn make_file() -> io::Result<File> {
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"asctwin-poison".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new, and has no other owner.
    let mut file = unsafe { File::from_raw_fd(descriptor) };
    io::copy(&mut io::repeat(POISON).take(TILE_BYTES), &mut file).map(|_| file)
}
