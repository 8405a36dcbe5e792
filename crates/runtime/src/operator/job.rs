//! The `main` of the program that `asctwin kernel` builds: it fills the device from files, launches, and saves.

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{fs, io, ptr};

use asctwin_model::Span;
use asctwin_session::current;
use asctwin_settings::job::{Argument, Buffer, Job, computed_shape};

use super::KernelLauncher;
use super::staging::{Staging, peek};

fn or_refuse<T>(path: &Path, result: io::Result<T>) -> T {
    result.unwrap_or_else(|cause| asctwin_process::refuse(format_args!("{}: {cause}", path.display())))
}

/// # Safety
/// `path` is a C string or null, and `launch` takes as many arguments as the job has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_run_job(path: *const c_char, launch: KernelLauncher) -> i32 {
    if path.is_null() {
        asctwin_process::refuse("this program takes the path of a job.json that `asctwin kernel` wrote");
    }
    // SAFETY: the caller's promise.
    let path = Path::new(OsStr::from_bytes(unsafe { CStr::from_ptr(path) }.to_bytes()));
    let job: Job = or_refuse(path, fs::read(path).and_then(|text| Ok(serde_json::from_slice(&text)?)));

    if let Some(folder) = &job.dump_folder {
        let request = serde_json::json!({ "dump": { "dump_kernel_data": "all", "dump_path": folder } });
        current().configure_dump_files(&request).unwrap_or_else(|cause| asctwin_process::refuse(cause));
    }

    asctwin_host::asctwin_set_deterministic(job.deterministic);
    let mut staging = Staging::default();
    let stage = |buffer: &Buffer| match &buffer.contents {
        Some(file) => staging.upload(&or_refuse(file, fs::read(file))),
        None => staging.allocate(buffer.bytes()),
    };
    let addresses: Vec<_> = job.buffers.iter().map(stage).collect();
    let word = |argument: &Argument| match argument {
        Argument::Value(bits) => *bits,
        Argument::Buffer(buffer) => addresses[*buffer],
        Argument::List(list) => staging.list(list.iter().map(|&at| (addresses[at], &job.buffers[at].shape[..]))),
        Argument::Tiling(data) => staging.tiling(data),
    };
    let words: Vec<_> = job.arguments.iter().map(word).collect();
    // SAFETY: the caller's promise.
    unsafe { launch(words.as_ptr(), job.blocks, ptr::null_mut()) };

    let whole = |buffer: usize| Span::at(addresses[buffer], job.buffers[buffer].bytes());
    let is_unchanged = |buffer: usize| {
        let before = job.buffers[buffer].contents.as_ref().map(|file| or_refuse(file, fs::read(file)));
        before.is_some_and(|before| before == peek(whole(buffer)))
    };
    let updates = job.updates.iter().map(|update| (update, is_unchanged(update.buffer)));
    for (output, is_unchanged) in job.outputs.iter().map(|output| (output, false)).chain(updates) {
        let mut span = whole(output.buffer);
        if let Some(shape) = output.shape_slot.and_then(|(slots, slot)| computed_shape(&peek(whole(slots)), slot)) {
            span = Span::at(span.start, span.len().min(Buffer { shape, ..job.buffers[output.buffer].clone() }.bytes()));
        }
        let save = |bytes: &[u8]| or_refuse(&output.path, fs::write(&output.path, bytes));
        if is_unchanged {
            save(&[]);
        } else {
            _ = current().with_device(|device, site| device.read(span, site, save));
        }
    }
    0
}
