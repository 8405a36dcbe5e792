//! The second half of an `aclnn` call: what its first half planned is staged on the device and launched.
#![allow(non_snake_case)]

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::slice;
use std::sync::Mutex;

use asctwin_model::{Code, Evidence, Span, lock};
use asctwin_session::{current, host_site};
use asctwin_settings::job::{SHAPE_SLOT_WORDS, computed_shape};
use asctwin_settings::tiling::TilingData;

use super::objects::Object;
use super::staging::{Staging, peek};
use super::{KernelLauncher, tiling};
use asctwin_host::{Failure, Handle, Status, answer, bytes_of, is_captured, new_handle, read_config};

/// An input or an output.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CallArgument {
    /// Null if it is absent.
    pub object: *const c_void,
    pub is_list: bool,
    /// The kernel writes its shape.
    pub has_computed_shape: bool,
    pub has_initial_value: bool,
    /// The word that it is filled with before the launch.
    pub initial_value: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct CallPlan {
    pub arguments: *const CallArgument,
    pub argument_count: usize,
    pub tiling: *const u8,
    pub tiling_bytes: usize,
    pub workspace_bytes: u64,
    /// 0 if there is nothing to launch.
    pub blocks: u32,
    pub launch: KernelLauncher,
}

/// It copies the objects, because a program may destroy them between the two halves.
#[derive(Clone)]
struct Executor {
    arguments: Vec<(CallArgument, Vec<Object>)>,
    tiling: TilingData,
    workspace_bytes: u64,
    blocks: u32,
    launch: KernelLauncher,
    is_repeatable: bool,
}

// SAFETY: the pointers in it are handles of the program's, which no thread owns.
unsafe impl Send for Executor {}

static EXECUTORS: Mutex<BTreeMap<Handle, Executor>> = Mutex::new(BTreeMap::new());

/// Programs often print a status and go on, so a call that is refused is a finding too.
fn refuse(status: Status, code: Code, message: String) -> Failure {
    current().findings().error(code, host_site(), || message.clone());
    status.because(message)
}

fn unknown_executor() -> Failure {
    let message = "the executor is null, or has been used already; each call needs one from its GetWorkspaceSize";
    refuse(Status::NullArgument, Code::BadArgument, message.to_owned())
}

#[repr(u8)]
#[allow(dead_code, reason = "only C++ makes them")]
pub enum CallRefusal {
    NullArgument,
    BadArgument,
    Unsupported,
    Tiling,
    NoKernel,
}

/// # Safety
/// `message` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_refuse_call(refusal: CallRefusal, message: *const c_char) -> i32 {
    // SAFETY: the caller's promise.
    let message = unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned();
    // A test of an operator may well pass arguments that have to be refused.
    let warn = |status: Status| {
        current().findings().report(Code::BadArgument.given(Evidence::Refused), host_site(), || message.clone());
        status.because(&message)
    };
    answer(|| {
        Err(match refusal {
            CallRefusal::NullArgument => warn(Status::NullArgument),
            CallRefusal::BadArgument => warn(Status::InvalidArgument),
            CallRefusal::Tiling => warn(Status::TilingFailed),
            CallRefusal::Unsupported => refuse(Status::InvalidArgument, Code::Unsupported, message.clone()),
            CallRefusal::NoKernel => refuse(Status::NoKernel, Code::BadArgument, message.clone()),
        })
    })
}

/// # Safety
/// The plan's pointers hold as many items as it counts, and its objects are live.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_new_executor(plan: &CallPlan) -> usize {
    // SAFETY: the caller's promise.
    let (arguments, tiling) = unsafe {
        let tensors = |argument: &CallArgument| match argument.object.cast::<Object>().as_ref() {
            Some(list) if argument.is_list => list.members.iter().map(|&member| (*member).clone()).collect(),
            object => object.cloned().into_iter().collect(),
        };
        let arguments = slice::from_raw_parts(plan.arguments, plan.argument_count);
        let arguments = arguments.iter().map(|argument| (*argument, tensors(argument))).collect();
        (arguments, tiling::written(slice::from_raw_parts(plan.tiling, plan.tiling_bytes).to_vec()))
    };
    let (CallPlan { workspace_bytes, blocks, launch, .. }, handle) = (*plan, new_handle());
    lock(&EXECUTORS)
        .insert(handle, Executor { arguments, tiling, workspace_bytes, blocks, launch, is_repeatable: false });
    handle
}

