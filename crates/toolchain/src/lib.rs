//! Builds Ascend C source with clang against the twin's headers and runtime, and runs the result.
//!
//! [`Toolchain::build`] turns sources into a [`Program`], through a cache; [`Program::run`] runs one.

#[macro_use]
extern crate asctwin_console;

mod bundle;
mod cache;
mod clang;
mod compile;
mod core_tests;
mod depends;
mod diagnosis;
mod elf;
mod error;
mod flags;
mod gcc;
mod generated;
mod host_code;
mod installation;
mod kernels;
mod link;
mod options;
mod overflow;
mod passes;
mod pch;
mod program;
mod runtime_copy;
mod signals;
mod source;

use std::path::{Path, PathBuf};

pub use bundle::{Bundle, Calls, Tree};
pub use cache::Cache;
pub use clang::{Clang, find_program};
pub use compile::Object;
pub use depends::make_rule;
pub use diagnosis::Diagnosis;
pub use error::{Error, Result};
pub use flags::expand_response_files;
pub use installation::{Installation, Scripts};
pub use link::{add_needed, data_dir};
pub use options::BuildOptions;
pub use program::{Outcome, Program, find_users_program, pass_settings};
pub use signals::{wait_for, was_asked_to_stop};

/// The compiler, the cache and the files that travel inside the binary.
pub struct Toolchain {
    bundle: &'static Bundle,
    cache: Cache,
    clang: Clang,
}

impl Toolchain {
    /// Opens the user's cache and finds a clang that is new enough.
    pub fn new(bundle: &'static Bundle) -> Result<Self> {
        let cache = Cache::open()?;
        let clang = Clang::find(&cache)?;
        Ok(Self { bundle, cache, clang })
    }

    /// Compiles and links a program. Objects and libraries among the sources go to the linker as they are.
    pub fn build(&self, sources: &[impl AsRef<Path>], options: &BuildOptions) -> Result<Program> {
        self.link(&self.compile_all(sources, options)?, options)
    }

    pub fn clang(&self) -> &Clang {
        &self.clang
    }

    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// The folder that holds `kernel_operator.h`. Debug information names our headers by a path through it.
    pub fn include_dir(&self) -> Result<PathBuf> {
        self.cache.unpack("headers", &self.bundle.headers, "asctwin-include")
    }
}
