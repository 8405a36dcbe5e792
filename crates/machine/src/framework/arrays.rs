//! Arrays that a kernel declares in an on-chip memory, such as `__ubuf__ float x[256];`.

use asctwin_arch::Space;
use asctwin_model::Span;

use crate::{Core, call};

#[derive(Clone, Copy, Debug)]
pub(super) struct Array {
    /// Tells one declaration from another, so that one which is reached again keeps its memory.
    declaration: u64,
    space: Space,
    span: Span,
}

impl Core {
    /// The pointer to a declared array. Arrays follow each other from address 0, in the order that they are reached.
    #[call(asctwin_declare_array, Any)]
    pub fn declare_array(&mut self, declaration: *const u8, space: Space, bytes: u64) -> u64 {
        let declaration = declaration as u64;
        let arrays = &self.framework.arrays;
        let span = arrays.iter().find(|array| array.declaration == declaration).map(|array| array.span);
        let used = arrays.iter().rfind(|array| array.space == space).map_or(0, |array| array.span.end);
        let span = span.unwrap_or_else(|| {
            let span = Span::at(used.next_multiple_of(self.chip.arch.memory(space).strictest_alignment.into()), bytes);
            self.framework.arrays.push(Array { declaration, space, span });
            if self.has_memory(space) {
                self.place_span(space, span);
            }
            span
        });
        self.physical_address(space, span.start)
    }

    /// All the unsized arrays of a kernel are the same memory, of the size that the launch gives.
    #[call(asctwin_declare_dynamic_array, Any)]
    pub fn declare_dynamic_array(&mut self, space: Space) -> u64 {
        self.declare_array(std::ptr::null(), space, self.framework.dynamic_ub_bytes.into())
    }

    pub fn set_dynamic_ub_bytes(&mut self, bytes: u32) {
        self.framework.dynamic_ub_bytes = bytes;
    }

    /// The declared array that an address lies in.
    #[inline]
    pub(crate) fn array_at(&self, space: Space, address: u64) -> Option<Span> {
        let mut arrays = self.framework.arrays.iter().filter(|array| array.space == space).map(|array| array.span);
        arrays.find(|span| span.contains(Span::at(address, 1)))
    }
}
