//! Kernel launches. One runs to its end at once; its stream remembers whether it failed.

use std::ffi::{CStr, c_char, c_void};
use std::slice;
use std::sync::Arc;

use asctwin_machine::{Device, Launch};
use asctwin_model::{Code, CoreKind, KernelType, Outcome, Site};
use asctwin_session::{current, host_site};

use crate::acl::{self, Failure, Status};

const MOST_BLOCKS: u32 = 65535;

#[repr(C)]
pub struct LaunchArgs {
    pub name: *const c_char,
    pub kernel_type: KernelType,
    pub auto_sync: bool,
    pub blocks: u32,
    pub stream: *mut c_void,
    pub vector_entry: Option<unsafe extern "C" fn(*const c_void)>,
    /// Null if the source was compiled in one pass.
    pub cube_entry: Option<unsafe extern "C" fn(*const c_void)>,
    /// What an entry is given a copy of.
    pub args: *const c_void,
    pub args_size: usize,
}

/// # Safety
/// `name` is a C string, `args` points at `args_size` bytes, and the entries can be called with a copy of those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_launch(launch: &LaunchArgs) {
    // SAFETY: the caller's promise.
    let (name, args) =
        unsafe { (CStr::from_ptr(launch.name), slice::from_raw_parts(launch.args.cast::<u8>(), launch.args_size)) };
    let (kernel, args) = (kernel_name(&name.to_string_lossy()), args.to_vec());
    let LaunchArgs { kernel_type, auto_sync, blocks, vector_entry, cube_entry, .. } = *launch;
    let body = Arc::new(move |kind| {
        if let Some(entry) = cube_entry.filter(|_| kind == CoreKind::Cube).or(vector_entry) {
            // SAFETY: the caller's promise.
            unsafe { entry(args.as_ptr().cast()) };
        }
    });
    let deterministic = acl::asctwin_deterministic_level() > 0;
    let submitted = acl::submit(launch.stream.addr(), kernel.clone(), move |device, site| {
        run(
            device,
            Launch { kernel: kernel.clone(), kernel_type, blocks, auto_sync, deterministic, site, body: body.clone() },
        )
    });
    if let Err(failure) = submitted {
        let message = || format!("the kernel was not launched: {}", failure.message);
        current().findings().error(Code::BadArgument, host_site(), message);
    }
}

/// The entry that the device's build writes for `-DHAVE_WORKSPACE` skips a mixed kernel that has none.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_enter_with_workspace(address: u64) {
    asctwin_machine::entry::on_core(|core| {
        if address == 0 && matches!(core.launch().kernel_type, KernelType::MixAic11 | KernelType::MixAic12) {
            core.error(Code::BadArgument, || "the workspace is null, so the device skips this mixed kernel".to_owned());
        }
    });
}

/// Without template arguments, which at the launch are spelt with the host's names.
fn kernel_name(spelling: &str) -> String {
    spelling.split('<').next().unwrap_or(spelling).trim_matches(['(', ')', ' ']).to_owned()
}

fn run(device: &mut Device, launch: Launch) -> Result<(), Failure> {
    let (kernel, kernel_type) = (launch.kernel.clone(), launch.kernel_type);
    check_blocks(device, launch.blocks, launch.site)?;
    let outcome =
        current().launch(device, launch).map_err(|refusal| Status::OutOfMemory.because(refusal.to_string()))?;
    match (outcome, kernel_type.cores_per_block(CoreKind::Cube)) {
        (Outcome::Finished, _) => Ok(()),
        (Outcome::Stopped, 0) => Err(Status::VectorCoreException.because(stopped(&kernel))),
        (Outcome::Stopped, _) => Err(Status::AiCoreException.because(stopped(&kernel))),
    }
}

fn stopped(kernel: &str) -> String {
    format!("kernel `{kernel}` was stopped; asctwin's report says why")
}

fn check_blocks(device: &mut Device, blocks: u32, site: Site) -> Result<(), Failure> {
    if (1..=MOST_BLOCKS).contains(&blocks) {
        return Ok(());
    }
    let message = format!("a kernel is launched on {blocks} blocks, but the number must be from 1 to {MOST_BLOCKS}");
    device.findings.error(Code::BadArgument, site, || message.clone());
    Err(Status::RuntimeInvalidParameter.because(message))
}
