//! Precompiled headers, in two layers: the standard library's, which outlives updates of ours, and ours on top.
//!
//! A precompiled header is read before the source's first line and ignores macros defined later. So it is used only if
//! the source sets no macro that it tests, and it is built with those of the command line that it tests.

use std::collections::HashSet;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use asctwin_arch::CoreKind;
use asctwin_cxx::{Lexer, directives};

use crate::cache::Key;
use crate::depends::{Inputs, dependency_flags, read_dependencies};
use crate::error::At;
use crate::flags::header_folders;
use crate::source::{Sources, header_name};
use crate::{BuildOptions, Diagnosis, Error, Result, Toolchain, Tree};

/// What is precompiled for a source, by the first of these headers that it includes.
const OUR_HEADERS: [(&str, &str); 4] = [
    ("kernel_operator.h", "asctwin/precompiled.h"),
    ("tikicpulib.h", "asctwin/precompiled.h"),
    ("register/op_def_registry.h", "asctwin/operator/precompiled.h"),
    ("register/op_impl_registry.h", "asctwin/operator/precompiled.h"),
];
const STANDARD_HEADERS: [&str; 22] = [
    "algorithm",
    "array",
    "cmath",
    "cstddef",
    "cstdint",
    "cstdio",
    "cstdlib",
    "cstring",
    "fstream",
    "functional",
    "iomanip",
    "iostream",
    "iterator",
    "limits",
    "map",
    "memory",
    "numeric",
    "random",
    "sstream",
    "string",
    "tuple",
    "vector",
];
/// Beginnings of the macros that configure the standard library.
const STANDARD_SWITCHES: [&str; 6] =
    ["_GLIBCXX", "_LIBCPP", "_FILE_OFFSET_BITS", "_FORTIFY_SOURCE", "_POSIX_C_SOURCE", "_XOPEN"];
/// Options that do not bear on a precompiled header; given alone, they take the next word too.
const SEARCH_OPTIONS: [&str; 5] = ["-I", "-isystem", "-iquote", "-idirafter", "-include"];

impl Toolchain {
    /// The precompiled header for a pass, if the source can use one. `project_flags` are the user's.
    pub(crate) fn precompiled(
        &self,
        sources: &Sources,
        pass_flags: &[OsString],
        project_flags: &[OsString],
    ) -> Option<PathBuf> {
        let (_, ours) = OUR_HEADERS.iter().find(|(included, _)| sources.includes(included))?;
        let mut tested = HashSet::new();
        tested_macros(&self.bundle.headers, Path::new(ours), &mut HashSet::new(), &mut tested);
        let configures_standard =
            |name: &[u8]| STANDARD_SWITCHES.iter().any(|prefix| name.starts_with(prefix.as_bytes()));
        let matters = |name: &[u8]| tested.contains(name) || configures_standard(name);
        if sources.macros().any(matters) {
            return None;
        }
        let flags = [pass_flags, project_flags].concat();
        // If either layer fails, compiling without them gives the message that belongs to the user's source.
        let standard = self.layer(&self.standard_header().ok()?, relevant(&flags, configures_standard), None).ok()?;
        let include_dir = self.include_dir().ok()?;
        let mut flags = [pass_flags, &relevant(project_flags, matters)].concat();
        flags.extend(["-isystem".into(), include_dir.clone().into()]);
        self.layer(&include_dir.join(ours), flags, Some(&standard)).ok()
    }

    /// Whether a source's passes get a precompiled header. Without one all still works, but several times slower.
    pub fn precompiles_for(&self, source: &Path, options: &BuildOptions) -> Result<bool> {
        let flags = options.project_flags();
        let sources = Sources::scan(source, &flags)?;
        let passes = [CoreKind::Vector, CoreKind::Cube];
        Ok(passes.into_iter().all(|pass| self.precompiled(&sources, &options.pass_flags(pass), &flags).is_some()))
    }

    fn standard_header(&self) -> Result<PathBuf> {
        let text = STANDARD_HEADERS.map(|name| format!("#include <{name}>\n")).concat();
        self.generated_source("standard.h", &text)
    }

    fn layer(&self, header: &Path, flags: Vec<OsString>, base: Option<&Path>) -> Result<PathBuf> {
        let mut key = Key::default();
        key.bytes(&self.clang.identity).compile_flags(&flags).words([header]);
        if let Some(base) = base {
            key.stamp(base);
        }
        let entry = self.cache.derive("pch", &key, |folder| {
            let dependencies = folder.join("dependencies");
            let mut command = self.clang.command();
            command.args(&flags).args(base.into_iter().flat_map(|base| ["-include-pch".as_ref(), base]));
            command.args(["-fpch-instantiate-templates", "-x", "c++-header"]).arg(header);
            command.args(dependency_flags(&dependencies)).arg("-o").arg(folder.join("header.pch"));
            let output = command.output().at(&self.clang.path)?;
            if !output.status.success() {
                return Err(Error::Compile(header.to_owned(), Diagnosis::of_compiler(&output.stderr)));
            }
            Ok(Inputs { files: read_dependencies(&dependencies)?, folders: header_folders(&[]), changed: false })
        })?;
        Ok(entry.join("header.pch"))
    }
}

/// The flags without search paths, warnings and the macros that do not matter.
fn relevant(flags: &[OsString], matters: impl Fn(&[u8]) -> bool) -> Vec<OsString> {
    let mut kept = Vec::new();
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        match flag.as_bytes() {
            [b'-', b'D' | b'U', joined @ ..] => {
                let value = if joined.is_empty() { flags.next() } else { None };
                if Lexer::new(value.map_or(joined, |value| value.as_bytes()))
                    .next()
                    .is_some_and(|name| matters(name.text))
                {
                    kept.extend([flag].into_iter().chain(value).cloned());
                }
            }
            [b'-', b'W', ..] | b"-w" => {}
            bytes => match SEARCH_OPTIONS.iter().find_map(|option| bytes.strip_prefix(option.as_bytes())) {
                Some([]) => drop(flags.next()),
                Some(_) => {}
                None => kept.push(flag.clone()),
            },
        }
    }
    kept
}

/// Collects the tokens of the conditions in one of our headers and in those that it includes.
fn tested_macros(headers: &Tree, path: &Path, seen: &mut HashSet<&'static str>, tested: &mut HashSet<&'static [u8]>) {
    let Some(&(name, text)) = headers.files.iter().find(|(name, _)| Path::new(name) == path) else { return };
    if !seen.insert(name) {
        return;
    }
    for directive in directives(text) {
        tested.extend(directive.condition().into_iter().flatten().map(|token| token.text));
        if let Some(included) = directive.included().map(header_name) {
            tested_macros(headers, &included, seen, tested);
            tested_macros(headers, &path.with_file_name(&included), seen, tested);
        }
    }
}