#[unsafe(no_mangle)]
pub extern "C" fn aclSetAclOpExecutorRepeatable(executor: Handle) -> i32 {
    answer(|| lock(&EXECUTORS).get_mut(&executor).map(|known| known.is_repeatable = true).ok_or_else(unknown_executor))
}

#[unsafe(no_mangle)]
pub extern "C" fn aclDestroyAclOpExecutor(executor: Handle) -> i32 {
    answer(|| lock(&EXECUTORS).remove(&executor).map(drop).ok_or_else(unknown_executor))
}

/// # Safety
/// The path is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn aclnnInit(config_path: *const c_char) -> i32 {
    // SAFETY: the caller gives null or a C string.
    answer(|| unsafe { read_config("aclnnInit", config_path) })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclnnFinalize() -> i32 {
    0
}

/// # Safety
/// An output whose shape the kernel computes has not been destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_execute(
    workspace: *mut c_void,
    bytes: u64,
    handle: usize,
    stream: *mut c_void,
) -> i32 {
    answer(|| {
        let executor = lock(&EXECUTORS).remove(&handle).ok_or_else(unknown_executor)?;
        if executor.is_repeatable {
            lock(&EXECUTORS).insert(handle, executor.clone());
        }
        let (given, needed) = (if workspace.is_null() { 0 } else { bytes }, executor.workspace_bytes);
        if given < needed {
            let message = format!("the call is given a workspace of {given} bytes, but needs {needed}");
            return Err(refuse(Status::InvalidArgument, Code::BadArgument, message));
        }
        if is_captured(stream.addr())? {
            let message = "the twin cannot capture an aclnn call into a model".to_owned();
            return Err(refuse(Status::NotSupported, Code::Unsupported, message));
        }
        if executor.blocks > 0 {
            // SAFETY: the caller's promise.
            unsafe { executor.run(if needed > 0 { workspace as u64 } else { 0 }, stream) };
        }
        Ok(())
    })
}

fn fill(tensor: &Object, word: u64) {
    let span = Span::at(tensor.address(), bytes_of(tensor.dtype, tensor.shape.iter().product::<usize>() as u64));
    let repeat =
        |bytes: &mut [u8]| bytes.iter_mut().zip(word.to_le_bytes().iter().cycle()).for_each(|(to, from)| *to = *from);
    _ = current().with_device(|device, site| device.write(span, site, repeat));
}

impl Executor {
    /// # Safety
    /// As for `asctwin_execute`.
    unsafe fn run(&self, workspace: u64, stream: *mut c_void) {
        let mut staging = Staging::default();
        let mut words = Vec::new();
        for (argument, tensors) in &self.arguments {
            tensors
                .iter()
                .filter(|_| argument.has_initial_value)
                .for_each(|tensor| fill(tensor, argument.initial_value));
            words.push(match &tensors[..] {
                [] if argument.object.is_null() => 0,
                [Object { on_host: Some(values), .. }] => staging.upload(values),
                [tensor] if !argument.is_list => tensor.address(),
                list => staging.list(list.iter().map(|tensor| (tensor.address(), &tensor.shape[..]))),
            });
        }
        let computed: Vec<_> = self.arguments.iter().filter(|(argument, _)| argument.has_computed_shape).collect();
        let zeros = vec![0; computed.len() * SHAPE_SLOT_WORDS * size_of::<u64>()];
        let slots = (!zeros.is_empty()).then(|| Span::at(staging.upload(&zeros), zeros.len() as u64));
        words.extend(slots.map(|slots| slots.start));
        words.extend([workspace, staging.tiling(&self.tiling)]);
        // SAFETY: the launcher was generated for these arguments.
        unsafe { (self.launch)(words.as_ptr(), self.blocks, stream) };

        let slots = slots.map(peek).unwrap_or_default();
        for (slot, (argument, _)) in computed.into_iter().enumerate() {
            // SAFETY: the caller's promise.
            let output = unsafe { argument.object.cast_mut().cast::<Object>().as_mut() };
            if let Some((output, shape)) = output.zip(computed_shape(&slots, slot)) {
                output.shape = shape;
            }
        }
    }
}
