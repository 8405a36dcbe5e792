//! From the return addresses of this process to the user's lines.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;
use std::{env, slice};

use addr2line::Loader;
use asctwin_model::{Site, lock};
use serde::{Deserialize, Serialize};

/// Parts of the paths of our headers and of the standard libraries.
const NOT_THE_USERS: [&str; 6] =
    ["/asctwin-include/", "/include/c++/", "/lib/clang/", "/usr/include/", "/usr/lib/", "/sysdeps/"];

/// No code lies at these addresses. In a stack, one stands for an entry of `KEPT`.
const FIRST_KEPT: usize = 1 << (usize::BITS - 1);

/// The frames of calls in libraries that have been unloaded.
static KEPT: Mutex<Vec<Vec<Frame>>> = Mutex::new(Vec::new());

/// One line of the user's source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Frame {
    /// Relative to the working folder if it lies inside that.
    pub file: String,
    pub line: u32,
    /// In bytes, from 1; 0 if it is not known.
    pub column: u32,
    /// Without parameters and template arguments.
    pub function: String,
}

/// The program, or one of its shared libraries.
struct Module {
    path: PathBuf,
    bias: usize,
    span: Range<usize>,
    debug_info: OnceCell<Option<Loader>>,
}

#[derive(Default)]
pub struct Symbolizer {
    modules: OnceCell<Vec<Module>>,
    known: HashMap<usize, Vec<Frame>>,
}

impl Symbolizer {
    /// The user's frames, innermost first and inlined ones included.
    pub fn frames(&mut self, site: Site) -> Vec<Frame> {
        site.stack().iter().flat_map(|&address| self.frames_at(address).to_vec()).collect()
    }

    /// The user's line: the innermost frame outside our headers and the standard library.
    pub fn line(&mut self, site: Site) -> Option<Frame> {
        site.stack().iter().find_map(|&address| self.frames_at(address).first().cloned())
    }

    /// As `frames`, each with the file that holds its code, and the offset there.
    pub fn located_frames(&mut self, site: Site) -> Vec<(PathBuf, usize, Frame)> {
        let mut located = Vec::new();
        for call in site.stack().iter().map(|return_address| return_address.wrapping_sub(1)) {
            let Some(module) = self.modules.get_or_init(loaded_modules).iter().find(|module| module.holds(call)) else {
                continue;
            };
            let binary = module.path.canonicalize().unwrap_or_else(|_| module.path.clone());
            let frames = module.frames(call).into_iter().flatten();
            located.extend(frames.map(|frame| (binary.clone(), call - module.bias, frame)));
        }
        located
    }

    fn frames_at(&mut self, return_address: usize) -> &[Frame] {
        self.known.entry(return_address).or_insert_with(|| {
            if let Some(place) = return_address.checked_sub(FIRST_KEPT) {
                return lock(&KEPT).get(place).cloned().unwrap_or_default();
            }
            let call = return_address.wrapping_sub(1);
            let mut modules = self.modules.get_or_init(loaded_modules).iter();
            modules.find(|module| module.holds(call)).and_then(|module| module.frames(call)).unwrap_or_default()
        })
    }
}

/// The user's frames at an offset into some other program.
pub fn frames_in_binary(path: &Path, offset: u64) -> Vec<Frame> {
    let module = Module { path: path.into(), bias: 0, span: 0..0, debug_info: OnceCell::new() };
    path.is_file().then(|| module.frames(offset as usize)).flatten().unwrap_or_default()
}

impl Module {
    fn holds(&self, address: usize) -> bool {
        self.span.contains(&address)
    }

    fn frames(&self, address: usize) -> Option<Vec<Frame>> {
        let loader = self.debug_info.get_or_init(|| Loader::new(&self.path).ok()).as_ref()?;
        let mut inlined = loader.find_frames((address - self.bias) as u64).ok()?;
        let mut frames = Vec::new();
        while let Ok(Some(frame)) = inlined.next() {
            let Some(addr2line::Location { file: Some(file), line: Some(line @ 1..), column }) = frame.location else {
                continue;
            };
            if !NOT_THE_USERS.iter().any(|part| file.contains(part)) {
                let name = frame.function.as_ref().and_then(|function| function.demangle().ok()).unwrap_or_default();
                frames.push(Frame { file: shown_path(file), line, column: column.unwrap_or(0), function: bare(&name) });
            }
        }
        Some(frames)
    }
}

