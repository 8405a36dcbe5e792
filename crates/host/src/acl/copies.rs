//! Copying. Which side an address is on is told from the address, as the device's runtime does.

use std::{ptr, slice};

use asctwin_machine::MemoryError;
use asctwin_model::{Access, Code, Dim, Region, Span};

use super::memory::invalid;
use super::queued::submit_transfer;
use super::status::{Reply, answer};
use crate::call::{Call, call};
use crate::races::Actor;
use crate::{Failure, Handle, Status};

/// `aclrtMemcpyKind`, whose lowest bit says that the copy goes to the device, and the next that it comes from there.
const KINDS: [&str; 5] = ["HOST_TO_HOST", "HOST_TO_DEVICE", "DEVICE_TO_HOST", "DEVICE_TO_DEVICE", "DEFAULT"];
const HOST_TO_HOST: usize = 0;
const DEVICE_TO_DEVICE: usize = 3;
const BY_ADDRESSES: usize = 4;

/// The sort of call, with the kind of copy that it states.
#[derive(Clone, Copy)]
pub enum Form {
    Bytes(i32),
    Rows(i32),
    /// Its direction has been checked.
    Batched,
}

impl From<MemoryError> for Failure {
    fn from(_: MemoryError) -> Self {
        Status::RuntimeInvalidParameter
            .because("the address or size is outside device memory; asctwin's report says more")
    }
}

impl Call<'_> {
    pub(super) fn on_device(&self, address: u64) -> bool {
        self.device.address_range().contains(Span::at(address, 1))
    }

    /// Whether the device's runtime has allocated it, on either side.
    pub(super) fn is_known(&self, address: u64) -> bool {
        self.on_device(address) || self.host.pinned.block(address).is_some()
    }

    /// Host memory has known bounds only if it came from `aclrtMallocHost`.
    pub(super) fn check_host_side(&mut self, span: Span, write: bool) -> Reply {
        let (verb, code) = if write { ("writes", Code::WriteOutOfBounds) } else { ("reads", Code::ReadOutOfBounds) };
        if span.start == 0 {
            let message = format!("the host {verb} {} bytes at a null pointer", span.len());
            return Err(self.refuse(Status::InvalidParameter, message));
        }
        let block = self.host.pinned.block(span.start).map(|block| block.span);
        let Some(block) = block.filter(|block| block.end < span.end) else { return Ok(()) };
        let (length, offset, size) = (span.len(), span.start - block.start, block.len());
        let message = format!("the host {verb} {length} bytes at offset {offset} of a host allocation of {size}");
        self.device.findings.error(code, self.site, || message.clone());
        Err(invalid(message))
    }

    /// The manual's examples differ in which of the two must be given access to the other.
    pub(super) fn can_copy_between(&self, one: u8, other: u8) -> bool {
        !self.device.chip.copies_need_peer_access || self.reaches(one, other) || self.reaches(other, one)
    }

    fn copy(&mut self, to: u64, from: Span) -> Reply {
        let (destination, length) = (Span::at(to, from.len()), from.len() as usize);
        let sides = (self.on_device(to), self.on_device(from.start));
        if !sides.0 {
            self.check_host_side(destination, true)?;
        }
        if !sides.1 {
            self.check_host_side(from, false)?;
        }
        let (device, site) = (&mut *self.device, self.site);
        // SAFETY: the program vouches for its own memory, as it does to `memcpy`.
        unsafe {
            match sides {
                (true, true) => device.copy(to, from, site)?,
                (true, false) => device.write(destination, site, |bytes| {
                    bytes.copy_from_slice(slice::from_raw_parts(from.start as *const u8, length));
                })?,
                (false, true) => device.read(from, site, |bytes| ptr::copy(bytes.as_ptr(), to as *mut u8, length))?,
                (false, false) => ptr::copy(from.start as *const u8, to as *mut u8, length),
            }
        }
        Ok(())
    }
}

/// Rows of `width` bytes.
#[derive(Clone, Copy)]
pub struct Transfer {
    /// Of the call.
    name: &'static str,
    to: u64,
    to_pitch: u64,
    from: u64,
    from_pitch: u64,
    width: u64,
    rows: u64,
}

impl Transfer {
    pub fn of_bytes(name: &'static str, to: u64, room: u64, from: u64, count: u64) -> Self {
        Self { name, to, to_pitch: room, from, from_pitch: count, width: count, rows: 1 }
    }

    /// With no stream, it happens at once.
    pub fn start(self, form: Form, stream: Option<Handle>) -> Reply {
        let check = |call: &mut Call| {
            self.check_kind(call, form, stream.is_some())?;
            self.check_room_and_devices(call)
        };
        match stream {
            None => call(|call| check(call).and_then(|()| self.apply(call, Actor::Blocking(self.name)))),
            Some(stream) => {
                let sides = self.sides().map(|(_, region)| region.bounds());
                submit_transfer(self.name, stream, &sides, |call| {
                    check(call).map(|()| move |call: &mut Call, actor: Actor| self.apply(call, actor))
                })
            }
        }
    }

