//! What happens when the runtime, or code that uses it, is loaded or unloaded.

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use asctwin_model::Span;
use asctwin_process::Departure;
use asctwin_session::libraries;

use crate::thread_keys;

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = on_load;

#[used]
#[unsafe(link_section = ".fini_array")]
static ON_LEAVE: extern "C" fn() = on_leave;

extern "C" fn on_load() {
    asctwin_process::runtime_loads();
}

extern "C" fn on_leave() {
    let departure = Departure::now();
    match departure {
        Departure::Unloaded => asctwin_embed::destroy_all(),
        Departure::ProcessEnds => asctwin_embed::show_untaken_findings(),
    }
    asctwin_process::runtime_leaves(departure);
    if departure == Departure::Unloaded {
        thread_keys::delete_all();
    }
}

/// Called by each source file, before the constructors of its program or library.
///
/// # Safety
/// `chip` and `prelude`, the path of that header, are string literals.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_loads(chip: *const c_char, prelude: *const c_char) {
    // SAFETY: the caller's promise.
    libraries::loads(chip.addr(), &unsafe { CStr::from_ptr(chip) }.to_string_lossy());
    // SAFETY: the caller's promise.
    let prelude = Path::new(OsStr::from_bytes(unsafe { CStr::from_ptr(prelude) }.to_bytes()));
    prelude.parent().into_iter().for_each(asctwin_report::set_header_folder);
}

/// Called by each source file, after the destructors of its program or library. `literal` is any string literal there.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_unloads(literal: *const c_char) {
    libraries::unloads(literal.addr());
}

/// Called at load for each variable that is declared `__gm__`.
///
/// # Safety
/// The bytes are those of a variable that lasts as long as its program or library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_declare_global(address: u64, bytes: u64, is_constant: bool) {
    // SAFETY: the caller's promise.
    unsafe { libraries::declare_variable(Span::at(address, bytes), is_constant) };
}

/// Called at load for each place where a kernel reads the device's time.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_declare_clock_reader() {
    libraries::declare_clock_reader();
}
