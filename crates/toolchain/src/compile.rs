//! One source file in, one ordinary object out.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs, io, thread};

use asctwin_arch::CoreKind;

use crate::cache::Key;
use crate::core_tests::CoreTests;
use crate::depends::{Inputs, dependency_flags, read_dependencies};
use crate::elf::Elf;
use crate::error::At;
use crate::source::Sources;
use crate::{BuildOptions, Diagnosis, Error, Result, Toolchain, host_code, kernels, passes};

const OBJECT: &str = "object.o";
const DEPENDENCIES: &str = "dependencies";
/// Errors that the extra declarations of a precompiled header cannot have caused.
const PLAIN_MISTAKES: [&str; 8] = [
    "undeclared identifier",
    "no member named",
    "no template named",
    "no type named",
    "no matching",
    "unknown type name",
    "file not found",
    "expected ';'",
];
const SYSTEM_FOLDERS: [&str; 4] = ["/usr/include", "/usr/lib", "/usr/bin", "/lib"];

/// Something to link: an object in the cache, or the user's own object or library.
#[derive(Clone, Debug)]
pub struct Object {
    pub path: PathBuf,
}

impl Object {
    /// Every file that the compiler read for an object in the cache.
    pub fn dependencies(&self) -> Result<Vec<PathBuf>> {
        read_dependencies(&self.path.with_file_name(DEPENDENCIES))
    }
}

impl Toolchain {
    /// Compiles one source file, or finds it in the cache. The compiler's messages go to standard error.
    pub fn compile(&self, source: &Path, options: &BuildOptions) -> Result<Object> {
        if source.extension().is_some_and(|extension| ["o", "a", "so"].iter().any(|linkable| extension == *linkable)) {
            return Ok(Object { path: source.canonicalize().at(source)? });
        }
        let project_flags = options.project_flags();
        let sources = Sources::scan(source, &project_flags)?;
        let mut key = Key::default();
        key.bytes(self.bundle.recipe).bytes(&self.clang.identity).bytes(self.bundle.headers.hash);
        key.bytes(format!("{:?}", self.bundle.calls));
        key.words(options.pass_flags(CoreKind::Vector))
            .words(self.overflow_flags(options)?)
            .compile_flags(&project_flags);
        key.bytes([options.auto_sync, options.relocatable].map(u8::from));
        if source.is_relative() || !project_flags.is_empty() {
            key.words([env::current_dir().at(".")?]);
        }
        sources.add_to(&mut key);

        let entry = self.cache.derive("objects", &key, |entry| {
            let work = self.cache.scratch()?;
            let overlay = sources.overlay(work.path())?;
            let mut job = Job { toolchain: self, source, options, project_flags, sources, overlay, work: work.path() };
            job.run(entry, &key.finish())
        })?;
        Ok(Object { path: entry.join(OBJECT) })
    }

    /// Compiles several source files side by side.
    pub fn compile_all(&self, sources: &[impl AsRef<Path>], options: &BuildOptions) -> Result<Vec<Object>> {
        let sources: Vec<_> = sources.iter().map(AsRef::as_ref).collect();
        let share = sources.len().div_ceil(thread::available_parallelism().map_or(1, usize::from)).max(1);
        let compile = |some: &[&Path]| some.iter().map(|source| self.compile(source, options)).collect::<Vec<_>>();
        thread::scope(|scope| {
            let threads: Vec<_> = sources.chunks(share).map(|some| scope.spawn(|| compile(some))).collect();
            threads.into_iter().flat_map(joined).collect()
        })
    }

    /// Clang, set up to read the twin's headers as one pass does, for jobs other than compiling, such as `-E`.
    pub fn clang_command(&self, options: &BuildOptions, pass: CoreKind) -> Result<Command> {
        let mut command = self.clang.command();
        command
            .args(options.pass_flags(pass))
            .args(["-include", "asctwin/prelude.h"])
            .args(self.overflow_flags(options)?);
        command.args(options.project_flags());
        command.arg("-isystem").arg(self.include_dir()?).args(["-x", "c++"]);
        Ok(command)
    }
}