    fn sides(self) -> [(Access, Region); 2] {
        let rows = |start, pitch: u64| Region::strided(start, self.width, &[Dim::new(self.rows, pitch)]);
        [(Access::Write, rows(self.to, self.to_pitch)), (Access::Read, rows(self.from, self.from_pitch))]
    }

    /// The runtime mends a wrong kind where it knows both addresses, and `aclrtMemcpy` never looks at it.
    fn check_kind(self, call: &mut Call, form: Form, is_async: bool) -> Reply {
        let (Form::Bytes(kind) | Form::Rows(kind)) = form else { return Ok(()) };
        if self.width == 0 || self.rows == 0 || self.to == 0 || self.from == 0 {
            return Ok(());
        }
        let Some(stated) = usize::try_from(kind).ok().filter(|&stated| stated < KINDS.len()) else {
            return Err(call.refuse(Status::InvalidParameter, format!("there is no kind of copy {kind}")));
        };
        let real = usize::from(call.on_device(self.to)) | usize::from(call.on_device(self.from)) << 1;
        let name = |kind: usize| format!("ACL_MEMCPY_{}", KINDS[kind]);
        let has_rows = matches!(form, Form::Rows(_));
        let is_lacking = |kind| has_rows && (kind == HOST_TO_HOST || (kind == DEVICE_TO_DEVICE && !is_async));
        let lacking = [stated, real].into_iter().find(|&kind| is_lacking(kind));
        // An address that the runtime does not know may be on either side, for all that it can tell.
        let known = usize::from(call.is_known(self.to)) | usize::from(call.is_known(self.from)) << 1;
        let is_contradicted =
            (has_rows || is_async) && stated != BY_ADDRESSES && known != 3 && (stated ^ real) & known != 0;
        let message = match lacking {
            Some(kind) => format!("this call cannot copy rows as {}", name(kind)),
            None if is_contradicted => format!("`kind` is {}, but the addresses make it {}", name(stated), name(real)),
            None => return Ok(()),
        };
        Err(call.refuse(Status::RuntimeInvalidParameter, message))
    }

    fn check_room_and_devices(self, call: &mut Call) -> Reply {
        let (width, room) = (self.width, self.to_pitch.min(self.from_pitch));
        if width > room {
            let message = format!("{width} bytes are to be copied where there is room for {room}");
            return Err(call.refuse(Status::InvalidParameter, message));
        }
        match call.device.owner_of(self.from).zip(call.device.owner_of(self.to)) {
            Some((from, to)) if !call.can_copy_between(from, to) => {
                let message =
                    format!("a copy from device {from} to device {to} needs `aclrtDeviceEnablePeerAccess` first");
                Err(call.refuse(Status::RuntimeInvalidParameter, message))
            }
            _ => Ok(()),
        }
    }

    fn apply(self, call: &mut Call, actor: Actor) -> Reply {
        let Self { to, to_pitch, from, from_pitch, width, rows, .. } = self;
        if width == 0 || rows == 0 {
            return Ok(());
        }
        let start = |first: u64, pitch: u64, row: u64| first.saturating_add(row.saturating_mul(pitch));
        call.transfer(actor, &self.sides(), |call| {
            (0..rows)
                .try_for_each(|row| call.copy(start(to, to_pitch, row), Span::at(start(from, from_pitch, row), width)))
        })
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtMemcpy(to: u64, room: u64, from: u64, count: u64, kind: i32) -> i32 {
    answer(|| Transfer::of_bytes("aclrtMemcpy", to, room, from, count).start(Form::Bytes(kind), None))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtMemcpyAsync(to: u64, room: u64, from: u64, count: u64, kind: i32, stream: Handle) -> i32 {
    answer(|| Transfer::of_bytes("aclrtMemcpyAsync", to, room, from, count).start(Form::Bytes(kind), Some(stream)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtMemcpy2d(
    to: u64,
    to_pitch: u64,
    from: u64,
    from_pitch: u64,
    width: u64,
    rows: u64,
    kind: i32,
) -> i32 {
    let transfer = Transfer { name: "aclrtMemcpy2d", to, to_pitch, from, from_pitch, width, rows };
    answer(|| transfer.start(Form::Rows(kind), None))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtMemcpy2dAsync(
    to: u64,
    to_pitch: u64,
    from: u64,
    from_pitch: u64,
    width: u64,
    rows: u64,
    kind: i32,
    stream: Handle,
) -> i32 {
    let transfer = Transfer { name: "aclrtMemcpy2dAsync", to, to_pitch, from, from_pitch, width, rows };
    answer(|| transfer.start(Form::Rows(kind), Some(stream)))
}
