//! Copies of the runtime. A program records the soname of the copy that it is linked with, and is loaded with that.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::At;
use crate::link::{RUNTIME_FILE, data_dir};
use crate::{Error, Result, Toolchain};

/// The runtime is built with a soname that starts so, and goes on as room for a path.
const BLANK_SONAME: &[u8] = b"asctwin-blank-soname";

impl Toolchain {
    /// The folder that holds the runtime library. A program that is linked with this copy searches for it by name.
    pub fn runtime_dir(&self) -> Result<PathBuf> {
        let write = |entry: &Path| self.write_runtime(&entry.join("lib"), Path::new(RUNTIME_FILE));
        Ok(self.cache.entry("runtime", self.bundle.runtime.hash, write)?.join("lib"))
    }

    /// A copy among the user's data, where clearing the cache does not reach it. Its soname is its whole path, so
    /// a program that links it under any other name needs no search path, and keeps this version.
    pub fn lasting_runtime_dir(&self) -> Result<PathBuf> {
        let parent = data_dir()?.join("runtime");
        let folder = parent.join(self.bundle.runtime.hash);
        if !folder.is_dir() {
            fs::create_dir_all(&parent).at(&parent)?;
            let unfinished = tempfile::tempdir_in(&parent).at(&parent)?;
            self.write_runtime(unfinished.path(), &folder.join(RUNTIME_FILE))?;
            fs::rename(unfinished.path(), &folder)
                .or_else(|cause| if folder.is_dir() { Ok(()) } else { Err(cause) })
                .at(&folder)?;
        }
        Ok(folder)
    }

    fn write_runtime(&self, folder: &Path, soname: &Path) -> Result<()> {
        self.bundle.runtime.write_to(folder)?;
        let path = folder.join(RUNTIME_FILE);
        let mut library = fs::read(&path).at(&path)?;
        let blank = memchr::memmem::find(&library, BLANK_SONAME)
            .and_then(|start| library[start..].split_mut(|&byte| byte == 0).next());
        let name = soname.as_os_str().as_encoded_bytes();
        let room = blank.and_then(|blank| blank.get_mut(..=name.len())).ok_or_else(|| Error::Setup {
            problem: format!("the path {} is too long", soname.display()),
            remedy: "set ASCTWIN_DATA_DIR to a shorter one".into(),
        })?;
        room.copy_from_slice(&[name, &[0]].concat());
        fs::write(&path, library).at(&path)
    }
}
