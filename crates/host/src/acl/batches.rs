//! Many copies in one call, all to the device or all from it.

use std::slice;

use super::copies::{Form, Transfer};
use super::status::{Reply, answer};
use crate::call::call;
use crate::{Handle, Status};

/// `aclrtMemLocation`.
#[repr(C)]
pub struct MemoryLocation {
    id: u32,
    kind: i32,
}

/// `aclrtMemcpyBatchAttr`.
#[repr(C)]
pub struct BatchAttribute {
    to: MemoryLocation,
    from: MemoryLocation,
    reserved: [u8; 16],
}

struct Batch {
    destinations: *const u64,
    rooms: *const u64,
    sources: *const u64,
    sizes: *const u64,
    count: usize,
    attributes: *const BatchAttribute,
    /// The first copy that each attribute is for.
    firsts: *const usize,
    attribute_count: usize,
}

fn refuse(message: &str) -> crate::Failure {
    call(|call| call.refuse(Status::InvalidParameter, message.to_owned()))
}

impl Batch {
    /// `failed` gets the index of the copy that is refused, or the largest number if no single one is.
    unsafe fn start(self, name: &'static str, failed: Option<&mut usize>, stream: Option<Handle>) -> Reply {
        const ON_DEVICE: i32 = 1;
        let failed = failed.ok_or_else(|| refuse("the pointer for the index of a failure is null"))?;
        *failed = usize::MAX;
        let columns = [self.destinations, self.rooms, self.sources, self.sizes];
        if columns.iter().any(|column| column.is_null()) || self.attributes.is_null() || self.firsts.is_null() {
            return Err(refuse("an array of the batch is null"));
        }
        // SAFETY: the caller gives arrays of these lengths.
        let ([to, rooms, from, sizes], attributes, firsts) = unsafe {
            (
                columns.map(|column| slice::from_raw_parts(column, self.count)),
                slice::from_raw_parts(self.attributes, self.attribute_count),
                slice::from_raw_parts(self.firsts, self.attribute_count),
            )
        };
        if firsts.first() != Some(&0) || !firsts.iter().chain([&self.count]).is_sorted_by(|a, b| a < b) {
            return Err(refuse("`attrsIndexes` must start at 0, rise, and stay below `numBatches`"));
        }
        let stated = |index: usize| {
            let attribute = &attributes[firsts.partition_point(|&first| first <= index) - 1];
            (attribute.to.kind == ON_DEVICE, attribute.from.kind == ON_DEVICE)
        };
        let (is_upload, _) = stated(0);
        let stray = call(|call| {
            let real = |index: usize| (call.on_device(to[index]), call.on_device(from[index]));
            (0..self.count).find(|&index| [stated(index), real(index)] != [(is_upload, !is_upload); 2])
        });
        if let Some(index) = stray {
            *failed = index;
            let rule = "a batch goes wholly to the device or wholly from it, as its attributes say";
            return Err(refuse(&format!("{rule}, but copy {index} does not")));
        }
        (0..self.count).try_for_each(|at| {
            Transfer::of_bytes(name, to[at], rooms[at], from[at], sizes[at]).start(Form::Batched, stream)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclrtMemcpyBatch(
    destinations: *const u64,
    rooms: *const u64,
    sources: *const u64,
    sizes: *const u64,
    count: usize,
    attributes: *const BatchAttribute,
    firsts: *const usize,
    attribute_count: usize,
    failed: Option<&mut usize>,
) -> i32 {
    let batch = Batch { destinations, rooms, sources, sizes, count, attributes, firsts, attribute_count };
    // SAFETY: the caller's promise.
    answer(|| unsafe { batch.start("aclrtMemcpyBatch", failed, None) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclrtMemcpyBatchAsync(
    destinations: *const u64,
    rooms: *const u64,
    sources: *const u64,
    sizes: *const u64,
    count: usize,
    attributes: *const BatchAttribute,
    firsts: *const usize,
    attribute_count: usize,
    failed: Option<&mut usize>,
    stream: Handle,
) -> i32 {
    let batch = Batch { destinations, rooms, sources, sizes, count, attributes, firsts, attribute_count };
    // SAFETY: the caller's promise.
    answer(|| unsafe { batch.start("aclrtMemcpyBatchAsync", failed, Some(stream)) })
}
