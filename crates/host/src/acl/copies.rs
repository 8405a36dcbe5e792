//! Filling and copying. Which side an address is on is told from the address, as the device's runtime does.

use std::{ptr, slice};

use asctwin_machine::{Device, MemoryError};
use asctwin_model::{Code, Site, Span};
use asctwin_session::current;

use super::memory::{host_block, invalid};
use super::status::{Reply, answer};
use super::{Failure, Handle, Status, submit};

/// `aclrtMemcpyKind`, whose lowest bit says that the copy goes to the device, and the next that it comes from there.
const KINDS: [&str; 5] = ["HOST_TO_HOST", "HOST_TO_DEVICE", "DEVICE_TO_HOST", "DEVICE_TO_DEVICE", "DEFAULT"];
const HOST_TO_HOST: usize = 0;
const DEVICE_TO_DEVICE: usize = 3;
const BY_ADDRESSES: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Call {
    Plain,
    Async,
    Rows,
    RowsAsync,
}

impl From<MemoryError> for Failure {
    fn from(_: MemoryError) -> Self {
        Status::RuntimeInvalidParameter
            .because("the address or size is outside device memory; asctwin's report says more")
    }
}

/// Programs seldom look at what a copy returns, so one that is refused is a finding too.
fn refuse(device: &mut Device, site: Site, message: String) -> Failure {
    device.findings.error(Code::BadArgument, site, || message.clone());
    invalid(message)
}

fn on_device(device: &Device, address: u64) -> bool {
    device.address_range().contains(Span::at(address, 1))
}

/// Host memory has known bounds only if it came from `aclrtMallocHost`.
fn check_host_side(device: &mut Device, site: Site, span: Span, write: bool) -> Reply {
    let (verb, code) = if write { ("writes", Code::WriteOutOfBounds) } else { ("reads", Code::ReadOutOfBounds) };
    if span.start == 0 {
        return Err(refuse(device, site, format!("the host {verb} {} bytes at a null pointer", span.len())));
    }
    let Some(block) = host_block(span.start).filter(|block| block.end < span.end) else { return Ok(()) };
    let (length, offset, size) = (span.len(), span.start - block.start, block.len());
    let message = format!("the host {verb} {length} bytes at offset {offset} of a host allocation of {size}");
    device.findings.error(code, site, || message.clone());
    Err(invalid(message))
}

/// Rows of `width` bytes. A plain copy is one row.
#[derive(Clone, Copy)]
struct Transfer {
    to: u64,
    to_pitch: u64,
    from: u64,
    from_pitch: u64,
    width: u64,
    rows: u64,
}

impl Transfer {
    fn start(self, call: Call, kind: i32, stream: Option<Handle>) -> i32 {
        answer(|| {
            current().with_device(|device, site| {
                self.check_kind(device, site, call, kind)?;
                if stream.is_none() { self.run(device, site) } else { Ok(()) }
            })?;
            stream.map_or(Ok(()), |stream| {
                submit(stream, "memcpy".to_owned(), move |device, site| self.run(device, site))
            })
        })
    }

