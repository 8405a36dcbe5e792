//! Links objects with the runtime.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::cache::{Key, user_folder};
use crate::depends::{Inputs, read_linked};
use crate::elf::{Elf, Symbol};
use crate::error::At;
use crate::flags::{expand_response_files, library_folders};
use crate::{BuildOptions, Diagnosis, Error, Object, Program, Result, Toolchain};

pub(crate) const RUNTIME_FILE: &str = "libasctwin_runtime.so";
const PROGRAM: &str = "program";
const LIST_FLAG: &str = "--dependency-file";

impl Toolchain {
    /// Links a program in the cache, or finds it there.
    pub fn link(&self, objects: &[Object], options: &BuildOptions) -> Result<Program> {
        let runtime_dir = self.runtime_dir()?;
        let mut key = Key::default();
        let flags = expand_response_files(&options.link_flags);
        key.bytes(&self.clang.identity).words([&runtime_dir]).link_flags(&flags).bytes([options.asan.into()]);
        for file in objects.iter().map(|object| &object.path).chain(&self.clang.lld) {
            key.stamp(file);
        }
        let entry = self.cache.derive("programs", &key, |folder| {
            let list = folder.join("dependencies");
            self.run_linker(objects, options, &runtime_dir, &folder.join(PROGRAM), Some(&list))?;
            let linked = read_linked(&list);
            let (changed, linked) = (linked.is_none(), linked.unwrap_or_default());
            Ok(Inputs { files: with_rivals(&linked, library_folders(&flags)), folders: Vec::new(), changed })
        })?;
        Ok(Program::at(entry.join(PROGRAM)))
    }

    /// Links a program that needs nothing of the cache, at `output`.
    pub fn link_to(&self, objects: &[Object], options: &BuildOptions, output: &Path) -> Result<Program> {
        asctwin_files::Kind::Program.check(output)?;
        self.run_linker(objects, options, &self.lasting_runtime_dir()?, output, None)?;
        Ok(Program::at(std::path::absolute(output).at(output)?))
    }

    /// The linker names what it read in `list`, if it can.
    fn run_linker(
        &self,
        objects: &[Object],
        options: &BuildOptions,
        runtime_dir: &Path,
        output: &Path,
        list: Option<&Path>,
    ) -> Result<()> {
        let mut command = self.clang.link_command();
        command.args(
            list.into_iter().flat_map(|list| ["-Xlinker".as_ref(), LIST_FLAG.as_ref(), "-Xlinker".as_ref(), list]),
        );
        command.args(objects.iter().map(|object| &object.path)).args(&options.link_flags);
        command
            .args(runtime_link_flags(&self.runtime_dir()?, runtime_dir))
            .args(options.asan.then_some("-fsanitize=address"));
        let linked = command.arg("-Wl,--gc-sections").arg("-o").arg(output).output().at(&self.clang.path)?;
        let messages = String::from_utf8_lossy(&linked.stderr);
        // GNU ld has it from 2.35 on.
        if !linked.status.success() && list.is_some() && messages.contains(LIST_FLAG) {
            return self.run_linker(objects, options, runtime_dir, output, None);
        }
        if !linked.status.success() && options.asan {
            self.clang.require_asan()?;
        }
        if messages.contains("undefined symbol: main\n") || messages.contains("undefined reference to `main'") {
            return Err(Error::Setup {
                problem: "the program has no `main`".into(),
                remedy: "name the host's source file too, or run a kernel alone with `asctwin kernel`".into(),
            });
        }
        if linked.status.success() {
            eprint!("{messages}");
            return Ok(());
        }
        let diagnosis = Diagnosis::of_linker(&messages);
        if !options.quiet {
            diagnosis.announce();
            eprint!("{messages}");
        }
        Err(Error::Link(diagnosis))
    }
}

/// Adds the spare objects that define what `objects` lack, as a linker takes them from an archive.
pub fn add_needed(objects: &mut Vec<Object>, spare: Vec<Object>) -> Result<()> {
    let symbols = |object: &Object| Elf::read(&object.path).map(|elf| elf.symbols);
    let mut spare = spare.into_iter().map(|object| Ok((symbols(&object)?, object))).collect::<Result<Vec<_>>>()?;
    let mut linked = objects.iter().map(symbols).collect::<Result<Vec<_>>>()?.concat();
    loop {
        let defined: HashSet<_> =
            linked.iter().filter(|symbol| symbol.is_exported()).map(|symbol| &symbol.name).collect();
        let used: HashSet<_> =
            linked.iter().filter(|symbol| symbol.is_undefined()).map(|symbol| &symbol.name).collect();
        let is_missing =
            |symbol: &Symbol| symbol.is_exported() && used.contains(&symbol.name) && !defined.contains(&symbol.name);
        let Some(place) = spare.iter().position(|(symbols, _)| symbols.iter().any(is_missing)) else {
            return Ok(());
        };
        let (symbols, object) = spare.remove(place);
        linked.extend(symbols);
        objects.push(object);
    }
}

/// Where things are kept that built programs and configured projects go on needing.
pub fn data_dir() -> Result<PathBuf> {
    user_folder("ASCTWIN_DATA_DIR", "XDG_DATA_HOME", ".local/share")
}

/// The runtime is linked from `cached`. It is looked for in `folder`, and then beside the program, for one that is
/// copied to another machine.
fn runtime_link_flags(cached: &Path, folder: &Path) -> Vec<OsString> {
    let mut flags = vec!["-L".into(), cached.into()];
    flags.extend(
        [folder, Path::new("$ORIGIN")]
            .into_iter()
            .flat_map(|path| ["-Xlinker".into(), "-rpath".into(), "-Xlinker".into(), path.into()]),
    );
    flags.extend(
        ["-Wl,--push-state,--no-as-needed", "-lasctwin_runtime", "-Wl,--pop-state", "-pthread"].map(OsString::from),
    );
    // The runtime hears of memory that the host saves to a file, or compares.
    flags.push("-Wl,--wrap=write,--wrap=fwrite,--wrap=memcmp,--wrap=bcmp".into());
    flags
}

/// The files that were linked, and those that would be taken for a library among them if they came to exist.
fn with_rivals(linked: &[PathBuf], mut folders: Vec<PathBuf>) -> Vec<PathBuf> {
    let is_library = |file: &&PathBuf| file.extension().is_some_and(|extension| extension == "a" || extension == "so");
    let libraries = || linked.iter().filter(is_library);
    folders.extend(
        libraries().filter_map(|library| library.parent()).chain([Path::new("/usr/local/lib")]).map(Path::to_owned),
    );
    let names = libraries().filter_map(|library| library.file_name());
    let places = names.flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    let rivals = places.flat_map(|place| ["a", "so"].map(|kind| place.with_extension(kind)));
    BTreeSet::from_iter(rivals.chain(linked.iter().cloned())).into_iter().collect()
}
