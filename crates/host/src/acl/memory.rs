//! Allocating and freeing. No page is committed until it is touched.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr;
use std::sync::Mutex;

use asctwin_machine::{POISON, Padding};
use asctwin_model::{Code, Evidence, Span, lock};
use asctwin_session::{current, host_site};

use super::status::{answer, answer_with};
use super::{Failure, Status};

const HOST_ALIGNMENT: usize = 64;

/// The sizes of the live blocks from `aclrtMallocHost`, by address.
static HOST_BLOCKS: Mutex<BTreeMap<u64, u64>> = Mutex::new(BTreeMap::new());

pub fn invalid(message: impl Into<String>) -> Failure {
    Status::InvalidParameter.because(message)
}

/// The block from `aclrtMallocHost` that holds `address`.
pub fn host_block(address: u64) -> Option<Span> {
    let block = lock(&HOST_BLOCKS).range(..=address).next_back().map(|(&start, &size)| Span::at(start, size));
    block.filter(|block| address < block.end)
}

fn allocate(address: Option<&mut u64>, size: u64, padding: Padding) -> i32 {
    answer_with(address, || {
        if size == 0 {
            return Err(invalid("the size of an allocation must not be 0"));
        }
        // A device's fresh pages hold zeros, and programs come to rely on that. The checks report it either way.
        let filler = if current().settings().poison { POISON } else { 0 };
        current().with_device(|device, site| {
            device.allocate_with(size, padding, filler, site).ok_or_else(|| {
                let (name, free) = (device.chip.name, device.free_bytes());
                Status::OutOfMemory.because(format!("there is no room for {size} bytes: {name} has {free} free"))
            })
        })
    })
}

/// The policy picks the size of pages, which changes no result.
#[unsafe(no_mangle)]
pub extern "C" fn aclrtMalloc(address: Option<&mut u64>, size: u64, _policy: i32) -> i32 {
    allocate(address, size, Padding::Block)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtMallocAlign32(address: Option<&mut u64>, size: u64, _policy: i32) -> i32 {
    allocate(address, size, Padding::None)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtMallocCached(address: Option<&mut u64>, size: u64, policy: i32) -> i32 {
    aclrtMalloc(address, size, policy)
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

#[unsafe(no_mangle)]
pub extern "C" fn aclrtFree(address: u64) -> i32 {
    answer(|| match address {
        0 => Err(invalid("the pointer to free is null")),
        _ => Ok(current().with_device(|device, site| device.free(address, site))?),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtMallocHost(address: Option<&mut *mut c_void>, size: usize) -> i32 {
    answer_with(address, || {
        if size == 0 {
            return Err(invalid("the size of an allocation must not be 0"));
        }
        let mut block = ptr::null_mut();
        // SAFETY: the alignment is a power of two, and `block` can be written.
        if unsafe { libc::posix_memalign(&raw mut block, HOST_ALIGNMENT, size) } != 0 {
            return Err(Status::OutOfMemory.because(format!("the host has no room for {size} bytes")));
        }
        // The device's runtime hands out fresh pages, and programs come to rely on their zeros.
        // SAFETY: the block has just been allocated with this size.
        unsafe { clear(block.cast(), size) };
        lock(&HOST_BLOCKS).insert(block as u64, size as u64);
        Ok(block)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclrtFreeHost(block: *mut c_void) -> i32 {
    answer(|| {
        if block.is_null() {
            return Err(invalid("the pointer to free is null"));
        }
        if lock(&HOST_BLOCKS).remove(&(block as u64)).is_none() {
            let message = "`aclrtFreeHost` is given memory that was freed already, or is not from `aclrtMallocHost`";
            current().findings().report(Code::BadArgument.given(Evidence::Refused), host_site(), || message.to_owned());
            return Err(invalid(message));
        }
        // SAFETY: the block came from `posix_memalign`, and was live until now.
        unsafe { libc::free(block) };
        Ok(())
    })
}

/// Each chip has one kind of memory, and answers with it whichever is asked for.
#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetMemInfo(_kind: i32, free: Option<&mut u64>, total: Option<&mut u64>) -> i32 {
    answer_with(free, || {
        *total.ok_or_else(|| invalid("the pointer for the total is null"))? = current().chip().gm_bytes;
        Ok(current().with_device(|device, _| device.free_bytes()))
    })
}
