//! What a build can be asked for, and the compiler flags that follow from it.

use std::ffi::OsString;
use std::path::PathBuf;

use asctwin_arch::{Chip, CoreKind};

use crate::expand_response_files;

#[derive(Clone)]
pub struct BuildOptions {
    pub chip: &'static Chip,
    pub include_dirs: Vec<PathBuf>,
    /// `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Off for the debugger.
    pub optimize: bool,
    /// AddressSanitizer on host and scalar code.
    pub asan: bool,
    /// Whether kernels get the synchronisation that the vendor's compiler inserts.
    pub auto_sync: bool,
    /// Device functions may be called from other source files, as with the vendor's `-dc`.
    pub relocatable: bool,
    /// Whether a failure goes without the compiler's or the linker's messages, because the caller has another way to try.
    pub quiet: bool,
    /// Given to clang after our own.
    pub compile_flags: Vec<OsString>,
    pub link_flags: Vec<OsString>,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self {
            chip: Chip::default_chip(),
            include_dirs: Vec::new(),
            defines: Vec::new(),
            optimize: true,
            asan: false,
            auto_sync: true,
            relocatable: false,
            quiet: false,
            compile_flags: Vec::new(),
            link_flags: Vec::new(),
        }
    }
}

/// What makes C++ behave as the device's dialect does.
const LANGUAGE: &[&str] = &[
    "-std=gnu++17",
    "-ffp-contract=off",
    // For `LocalTensor::address_`, which is a property.
    "-fdeclspec",
    "-fno-strict-aliasing",
    "-fno-finite-loops",
    // The device goes on after a division by zero, so the optimiser must not take a divisor to be other than zero.
    "-mllvm",
    "-dom-conditions-max-uses=0",
    // The device's compiler is an older clang, which takes `queue.template FreeTensor(x)`.
    "-Wno-unknown-warning-option",
    "-Wno-missing-template-arg-list-after-template-kw",
    "-Xclang",
    "-ffloat16-excess-precision=none",
];

/// What lets a walk of the stack find the user's line: no frame is dropped, and no two calls become one.
const TRACEABLE: &[&str] = &[
    "-g",
    "-fno-omit-frame-pointer",
    "-mno-omit-leaf-frame-pointer",
    "-fno-optimize-sibling-calls",
    "-mllvm",
    "-enable-tail-merge=false",
    "-mllvm",
    "-simplifycfg-sink-common=false",
    "-mllvm",
    "-simplifycfg-hoist-common=false",
    // Following optimised variables through a kernel that inlines a whole library takes minutes.
    "-mllvm",
    "-livedebugvalues-input-bb-limit=1000",
    "-mllvm",
    "-livedebugvalues-input-dbg-value-limit=2000",
];

/// Calls `__tsan_read4` and its kin, which the runtime serves, for each load and store through a raw pointer.
const WATCH_ACCESSES: &[&str] = &[
    "-fsanitize=thread",
    "-mllvm",
    "-tsan-instrument-read-before-write",
    "-mllvm",
    "-tsan-instrument-func-entry-exit=0",
    "-mllvm",
    "-tsan-instrument-atomics=0",
];

/// `asctwin/address_sanitizer.h` leads the hooks of coverage tracing to those of `WATCH_ACCESSES`.
const ADDRESS_SANITIZER: &[&str] = &["-fsanitize=address", "-fsanitize-coverage=func,trace-loads,trace-stores"];

impl BuildOptions {
    /// The flags of one pass that a precompiled header has to share with the source that uses it.
    pub(crate) fn pass_flags(&self, pass: CoreKind) -> Vec<OsString> {
        let mut flags =
            vec![if self.optimize { "-O1" } else { "-O0" }, "-fPIC", "-ffunction-sections", "-fdata-sections"];
        flags.extend(LANGUAGE.iter().chain(TRACEABLE));
        flags.extend(if self.asan { ADDRESS_SANITIZER } else { WATCH_ACCESSES });
        if !self.optimize {
            // gdb cannot demangle a name with `half` in it, and without one it puts the name together itself.
            flags.extend(["-fstandalone-debug", "-mllvm", "-dwarf-linkage-names=Abstract"]);
        }
        let mut macros = self.chip.arch.macros(pass);
        macros.push(("ASCTWIN_CHIP".into(), format!("\"{}\"", self.chip.name)));
        let macros = macros.into_iter().map(|(name, value)| format!("-D{name}={value}").into());
        flags.into_iter().map(OsString::from).chain(macros).collect()
    }

    /// The flags that are particular to the user's project.
    pub(crate) fn project_flags(&self) -> Vec<OsString> {
        let includes = self.include_dirs.iter().flat_map(|folder| ["-I".into(), folder.into()]);
        let defines = self.defines.iter().map(|define| format!("-D{define}").into());
        includes.chain(defines).chain(expand_response_files(&self.compile_flags)).collect()
    }
}
