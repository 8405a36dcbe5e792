//! Notes the structs that a tiling function puts into its buffer.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Arc, Mutex};

use asctwin_model::lock;
use asctwin_session::current;
use asctwin_settings::tiling::{Layout, TilingData};

use super::describe::{StructDescriber, describe};
use crate::foreign::HostText;

#[derive(Default)]
struct Notes {
    /// The tiling function writes to it through a pointer.
    buffer: Vec<u8>,
    /// Each with the bytes that were copied in, or `None` if it is filled in place.
    structs: Vec<(Layout, Option<Vec<u8>>)>,
    has_read_past_rank: bool,
}

/// The tiling functions that are running, by the addresses of their buffers.
#[derive(Default)]
struct Running(Mutex<BTreeMap<usize, Notes>>);

/// One run of a tiling function.
pub struct Recording {
    running: Arc<Running>,
    buffer: *mut u8,
}

impl Recording {
    pub fn begin(capacity: usize) -> Self {
        let mut notes = Notes { buffer: vec![0; capacity], ..Notes::default() };
        let recording = Self { running: current().state(), buffer: notes.buffer.as_mut_ptr() };
        lock(&recording.running.0).insert(recording.buffer.addr(), notes);
        recording
    }

    pub fn buffer(&self) -> *mut u8 {
        self.buffer
    }

    pub fn has_read_past_rank(&self) -> bool {
        lock(&self.running.0)[&self.buffer.addr()].has_read_past_rank
    }

    fn take_notes(&self) -> Notes {
        lock(&self.running.0).remove(&self.buffer.addr()).unwrap_or_default()
    }

    /// The first `size` bytes, with the structs that they still consist of, since untyped writes may have replaced them.
    pub fn end(self, size: usize) -> TilingData {
        let Notes { buffer: mut bytes, structs, .. } = self.take_notes();
        let ends_with_a_struct = structs.iter().any(|(layout, _)| layout.end() == size);
        let still_holds = |(layout, copied): (Layout, Option<Vec<u8>>)| match copied {
            None => ends_with_a_struct.then_some(layout),
            Some(copied) => (bytes[layout.offset..layout.end()] == copied).then(|| {
                clear_padding(&layout, &mut bytes);
                layout
            }),
        };
        let layouts = structs.into_iter().filter_map(still_holds).collect();
        let data = TilingData { bytes: bytes[..size.min(bytes.len())].to_vec(), layouts };
        // While the buffer lives, no other recording can have its address.
        drop(self);
        data
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.take_notes();
    }
}

/// A struct has been copied to `place`, or is about to be filled there. Any place outside a buffer is passed over.
///
/// # Safety
/// `describer` is an instance of `asctwin::op::DescribeStruct`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_tiling_holds(place: *const c_void, describer: StructDescriber, is_copy: bool) {
    let running = current().state::<Running>();
    let mut running = lock(&running.0);
    let Some((start, Notes { buffer, structs, .. })) = running.range_mut(..=place.addr()).next_back() else { return };
    let offset = place.addr() - start;
    if offset >= buffer.len() {
        return;
    }
    // SAFETY: the caller's promise.
    let layout = unsafe { describe(describer, offset) };
    let is_member =
        |(outer, _): &(Layout, _)| outer.offset <= offset && layout.end() <= outer.end() && outer.bytes > layout.bytes;
    if is_copy && structs.iter().any(|known| known.1.is_none() && is_member(known)) {
        return;
    }
    let Some(bytes) = buffer.get(offset..layout.end()) else { return };
    structs.retain(|(earlier, _)| earlier.end() <= offset || layout.end() <= earlier.offset);
    structs.push((layout, is_copy.then(|| bytes.to_vec())));
}

/// Host code has asked a shape for an axis that it lacks.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_read_past_rank() {
    lock(&current().state::<Running>().0).values_mut().for_each(|notes| notes.has_read_past_rank = true);
}

/// Whether `SaveToBuffer` has room for a class. If not, the log says so.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_tiling_fits(class: HostText, bytes: usize, buffer: *const c_void, capacity: usize) -> bool {
    let room = if buffer.is_null() { 0 } else { capacity };
    if bytes > room {
        eprintln!("[ERROR] SaveToBuffer: {} needs {bytes} bytes, but the buffer holds {room}", class.get());
    }
    bytes <= room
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
