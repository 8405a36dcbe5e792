//! Allocating and freeing. No page is committed until it is touched.

use asctwin_machine::{POISON, Padding};
use asctwin_model::{Access, Code, Evidence, MemoryView, Region};

use super::status::{Reply, answer, answer_with};
use super::streams::drain_device;
use crate::call::call;
use crate::order::Footprint;
use crate::races::Actor;
use crate::waiting::FOR_EVER;
use crate::{Failure, Status};

pub fn invalid(message: impl Into<String>) -> Failure {
    Status::InvalidParameter.because(message)
}

fn allocate(address: Option<&mut u64>, size: u64, padding: Padding) -> i32 {
    answer_with(address, || {
        if size == 0 {
            return Err(invalid("the size of an allocation must not be 0"));
        }
        call(|call| {
            // A device's fresh pages hold zeros, and programs come to rely on that. The checks report it either way.
            let filler = if call.session.settings().poison { POISON } else { 0 };
            let owner = call.place.device;
            call.host.owners.insert(owner);
            call.device.allocate_on(Some(owner), size, padding, filler, call.site).ok_or_else(|| {
                let (name, free) = (call.device.chip.name, call.device.free_bytes(owner));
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

fn free(name: &str, address: u64) -> Reply {
    if address == 0 {
        return Err(invalid("the pointer to free is null"));
    }
    call(|call| {
        let allocation = call.device.memory().allocation(address);
        if let Some(live) = allocation.filter(|known| known.span.start == address && known.freed_at.is_none()) {
            call.check_order(Actor::Freeing(name), Footprint::of([(Access::Write, Region::Span(live.span))]));
        }
        Ok(call.device.free(address, call.site)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtFree(address: u64) -> i32 {
    answer(|| free("aclrtFree", address))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtFreeWithDevSync(address: u64) -> i32 {
    answer(|| drain_device(FOR_EVER).and_then(|()| free("aclrtFreeWithDevSync", address)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtMallocHost(address: Option<&mut u64>, size: usize) -> i32 {
    answer_with(address, || {
        if size == 0 {
            return Err(invalid("the size of an allocation must not be 0"));
        }
        let block = call(|call| call.host.pinned.allocate(size, call.site));
        block.ok_or_else(|| Status::OutOfMemory.because(format!("the host has no room for {size} bytes")))
    })
}

fn free_host(name: &str, address: u64) -> Reply {
    if address == 0 {
        return Err(invalid("the pointer to free is null"));
    }
    call(|call| {
        if call.free_pinned(name, address) {
            return Ok(());
        }
        let message = format!("`{name}` is given memory that was freed already, or is not from `aclrtMallocHost`");
        call.device.findings.report(Code::BadArgument.given(Evidence::Refused), call.site, || message.clone());
        Err(invalid(message))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtFreeHost(address: u64) -> i32 {
    answer(|| free_host("aclrtFreeHost", address))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtFreeHostWithDevSync(address: u64) -> i32 {
    answer(|| drain_device(FOR_EVER).and_then(|()| free_host("aclrtFreeHostWithDevSync", address)))
}

/// Each chip has one kind of memory, and answers with it whichever is asked for.
#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetMemInfo(_kind: i32, free: Option<&mut u64>, total: Option<&mut u64>) -> i32 {
    answer_with(free, || {
        let total = total.ok_or_else(|| invalid("the pointer for the total is null"))?;
        call(|call| {
            *total = call.device.chip.gm_bytes;
            Ok(call.device.free_bytes(call.place.device))
        })
    })
}

/// The host's cache needs no care, as the manual says.
#[unsafe(no_mangle)]
pub extern "C" fn aclrtMemFlush(address: u64, size: u64) -> i32 {
    answer(|| if address == 0 || size == 0 { Err(invalid("the pointer is null, or the size is 0")) } else { Ok(()) })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtMemInvalidate(address: u64, size: u64) -> i32 {
    aclrtMemFlush(address, size)
}
