//! The facts. A table that is close to another names what differs, and takes the rest from it.

mod chips;
mod dav2002;
mod dav2201;
mod dav3002;
mod kirin;
#[cfg(test)]
mod tests;

pub use self::chips::CHIPS;
use crate::{MemoryDesign, Position, Space};

type Memories = [MemoryDesign; Space::COUNT];
type Positions = [Space; Position::COUNT];

/// A memory that is not listed has no bytes and no rule of alignment.
const fn memories(mut rows: &[(Space, MemoryDesign)]) -> Memories {
    let mut all = [MemoryDesign::new(0, 1); Space::COUNT];
    while let [(space, memory), rest @ ..] = rows {
        all[*space as usize] = *memory;
        rows = rest;
    }
    all
}

/// A memory of another size keeps only its alignments.
const fn resized(mut all: Memories, mut rows: &[(Space, u32)]) -> Memories {
    while let [(space, bytes), rest @ ..] = rows {
        let MemoryDesign { alignment, strictest_alignment, .. } = all[*space as usize];
        all[*space as usize] = MemoryDesign::new(*bytes, alignment).for_some(strictest_alignment);
        rows = rest;
    }
    all
}

const fn with_positions(mut all: Positions, mut rows: &[(Position, Space)]) -> Positions {
    while let [(position, space), rest @ ..] = rows {
        all[*position as usize] = *space;
        rows = rest;
    }
    all
}
