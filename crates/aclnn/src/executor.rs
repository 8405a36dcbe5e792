//! The second half of an `aclnn` call: what its first half planned is staged on the device and launched.
#![allow(non_snake_case)]

use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::sync::Mutex;

use asctwin_host::{Failure, Handle, Status, answer, bytes_of, new_handle, read_config, runs_at_once, wait_for_stream};
use asctwin_model::{Code, Span, lock};
use asctwin_opdef::question::TilingOutcome;
use asctwin_session::{current, host_site};
use asctwin_settings::job::{SHAPE_SLOT_WORDS, computed_shape};

use crate::KernelLauncher;
use crate::objects::Object;
use crate::staging::{NoRoom, Staging, peek};

/// For `SetScheduleMode`.
const BATCH_MODE: u32 = 1;

/// An input or an output. It copies the objects, because a program may destroy them between the two halves.
#[derive(Clone)]
pub struct Argument {
    /// There are none if it is absent.
    pub tensors: Vec<Object>,
    pub is_list: bool,
    /// The program's own object, if the kernel writes its shape.
    pub computed_shape_for: Option<*mut Object>,
    /// The word that it is filled with before the launch.
    pub initial_value: Option<u64>,
}

#[derive(Clone)]
pub struct Executor {
    arguments: Vec<Argument>,
    tiling: TilingOutcome,
    /// `None` if there is nothing to launch.
    launch: Option<KernelLauncher>,
    is_repeatable: bool,
}

// SAFETY: the pointers in it are handles of the program's, which no thread owns.
unsafe impl Send for Executor {}

#[derive(Default)]
struct Executors(Mutex<BTreeMap<Handle, Executor>>);

fn with_executors<R>(work: impl FnOnce(&mut BTreeMap<Handle, Executor>) -> R) -> R {
    work(&mut lock(&current().state::<Executors>().0))
}

/// Programs often print a status and go on, so a call that is refused is a finding too.
fn refuse(status: Status, code: Code, message: String) -> Failure {
    current().findings().error(code, host_site(), || message.clone());
    status.because(message)
}

fn unknown_executor() -> Failure {
    let message = "the executor is null, or has been used already; each call needs one from its GetWorkspaceSize";
    refuse(Status::NullArgument, Code::BadArgument, message.to_owned())
}

#[unsafe(no_mangle)]
pub extern "C" fn aclSetAclOpExecutorRepeatable(executor: Handle) -> i32 {
    answer(|| {
        with_executors(|all| all.get_mut(&executor).map(|known| known.is_repeatable = true))
            .ok_or_else(unknown_executor)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn aclDestroyAclOpExecutor(executor: Handle) -> i32 {
    answer(|| with_executors(|all| all.remove(&executor)).map(drop).ok_or_else(unknown_executor))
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
        let executor = with_executors(|all| all.remove(&handle)).ok_or_else(unknown_executor)?;
        if executor.is_repeatable {
            with_executors(|all| all.insert(handle, executor.clone()));
        }
        let (given, needed) = (if workspace.is_null() { 0 } else { bytes }, executor.workspace_bytes());
        if given < needed {
            let message = format!("the call is given a workspace of {given} bytes, but needs {needed}");
            return Err(refuse(Status::InvalidArgument, Code::BadArgument, message));
        }
        if !runs_at_once(stream.addr())? {
            let message = "the twin cannot put an aclnn call on a stream that is being captured, or is held".to_owned();
            return Err(refuse(Status::NotSupported, Code::Unsupported, message));
        }
        if let Some(launch) = executor.launch {
            // SAFETY: the caller's promise.
            let ran = unsafe { executor.run(launch, if needed > 0 { workspace as u64 } else { 0 }, stream) };
            ran.map_err(|cause| Status::OutOfMemory.because(current().refuse(cause).to_string()))?;
            // The call returns with the shapes that the kernel has written.
            if executor.arguments.iter().any(|argument| argument.computed_shape_for.is_some()) {
                wait_for_stream(stream.addr())?;
            }
        }
        Ok(())
    })
}

fn fill(tensor: &Object, word: u64) {
    let span = Span::at(tensor.address(), bytes_of(tensor.dtype, tensor.elements() as u64));
    let repeat =
        |bytes: &mut [u8]| bytes.iter_mut().zip(word.to_le_bytes().iter().cycle()).for_each(|(to, from)| *to = *from);
    _ = current().with_device(|device, site| device.write(span, site, repeat));
}

impl Executor {
    pub fn new(arguments: Vec<Argument>, tiling: TilingOutcome, launch: Option<KernelLauncher>) -> Self {
        Self { arguments, tiling, launch, is_repeatable: false }
    }

    pub fn workspace_bytes(&self) -> u64 {
        self.tiling.workspace_bytes
    }

    pub fn into_handle(self) -> Handle {
        let handle = new_handle();
        with_executors(|all| all.insert(handle, self));
        handle
    }

    /// # Safety
    /// As for `asctwin_execute`.
    unsafe fn run(&self, launch: KernelLauncher, workspace: u64, stream: *mut c_void) -> Result<(), NoRoom> {
        let mut staging = Staging::default();
        let mut words = Vec::new();
        for Argument { tensors, is_list, initial_value, .. } in &self.arguments {
            if let Some(word) = *initial_value {
                tensors.iter().for_each(|tensor| fill(tensor, word));
            }
            words.push(match &tensors[..] {
                [] if !is_list => 0,
                [Object { on_host: Some(values), .. }] => staging.upload(values)?,
                [tensor] if !is_list => tensor.address(),
                list => staging.list(list.iter().map(|tensor| (tensor.address(), &tensor.shape[..])))?,
            });
        }
        let computed: Vec<_> = self.arguments.iter().filter_map(|argument| argument.computed_shape_for).collect();
        let zeros = vec![0; computed.len() * SHAPE_SLOT_WORDS * size_of::<u64>()];
        let slots = if zeros.is_empty() { None } else { Some(Span::at(staging.upload(&zeros)?, zeros.len() as u64)) };
        words.extend(slots.map(|slots| slots.start));
        words.extend([workspace, staging.tiling(&self.tiling.data)?]);
        // SAFETY: the launcher was generated for these arguments.
        unsafe { launch(words.as_ptr(), self.tiling.blocks, self.tiling.schedule_mode == BATCH_MODE, stream) };

        let slots = slots.map(peek).unwrap_or_default();
        for (slot, output) in computed.into_iter().enumerate() {
            // SAFETY: the caller's promise.
            let output = unsafe { output.as_mut() };
            if let Some((output, shape)) = output.zip(computed_shape(&slots, slot)) {
                output.shape = shape;
            }
        }
        Ok(())
    }
}