struct Job<'a> {
    toolchain: &'a Toolchain,
    source: &'a Path,
    options: &'a BuildOptions,
    project_flags: Vec<OsString>,
    sources: Sources,
    /// The flags that show clang the rewritten sources.
    overlay: Vec<OsString>,
    work: &'a Path,
}

/// One run of clang for one pass.
struct Attempt {
    pass: CoreKind,
    precompiled: bool,
    output: Output,
}

impl Job<'_> {
    fn run(&mut self, entry: &Path, unit: &str) -> Result<Inputs> {
        let scanned = self.sources.paths();
        let mut dependencies = Vec::new();
        let (on_vector, on_cube) = thread::scope(|scope| {
            let expected = passes::expects_cube_pass(&self.sources, self.options);
            let on_cube = expected.then(|| scope.spawn(|| self.attempt(CoreKind::Cube, true)));
            (self.attempt(CoreKind::Vector, true), on_cube.map(joined))
        });
        let mut vector = self.finish(on_vector?, &mut dependencies)?;
        let mut cube = None;
        if passes::needs_cube_pass(&vector, self.options, self.toolchain.bundle.calls, || {
            self.tests_for_core(&dependencies)
        }) {
            let on_cube = on_cube.filter(|_| self.sources.paths() == scanned);
            let on_cube = on_cube.unwrap_or_else(|| self.attempt(CoreKind::Cube, true))?;
            cube = Some(self.finish(on_cube, &mut dependencies)?);
        }

        let is_device_library = || kernels::kernels(&vector).is_empty() && self.sources.mention(&["__aicore__"]);
        if !self.options.relocatable && !is_device_library() {
            host_code::stop_watching(&mut vector);
        }
        passes::join(&mut vector, cube.as_mut(), unit, self.options, self.toolchain.bundle.calls)
            .map_err(|problem| Error::Input { path: self.source.to_owned(), problem })?;
        match cube {
            Some(cube) => self.merge([vector, cube], &entry.join(OBJECT))?,
            None => vector.write(&entry.join(OBJECT))?,
        }

        dependencies.sort();
        dependencies.dedup();
        dependencies.retain(|file| !file.starts_with(self.work));
        fs::write(entry.join(DEPENDENCIES), crate::make_rule("target".as_ref(), &dependencies)).at(entry)?;
        dependencies.retain(|file| !scanned.contains(file));
        Ok(Inputs { files: dependencies, folders: self.sources.folders(), changed: self.sources.changed() })
    }

    fn file(&self, pass: CoreKind, extension: &str) -> PathBuf {
        self.work.join(format!("{pass:?}.{extension}"))
    }

    fn attempt(&self, pass: CoreKind, may_precompile: bool) -> Result<Attempt> {
        let find = || self.toolchain.precompiled(&self.sources, &self.options.pass_flags(pass), &self.project_flags);
        let precompiled = may_precompile.then(find).flatten();
        let output = self.clang(pass, precompiled.as_deref(), "-c")?;
        Ok(Attempt { pass, precompiled: precompiled.is_some(), output })
    }

    /// Tries again for as long as we may be to blame for how an attempt went.
    fn finish(&mut self, mut attempt: Attempt, dependencies: &mut Vec<PathBuf>) -> Result<Elf> {
        let pass = attempt.pass;
        loop {
            let succeeded = attempt.output.status.success();
            if !succeeded {
                let messages = String::from_utf8_lossy(&attempt.output.stderr);
                let is_plain = |line: &str| PLAIN_MISTAKES.iter().any(|mistake| line.contains(mistake));
                if messages.lines().filter(|line| line.contains("error: ")).all(is_plain) {
                    return Err(self.failure(&attempt));
                }
                // A failed compilation does not list what it read.
                self.clang(pass, None, "-M")?;
            }
            let read = read_dependencies(&self.file(pass, "d"));
            if self.rewrite_missed_headers(read.as_deref().unwrap_or_default())? {
                attempt = self.attempt(pass, attempt.precompiled)?;
            } else if succeeded {
                // The cube pass would repeat the warnings.
                if pass == CoreKind::Vector {
                    show(&attempt.output.stderr);
                }
                dependencies.extend(read?);
                return Elf::read(&self.file(pass, "o"));
            } else if attempt.precompiled {
                attempt = self.attempt(pass, false)?;
            } else {
                return Err(self.failure(&attempt));
            }
        }
    }

    fn failure(&self, attempt: &Attempt) -> Error {
        let diagnosis = Diagnosis::of_compiler(&attempt.output.stderr);
        if !self.options.quiet {
            diagnosis.announce();
            show(&attempt.output.stderr);
            if attempt.pass == CoreKind::Cube {
                eprintln!("note: this happened while compiling for the cube core");
            }
        }
        Error::Compile(self.source.to_owned(), diagnosis)
    }

    fn users_files<'f>(&self, files: &'f [PathBuf]) -> impl Iterator<Item = &'f PathBuf> {
        let is_system = |file: &PathBuf| SYSTEM_FOLDERS.iter().any(|folder| file.starts_with(folder));
        files.iter().filter(move |file| !is_system(file) && !file.starts_with(self.toolchain.cache.root()))
    }

    /// Whether the user's flags, or one of their files among those that clang has `read`, tell the kinds of core apart.
    fn tests_for_core(&self, read: &[PathBuf]) -> bool {
        let Ok(files) = self.users_files(read).map(fs::read).collect::<io::Result<Vec<_>>>() else { return true };
        let flags = self.project_flags.iter().map(|flag| flag.as_encoded_bytes());
        let texts = flags.chain(files.iter().map(Vec::as_slice));
        CoreTests::of(self.options.chip.arch, &self.toolchain.bundle.headers).are_in(texts)
    }

    /// Rewrites the headers that were included through a macro; says whether any needed it.
    fn rewrite_missed_headers(&mut self, read: &[PathBuf]) -> Result<bool> {
        let users: Vec<_> = self.users_files(read).collect();
        let found = self.sources.add_missed(users.into_iter());
        if found {
            self.overlay = self.sources.overlay(self.work)?;
        }
        Ok(found)
    }

    fn clang(&self, pass: CoreKind, precompiled: Option<&Path>, action: &str) -> Result<Output> {
        let mut command = self.toolchain.clang_command(self.options, pass)?;
        command.args(precompiled.into_iter().flat_map(|file| ["-include-pch".as_ref(), file]));
        command.args(&self.overlay).args(dependency_flags(&self.file(pass, "d")));
        command.args([action, "-o"]).arg(self.file(pass, "o"));
        if io::stderr().is_terminal() && env::var_os("NO_COLOR").is_none() {
            command.arg("-fcolor-diagnostics");
        }
        command.arg("--").arg(self.source).output().at(&self.toolchain.clang.path)
    }

    fn merge(&self, passes: [Elf; 2], object: &Path) -> Result<()> {
        let linker = self.toolchain.clang.lld.as_deref().unwrap_or(Path::new("ld"));
        let mut command = Command::new(linker);
        for (elf, pass) in passes.into_iter().zip([CoreKind::Vector, CoreKind::Cube]) {
            elf.write(&self.file(pass, "o"))?;
            command.arg(self.file(pass, "o"));
        }
        let merged = command.arg("-r").arg("-o").arg(object).output().at(linker)?;
        show(&merged.stderr);
        let diagnosis = || Diagnosis::of_linker(&String::from_utf8_lossy(&merged.stderr));
        if merged.status.success() { Ok(()) } else { Err(Error::Link(diagnosis())) }
    }
}

fn joined<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// As bytes, since quoted source lines may be in any encoding.
fn show(messages: &[u8]) {
    asctwin_console::write_err(messages);
}