    /// The runtime mends a wrong kind where it knows both addresses, and `aclrtMemcpy` never looks at it.
    fn check_kind(self, device: &mut Device, site: Site, call: Call, kind: i32) -> Reply {
        if self.width == 0 || self.rows == 0 || self.to == 0 || self.from == 0 {
            return Ok(());
        }
        let Some(stated) = usize::try_from(kind).ok().filter(|&stated| stated < KINDS.len()) else {
            return Err(refuse(device, site, format!("there is no kind of copy {kind}")));
        };
        let real = usize::from(on_device(device, self.to)) | usize::from(on_device(device, self.from)) << 1;
        let name = |kind: usize| format!("ACL_MEMCPY_{}", KINDS[kind]);
        let is_lacking = |kind| match call {
            Call::Rows => kind == HOST_TO_HOST || kind == DEVICE_TO_DEVICE,
            Call::RowsAsync => kind == HOST_TO_HOST,
            Call::Plain | Call::Async => false,
        };
        let lacking = [stated, real].into_iter().find(|&kind| is_lacking(kind));
        // An address that the runtime does not know may be on either side, for all that it can tell.
        let known_sides = [(self.to, 1), (self.from, 2)].into_iter();
        let known: usize =
            known_sides.filter(|&(at, _)| on_device(device, at) || host_block(at).is_some()).map(|side| side.1).sum();
        let is_contradicted =
            call != Call::Plain && stated != BY_ADDRESSES && known != 3 && (stated ^ real) & known != 0;
        let message = match lacking {
            Some(kind) => format!("this call cannot copy rows as {}", name(kind)),
            None if is_contradicted => format!("`kind` is {}, but the addresses make it {}", name(stated), name(real)),
            None => return Ok(()),
        };
        Err(Failure { status: Status::RuntimeInvalidParameter, ..refuse(device, site, message) })
    }

    fn run(self, device: &mut Device, site: Site) -> Reply {
        let Self { to, to_pitch, from, from_pitch, width, rows } = self;
        let room = to_pitch.min(from_pitch);
        if width > room {
            return Err(refuse(device, site, format!("{width} bytes are to be copied where there is room for {room}")));
        }
        let start = |first: u64, pitch: u64, row: u64| first.saturating_add(row.saturating_mul(pitch));
        (0..rows).take_while(|_| width > 0).try_for_each(|row| {
            copy(device, site, start(to, to_pitch, row), Span::at(start(from, from_pitch, row), width))
        })
    }
}

fn copy(device: &mut Device, site: Site, to: u64, from: Span) -> Reply {
    let (destination, length) = (Span::at(to, from.len()), from.len() as usize);
    let sides = (on_device(device, to), on_device(device, from.start));
    if !sides.0 {
        check_host_side(device, site, destination, true)?;
    }
    if !sides.1 {
        check_host_side(device, site, from, false)?;
    }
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

fn fill(device: &mut Device, site: Site, span: Span, room: u64, value: u8) -> Reply {
    if span.len() > room {
        return Err(refuse(device, site, format!("{} bytes are to be set where there is room for {room}", span.len())));
    }
    if span.is_empty() {
        return Ok(());
    }
    if on_device(device, span.start) {
        return Ok(device.write(span, site, |bytes| bytes.fill(value))?);
    }
    check_host_side(device, site, span, true)?;
    // SAFETY: the program vouches for its own memory, as it does to `memset`.
    unsafe { ptr::write_bytes(span.start as *mut u8, value, span.len() as usize) };
    Ok(())
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtMemcpy(to: u64, room: u64, from: u64, count: u64, kind: i32) -> i32 {
    Transfer { to, to_pitch: room, from, from_pitch: count, width: count, rows: 1 }.start(Call::Plain, kind, None)
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtMemcpyAsync(to: u64, room: u64, from: u64, count: u64, kind: i32, stream: Handle) -> i32 {
    Transfer { to, to_pitch: room, from, from_pitch: count, width: count, rows: 1 }.start(
        Call::Async,
        kind,
        Some(stream),
    )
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
    Transfer { to, to_pitch, from, from_pitch, width, rows }.start(Call::Rows, kind, None)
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
    Transfer { to, to_pitch, from, from_pitch, width, rows }.start(Call::RowsAsync, kind, Some(stream))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtMemset(address: u64, room: u64, value: i32, count: u64) -> i32 {
    answer(|| current().with_device(|device, site| fill(device, site, Span::at(address, count), room, value as u8)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtMemsetAsync(address: u64, room: u64, value: i32, count: u64, stream: Handle) -> i32 {
    let span = Span::at(address, count);
    answer(|| submit(stream, "memset".to_owned(), move |device, site| fill(device, site, span, room, value as u8)))
}