fn shown_path(file: &str) -> String {
    let path = Path::new(file);
    let climbs = path.components().any(|part| part == Component::ParentDir);
    let path = climbs.then(|| path.canonicalize().ok()).flatten().unwrap_or_else(|| path.components().collect());
    env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok()).unwrap_or(&path).display().to_string()
}

/// `void ns::Kernel<float>::Run<2>(int) const` gives `ns::Kernel::Run`.
fn bare(signature: &str) -> String {
    let signature = signature.replace("(anonymous namespace)::", "");
    let mut depth = 0;
    let is_outside = |&letter: &char| {
        depth += i32::from(matches!(letter, '<' | '(' | '{' | '['));
        let outside = depth == 0;
        depth -= i32::from(matches!(letter, '>' | ')' | '}' | ']'));
        outside
    };
    let words: String = signature.chars().filter(is_outside).collect();
    words.split_whitespace().rfind(|word| *word != "const").unwrap_or_default().replace("::::", "::")
}

/// Looks up the lines of all known sites in a module that is about to be unloaded, after which its addresses mean nothing.
pub fn keep_lines_of(module: &Range<usize>) {
    let (mut symbolizer, mut moved) = (Symbolizer::default(), HashMap::new());
    // The loader is asked now, since it must not be waited for while the sites are locked.
    symbolizer.modules.get_or_init(loaded_modules);
    Site::move_addresses(|address| {
        if !module.contains(&address) {
            return address;
        }
        *moved.entry(address).or_insert_with(|| {
            let frames = symbolizer.frames_at(address).to_vec();
            let mut kept = lock(&KEPT);
            kept.push(frames);
            FIRST_KEPT + kept.len() - 1
        })
    });
}

/// Goes with `Site::forget_all`.
pub fn forget_kept_lines() {
    *lock(&KEPT) = Vec::new();
}

/// The addresses of the program and of each library that is loaded.
pub fn module_spans() -> Vec<Range<usize>> {
    all_modules().into_iter().map(|module| module.span).collect()
}

/// Those that can hold the user's code: neither the runtime itself nor the system's libraries.
fn loaded_modules() -> Vec<Module> {
    let is_system =
        |module: &Module| ["/lib", "/lib64", "/usr/lib", "/usr/lib64"].iter().any(|root| module.path.starts_with(root));
    let mut modules = all_modules();
    modules.retain(|module| !module.holds(all_modules as *const () as usize) && !is_system(module));
    modules
}

fn all_modules() -> Vec<Module> {
    unsafe extern "C" fn add(info: *mut libc::dl_phdr_info, _size: usize, modules: *mut c_void) -> c_int {
        // SAFETY: the loader describes one module, and `modules` is the vector given below.
        let (name, bias, segments, modules) = unsafe {
            let info = &*info;
            let segments = slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
            (CStr::from_ptr(info.dlpi_name), info.dlpi_addr as usize, segments, &mut *modules.cast::<Vec<Module>>())
        };
        let path = if name.is_empty() { "/proc/self/exe".into() } else { OsStr::from_bytes(name.to_bytes()).into() };
        let loaded = segments.iter().filter(|segment| segment.p_type == libc::PT_LOAD).map(|segment| {
            let start = bias + segment.p_vaddr as usize;
            start..start + segment.p_memsz as usize
        });
        let span = loaded.reduce(|first, last| first.start..last.end).unwrap_or_default();
        modules.push(Module { path, bias, span, debug_info: OnceCell::new() });
        0
    }

    let mut modules = Vec::<Module>::new();
    // SAFETY: the callback takes its argument for what it is.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut modules).cast()) };
    modules
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn function_names_lose_their_types() {
        assert_eq!(bare("void ns::Kernel<float, (Mode)1>::Run<2>(int, A<B>) const"), "ns::Kernel::Run");
        assert_eq!(bare("(anonymous namespace)::add(unsigned char*)"), "add");
        assert_eq!(bare("main"), "main");
    }
}
