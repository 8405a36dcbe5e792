//! Contexts, and the device that each thread works on.

use std::collections::BTreeMap;
use std::sync::Mutex;

use asctwin_model::lock;
use asctwin_session::current;

use super::options::Options;
use super::status::{Reply, answer, answer_with};
use crate::call::{HANDLE_STEP, call};
use crate::threads::PerThread;
use crate::waiting::{FOR_EVER, wait_for_places};
use crate::{Handle, Status, new_handle};

/// So that a program which names any device of a server runs.
pub const DEVICES: u8 = 16;

/// Where a thread's calls go, and where a stream belongs.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub context: Handle,
    pub device: u8,
    /// False for a thread that has chosen none, and follows the device that any thread chose last.
    pub is_chosen: bool,
}

#[derive(Default)]
pub struct Contexts {
    /// Each with its device.
    created: BTreeMap<Handle, u8>,
    chosen: PerThread<Option<Place>>,
    latest_device: u8,
    /// For each device, how many calls of `aclrtSetDevice` have had no `aclrtResetDevice`.
    references: [u32; DEVICES as usize],
    pub(super) options: Options,
}

/// They are kept apart from the rest, so that asking about them waits for no launch.
pub fn with_contexts<R>(work: impl FnOnce(&mut Contexts) -> R) -> R {
    work(&mut lock(&current().state::<Mutex<Contexts>>()))
}

fn default_context(device: u8) -> Handle {
    HANDLE_STEP * (1 + Handle::from(device))
}

pub fn device_numbered(id: i32) -> Reply<u8> {
    let unknown = || Status::InvalidDevice.because(format!("there is no device {id}"));
    u8::try_from(id).ok().filter(|&device| device < DEVICES).ok_or_else(unknown)
}

impl Contexts {
    /// Of the calling thread.
    pub fn place(&mut self) -> Place {
        let device = self.latest_device;
        self.chosen.mine().unwrap_or(Place { context: default_context(device), device, is_chosen: false })
    }

    pub fn has_company(&self) -> bool {
        self.chosen.has_company()
    }

    pub(super) fn current(&mut self) -> Reply<Handle> {
        let context = self.place().context;
        self.device_of(context).map(|_| context)
    }

    fn device_of(&self, context: Handle) -> Reply<u8> {
        let by_default = || (0..DEVICES).find(|&device| default_context(device) == context);
        let unknown = || Status::ContextNull.because("the context was never created, or has been destroyed");
        self.created.get(&context).copied().or_else(by_default).ok_or_else(unknown)
    }

    fn choose(&mut self, context: Handle) -> Reply {
        self.latest_device = self.device_of(context)?;
        *self.chosen.mine() = Some(Place { context, device: self.latest_device, is_chosen: true });
        Ok(())
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSetDevice(id: i32) -> i32 {
    answer(|| {
        let device = device_numbered(id)?;
        with_contexts(|contexts| {
            contexts.references[usize::from(device)] += 1;
            contexts.choose(default_context(device))
        })
    })
}

/// The device is let go, after its work, only when no reference to it is left.
fn reset(id: i32, released: u32) -> Reply {
    let device = device_numbered(id)?;
    let left = with_contexts(|contexts| {
        let references = &mut contexts.references[usize::from(device)];
        *references = references.saturating_sub(released);
        *references
    });
    if left == 0 {
        wait_for_places(FOR_EVER, |_, place| place.device == device)?;
        call(|call| call.host.peers.retain(|&(from, _)| from != device));
    }
    Ok(())
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtResetDevice(id: i32) -> i32 {
    answer(|| reset(id, 1))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtResetDeviceForce(id: i32) -> i32 {
    answer(|| reset(id, u32::MAX))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetDevice(id: Option<&mut i32>) -> i32 {
    answer_with(id, || Ok(with_contexts(Contexts::place).device.into()))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtCreateContext(context: Option<&mut Handle>, id: i32) -> i32 {
    answer_with(context, || {
        let (device, context) = (device_numbered(id)?, new_handle());
        with_contexts(|contexts| {
            contexts.created.insert(context, device);
            contexts.choose(context).map(|()| context)
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtDestroyContext(context: Handle) -> i32 {
    answer(|| {
        with_contexts(|contexts| contexts.device_of(context))?;
        wait_for_places(FOR_EVER, |_, place| place.context == context)?;
        with_contexts(|contexts| contexts.created.remove(&context));
        // Its default stream.
        call(|call| call.host.streams.all.remove(&context));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtSetCurrentContext(context: Handle) -> i32 {
    answer(|| with_contexts(|contexts| contexts.choose(context)))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclrtGetCurrentContext(context: Option<&mut Handle>) -> i32 {
    answer_with(context, || with_contexts(Contexts::current))
}
