//! Kernel launches.

use std::ffi::{CStr, c_char, c_void};
use std::slice;
use std::sync::Arc;

use asctwin_arch::CoreKind;
use asctwin_machine::Launch;
use asctwin_model::{Code, KernelType, MemoryView, Outcome};

use crate::acl::{Reply, aclrtSynchronizeStream};
use crate::call::{Call, call};
use crate::order::{Footprint, Gathering};
use crate::queue::{Step, Turn, Work};
use crate::races::Actor;
use crate::witness::Sighting;
use crate::{Status, deterministic_level};

const MOST_BLOCKS: u32 = 65535;

#[repr(C)]
pub struct LaunchArgs {
    pub name: *const c_char,
    pub kernel_type: KernelType,
    pub auto_sync: bool,
    /// It starts only when all its cores are free.
    pub batch_mode: bool,
    /// The call returns when the kernel has ended, as in the vendor's CPU debugging.
    pub is_blocking: bool,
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
    let (kernel, args, stream) = (kernel_name(&name.to_string_lossy()), args.to_vec(), launch.stream.addr());
    let LaunchArgs { kernel_type, auto_sync, batch_mode, is_blocking, blocks, vector_entry, cube_entry, .. } = *launch;
    let body = Arc::new(move |kind| {
        if let Some(entry) = cube_entry.filter(|_| kind == CoreKind::Cube).or(vector_entry) {
            // SAFETY: the caller's promise.
            unsafe { entry(args.as_ptr().cast()) };
        }
    });
    call(|call| {
        let (site, deterministic) = (call.site, deterministic_level() > 0);
        let launch = Launch { kernel, kernel_type, blocks, auto_sync, deterministic, site, body };
        let step = Step::Work(site, Arc::new(KernelTask { launch, batch_mode }));
        if let Err(failure) = call.own_stream(stream).map(drop).and_then(|()| call.submit(stream, step)) {
            let message = || format!("the kernel was not launched: {}", failure.message);
            call.device.findings.error(Code::BadArgument, site, message);
        }
    });
    if is_blocking {
        aclrtSynchronizeStream(stream);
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

struct KernelTask {
    launch: Launch,
    batch_mode: bool,
}

impl Work for KernelTask {
    fn name(&self) -> &str {
        &self.launch.kernel
    }

    fn title(&self) -> String {
        format!("kernel `{}`", self.launch.kernel)
    }

    fn run(&self, call: &mut Call, turn: &Turn) -> Reply {
        let Launch { kernel_type, blocks, .. } = self.launch;
        if !(1..=MOST_BLOCKS).contains(&blocks) {
            let message =
                format!("a kernel is launched on {blocks} blocks, but the number must be from 1 to {MOST_BLOCKS}");
            return Err(call.refuse(Status::RuntimeInvalidParameter, message));
        }
        let outcome = call.session.launch(call.device, self.launch.clone());
        let outcome = outcome.map_err(|refusal| Status::OutOfMemory.because(refusal.to_string()))?;

        let Sighting { mut footprint, awaited } = call.host.witness.take_sighting();
        self.check_reach(call, turn.device, &mut footprint);
        call.check_order(Actor::Stream(turn), footprint);
        if let Some((last, barrier)) = awaited.filter(|_| !self.batch_mode && outcome == Outcome::Finished) {
            let Turn { task, clock, device } = turn.clone();
            let gathering = Gathering { task, clock, device, kernel_type, blocks: last + 1, barrier };
            if let Some((kind, crowd)) = call.host.crowding.add(gathering, &call.host.order, call.device.chip) {
                call.report_crowd(kind, &crowd);
            }
        }

        let status = match (outcome, kernel_type.cores_per_block(CoreKind::Cube)) {
            (Outcome::Finished, _) => return Ok(()),
            (Outcome::Stopped, 0) => Status::VectorCoreException,
            (Outcome::Stopped, _) => Status::AiCoreException,
        };
        Err(status.because(format!("{} was stopped; asctwin's report says why", turn.task.title)))
    }
}

impl KernelTask {
    /// Reports the lines that have touched memory which the device `here` cannot reach.
    fn check_reach(&self, call: &mut Call, here: u8, footprint: &mut Footprint) {
        if call.host.owners.iter().all(|&owner| call.reaches(here, owner)) {
            return;
        }
        for touch in &mut footprint.0 {
            let mut owners =
                touch.bytes.spans().iter().filter_map(|span| Some((span.start, call.device.owner_of(span.start)?)));
            let Some((address, there)) = owners.find(|&(_, owner)| !call.reaches(here, owner)) else { continue };
            let (verb, code) = if touch.access.writes() {
                ("writes", Code::WriteUnallocated)
            } else {
                ("reads", Code::ReadUnallocated)
            };
            let message = || format!("a kernel on device {here} {verb} memory of device {there}");
            let allocation = call.device.memory().allocation(address);
            if let Some(finding) = call.device.findings.error(code, touch.site.unwrap_or(call.site), message) {
                finding.kernel = Some(self.launch.kernel.clone());
                allocation
                    .into_iter()
                    .for_each(|allocation| _ = finding.related(allocation.allocated_at, "allocated here"));
                finding.help(format!(
                    "allocate it after `aclrtSetDevice({here})`, or call `aclrtDeviceEnablePeerAccess({there}, 0)` there"
                ));
            }
        }
    }
}
