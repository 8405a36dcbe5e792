//! Packages that a project's own copy of the vendor's CMake scripts has built. Their `aclnn` calls, their host code and
//! their kernels are three libraries, and the first has the other two opened here.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, OsStr, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, ptr};

use anyhow::{Context, Result, bail, ensure};
use asctwin_arch::Chip;
use asctwin_host::{Status, answer};
use asctwin_model::{Code, lock};
use asctwin_opdef::layout::{KERNELS, TILING_LIBRARY};
use asctwin_opdef::{chip_named, family};
use asctwin_session::{current, host_site};
use asctwin_settings::Settings;

use crate::foreign::HostText;

/// For each operator, its package and the loader's handle of its kernels. They stay loaded.
static OPENED: Mutex<BTreeMap<String, (PathBuf, usize)>> = Mutex::new(BTreeMap::new());

/// Both are literals of the package's `libcust_opapi.so`.
#[repr(C)]
pub struct InstalledOperator<'a> {
    op_type: HostText<'a>,
    kernel_file_stem: HostText<'a>,
}

/// The folder above the `op_api/lib` that holds the library at `address`.
fn package_at(address: usize) -> Result<PathBuf> {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` takes any address, and has filled the record, with a C string as the name, if it does not give 0.
    let name = unsafe {
        ensure!(libc::dladdr(address as *const c_void, info.as_mut_ptr()) != 0, "its call is in no library");
        CStr::from_ptr(info.assume_init().dli_fname)
    };
    let library = fs::canonicalize(OsStr::from_bytes(name.to_bytes()))?;
    let package = library.ancestors().nth(3).filter(|package| package.join(TILING_LIBRARY).is_file());
    package.map(Path::to_owned).with_context(|| format!("{} is in no installed package", library.display()))
}

fn open(library: &Path) -> Result<usize> {
    let name = CString::new(library.as_os_str().as_bytes())?;
    // SAFETY: the name is a C string, and so is the message after a failure.
    unsafe {
        let handle = libc::dlopen(name.as_ptr(), libc::RTLD_NOW);
        ensure!(!handle.is_null(), "{}", CStr::from_ptr(libc::dlerror()).to_string_lossy());
        Ok(handle.expose_provenance())
    }
}

impl InstalledOperator<'_> {
    /// Those for the chip that the user has named, or else for the best known one.
    fn kernels_in(&self, package: &Path) -> Result<PathBuf> {
        let wanted = Settings::inherited()?.soc.map(|name| Chip::named(&name)).transpose()?.map(family);
        let inside = Path::new(&self.kernel_file_stem.get()).join(format!("{}.so", self.op_type.get()));
        let built = fs::read_dir(package.join(KERNELS)).into_iter().flatten().flatten().filter_map(|entry| {
            let (chip, library) = (chip_named(entry.file_name().to_str()?).ok()?, entry.path().join(&inside));
            let is_wanted = wanted.as_ref().is_none_or(|wanted| *wanted == family(chip));
            (is_wanted && library.is_file()).then_some((chip.assumed.is_some(), library))
        });
        let Some((_, library)) = built.min() else {
            let chip = wanted.as_deref().unwrap_or("a chip that the twin has");
            bail!("{} has no kernel for {chip}; build the package, and then run its installer", package.display());
        };
        Ok(library)
    }

    /// The lock is not held while the loader runs, since that can lead here.
    fn kernels(&self) -> Result<usize> {
        let (op_type, package) = (self.op_type.get(), package_at(self.op_type.address())?);
        if let Some((known, handle)) = lock(&OPENED).get(&op_type) {
            // Its kernels would get the other package's tiling.
            ensure!(*known == package, "{} has an operator of this name too", known.display());
            return Ok(*handle);
        }
        let handle = open(&self.kernels_in(&package)?)?;
        open(&package.join(TILING_LIBRARY))?;
        lock(&OPENED).insert(op_type, (package, handle));
        Ok(handle)
    }
}

/// Called at load, so that the kernels say what chip they are for before the program first uses the device.
/// A failure is reported when the operator is called.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_open_installed(installed: &InstalledOperator) {
    _ = installed.kernels();
}

/// Finds the function `name` among the operator's kernels, and gives an `aclnnStatus`.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_find_installed(
    installed: &InstalledOperator,
    name: HostText,
    found: &mut *mut c_void,
) -> i32 {
    let find = || {
        let (kernels, name) =
            (ptr::with_exposed_provenance_mut(installed.kernels()?), name.c_str().unwrap_or_default());
        // SAFETY: the handle is the loader's, and is never closed.
        let function = unsafe { libc::dlsym(kernels, name.as_ptr()) };
        ensure!(!function.is_null(), "its kernels are those of an earlier build; run the package's installer again");
        Ok(function)
    };
    answer(|| {
        find().map(|function| *found = function).map_err(|cause| {
            let message = format!("aclnn{}: {cause:#}", installed.op_type.get());
            current().findings().error(Code::BadArgument, host_site(), || message.clone());
            Status::NoKernel.because(message)
        })
    })
}
