//! The `main` of the program that `asctwin kernel` builds: it fills the device from files, launches, and saves.

use std::path::Path;
use std::{fs, ptr};

use anyhow::{Context, Result};
use asctwin_model::Span;
use asctwin_session::current;
use asctwin_settings::job::{Argument, Buffer, Job, Output, computed_shape};

use crate::KernelLauncher;
use crate::foreign::HostText;
use crate::staging::{Staging, peek};

/// That of a program which cannot do what it is asked.
const REFUSED: i32 = 2;

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| path.display().to_string())
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).with_context(|| path.display().to_string())
}

/// Gives the program's exit status.
///
/// # Safety
/// `launch` takes as many arguments as the job has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_run_job(path: HostText, launch: KernelLauncher) -> i32 {
    let path = path.path().context("this program takes the path of a job.json that `asctwin kernel` wrote");
    let job = path.and_then(|path| serde_json::from_slice(&read(path)?).with_context(|| path.display().to_string()));
    // SAFETY: the caller's promise.
    let outcome = job.and_then(|job| unsafe { run(&job, launch) });
    outcome.map_err(|cause| current().refuse(format_args!("{cause:#}"))).map_or(REFUSED, |()| 0)
}

/// # Safety
/// As for `asctwin_run_job`.
unsafe fn run(job: &Job, launch: KernelLauncher) -> Result<()> {
    if let Some(folder) = &job.dump_folder {
        let request = serde_json::json!({ "dump": { "dump_kernel_data": "all", "dump_path": folder } });
        current().configure_dump_files(&request).map_err(anyhow::Error::msg)?;
    }
    asctwin_host::set_deterministic(job.deterministic);
    let mut staging = Staging::default();
    let stage = |buffer: &Buffer| match &buffer.contents {
        Some(file) => Ok(staging.upload(&read(file)?)?),
        None => Ok(staging.allocate(buffer.bytes())?),
    };
    let addresses = job.buffers.iter().map(stage).collect::<Result<Vec<_>>>()?;
    let word = |argument: &Argument| match argument {
        Argument::Value(bits) => Ok(*bits),
        Argument::Buffer(buffer) => Ok(addresses[*buffer]),
        Argument::List(list) => staging.list(list.iter().map(|&at| (addresses[at], &job.buffers[at].shape[..]))),
        Argument::Tiling(data) => staging.tiling(data),
    };
    let words = job.arguments.iter().map(word).collect::<Result<Vec<_>, _>>()?;
    // SAFETY: the caller's promise.
    unsafe { launch(words.as_ptr(), job.blocks, false, ptr::null_mut()) };
    save_results(job, &addresses)
}

fn save_results(job: &Job, addresses: &[u64]) -> Result<()> {
    let whole = |buffer: usize| Span::at(addresses[buffer], job.buffers[buffer].bytes());
    let save = |output: &Output| {
        let mut span = whole(output.buffer);
        if let Some(shape) = output.shape_slot.and_then(|(slots, slot)| computed_shape(&peek(whole(slots)), slot)) {
            span = Span::at(span.start, span.len().min(Buffer { shape, ..job.buffers[output.buffer].clone() }.bytes()));
        }
        let mut saved = Ok(());
        _ = current().with_device(|device, site| device.read(span, site, |bytes| saved = write(&output.path, bytes)));
        saved
    };
    job.outputs.iter().try_for_each(save)?;
    job.updates.iter().try_for_each(|update| {
        match job.buffers[update.buffer].contents.as_deref().map(read).transpose()? {
            Some(before) if before == peek(whole(update.buffer)) => write(&update.path, &[]),
            _ => save(update),
        }
    })
}
