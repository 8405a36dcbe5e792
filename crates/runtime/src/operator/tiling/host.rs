//! Notes the structs that a tiling function puts into its buffer.

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_void};
use std::{ptr, slice};

use asctwin_settings::tiling::{Layout, TilingData};

use super::describe::{StructDescriber, describe};

/// One run of a tiling function.
struct Recording {
    buffer: *mut u8,
    capacity: usize,
    /// Each with the bytes that were copied in, or `None` if it is filled in place.
    structs: Vec<(Layout, Option<Vec<u8>>)>,
}

thread_local! {
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
    static LAYOUTS: RefCell<Vec<Layout>> = const { RefCell::new(Vec::new()) };
    static JSON: RefCell<CString> = RefCell::default();
}

impl Recording {
    fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: `asctwin_tiling_begin` was promised the buffer until the recording ends.
        unsafe { slice::from_raw_parts_mut(self.buffer, self.capacity) }
    }
}

/// # Safety
/// The buffer lives until `asctwin_tiling_end` is called on this thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_tiling_begin(buffer: *mut c_void, capacity: usize) {
    RECORDING.set(Some(Recording { buffer: buffer.cast(), capacity, structs: Vec::new() }));
}

/// A struct has been copied to `place`, or is about to be filled there. Any place outside the buffer is passed over.
///
/// # Safety
/// `describer` is an instance of `asctwin::op::DescribeStruct`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_tiling_holds(place: *const c_void, describer: StructDescriber, is_copy: bool) {
    RECORDING.with_borrow_mut(|recording| {
        let Some(recording) = recording else { return };
        let offset = place.addr().wrapping_sub(recording.buffer.addr());
        if offset >= recording.capacity {
            return;
        }
        // SAFETY: the caller's promise.
        let layout = unsafe { describe(describer, offset) };
        let is_member = |(outer, _): &(Layout, _)| {
            outer.offset <= offset && layout.end() <= outer.end() && outer.bytes > layout.bytes
        };
        if is_copy && recording.structs.iter().any(|known| known.1.is_none() && is_member(known)) {
            return;
        }
        let Some(bytes) = recording.bytes().get(offset..layout.end()) else { return };
        let copied = is_copy.then(|| bytes.to_vec());
        recording.structs.retain(|(earlier, _)| earlier.end() <= offset || layout.end() <= earlier.offset);
        recording.structs.push((layout, copied));
    });
}

/// Keeps the structs that the `size` bytes of data still consist of, since untyped writes may have replaced them.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_tiling_end(size: usize) {
    let Some(mut recording) = RECORDING.take() else { return };
    let structs = std::mem::take(&mut recording.structs);
    let ends_with_a_struct = structs.iter().any(|(layout, _)| layout.end() == size);
    let still_holds = |(layout, copied): (Layout, Option<Vec<u8>>)| {
        let bytes = recording.bytes();
        match copied {
            None => ends_with_a_struct.then_some(layout),
            Some(copied) => (bytes[layout.offset..layout.end()] == copied).then(|| {
                clear_padding(&layout, bytes);
                layout
            }),
        }
    };
    LAYOUTS.set(structs.into_iter().filter_map(still_holds).collect());
}

/// A struct from the stack brings along whatever lay between its fields.
fn clear_padding(layout: &Layout, bytes: &mut [u8]) {
    if layout.has_bit_fields {
        return;
    }
    let copied = bytes[..layout.end()].to_vec();
    bytes[layout.offset..layout.end()].fill(0);
    for field in &layout.fields {
        bytes[field.offset..field.end()].copy_from_slice(&copied[field.offset..field.end()]);
    }
}

/// `bytes`, with the structs of this thread's last tiling function.
pub fn written(bytes: Vec<u8>) -> TilingData {
    TilingData { bytes, layouts: LAYOUTS.take() }
}

/// Those structs as JSON, which lives until the next call.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_tiling_layouts() -> *const c_char {
    let Some(json) = serde_json::to_vec(&LAYOUTS.take()).ok().and_then(|json| CString::new(json).ok()) else {
        return ptr::null();
    };
    JSON.set(json);
    JSON.with_borrow(|json| json.as_ptr())
}
