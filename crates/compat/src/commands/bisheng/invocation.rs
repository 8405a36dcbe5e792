//! Reads a command line of the device's compiler.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use asctwin_arch::Chip;
use asctwin_toolchain::{BuildOptions, expand_response_files};

use super::device_flags::{self, Sides};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Language {
    AscendC,
    Cxx,
    C,
}

#[derive(PartialEq, Debug)]
pub enum Input {
    Source(PathBuf, Language),
    /// An object, a library or a flag; their order matters.
    ForLinker(OsString),
}

#[derive(Default)]
pub enum Goal {
    /// An executable or a shared library.
    #[default]
    Program,
    Archive,
    Objects,
    /// Something that clang does alone, such as `-E`.
    Inspect(String),
}

/// The `make` rule that `-MD` asks for.
#[derive(Default)]
pub struct Rule {
    pub wanted: bool,
    pub target: Option<OsString>,
    pub file: Option<PathBuf>,
}

#[derive(Default)]
pub struct Invocation {
    pub goal: Goal,
    pub inputs: Vec<Input>,
    pub output: Option<PathBuf>,
    pub rule: Rule,
    pub options: BuildOptions,
}

/// Options whose value is joined to the name or is the next word.
const WITH_VALUE: &[&str] = &[
    "-Xlinker",
    "-Xclang",
    "-mllvm",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-include",
    "-MF",
    "-MT",
    "-MQ",
    "-I",
    "-D",
    "-U",
    "-L",
    "-l",
    "-o",
    "-x",
    "-z",
];
/// Beginnings of flags for what the twin decides itself: it always optimises a little, always keeps debug information,
/// and always checks. `-ffast-math` only permits other roundings, and the strict ones are among those.
const IGNORED: &[&str] = &[
    "--run-mode",
    "--sanitizer",
    "-O",
    "-g",
    "-flto",
    "-fPIC",
    "-fpic",
    "-fPIE",
    "-fpie",
    "-fomit-frame-pointer",
    "-ffast-math",
    "-std=c++1",
    "-std=gnu++1",
    "-MP",
    "-Wl,--strip-",
];
const FOR_LINKER: &[&str] =
    &["-Wl,", "-shared", "--shared", "-static", "-rdynamic", "-pie", "-no-pie", "-fuse-ld", "-nostdlib"];
const FOR_BOTH: &[&str] =
    &["--gcc-toolchain", "--sysroot", "-stdlib", "-fopenmp", "--coverage", "-fprofile-", "-fsanitize="];

impl Input {
    pub fn source(&self) -> Option<(&Path, Language)> {
        match self {
            Self::Source(path, language) => Some((path, *language)),
            Self::ForLinker(_) => None,
        }
    }
}

impl Invocation {
    /// `root` is our installation, whose header folders need no `-I`.
    pub fn parse(words: &[OsString], root: &Path) -> anyhow::Result<Self> {
        let mut this = Self::default();
        let mut language = None;
        let (mut words, mut sides) = (as_text(words)?.into_iter(), Sides::default());
        while let Some(word) = words.next() {
            if let Some((name, joined)) = WITH_VALUE.iter().find_map(|name| Some((*name, word.strip_prefix(name)?)))
                && word != "-lib"
            {
                let value =
                    if joined.is_empty() { words.next() } else { Some(joined.trim_start_matches('=').to_owned()) };
                let value = value.with_context(|| format!("{name} needs a value"))?;
                if ["-D", "-U"].contains(&name) {
                    sides.note_macro(name, &value)?;
                }
                match name {
                    // Any other word for the device's optimiser leaves the meaning alone.
                    "-mllvm" => device_flags::check(&value)?,
                    "-x" => language = language_named(&value)?,
                    "-I" | "-isystem"
                        if Path::new(&value).starts_with(root) && !Path::new(&value).starts_with(root.join("opp")) =>
                    {
                        // Folders further down, such as `include/aclnn`, do add names.
                        if Path::new(&value).is_dir() && !Path::new(&value).join("kernel_operator.h").exists() {
                            this.options.compile_flags.extend(["-idirafter".into(), value.into()]);
                        }
                    }
                    _ => this.take_option(name, value),
                }
            } else if word == "--asc-aicore-lang" || word == "--cce-aicore-lang" {
                language = Some(Language::AscendC);
            } else if word.starts_with('-') {
                if !sides.take(&word) {
                    this.take_flag(word)?;
                }
            } else {
                this.inputs.push(input(word, language)?);
            }
        }
        Ok(this)
    }

    fn take_option(&mut self, name: &str, value: String) {
        match name {
            "-o" => self.output = Some(value.into()),
            "-MF" => self.rule.file = Some(value.into()),
            "-MT" | "-MQ" => self.rule.target = Some(value.into()),
            "-L" | "-l" | "-z" | "-Xlinker" => self.inputs.extend([name.into(), value.into()].map(Input::ForLinker)),
            _ => self.options.compile_flags.extend([name.into(), value.into()]),
        }
    }

    fn take_flag(&mut self, flag: String) -> anyhow::Result<()> {
        let is_among = |beginnings: &[&str]| beginnings.iter().any(|beginning| flag.starts_with(beginning));
        match flag.split_once('=').unwrap_or((&flag, "")) {
            ("-c", _) => self.goal = Goal::Objects,
            ("-dc", _) => (self.goal, self.options.relocatable) = (Goal::Objects, true),
            ("-lib" | "--cce-build-static-lib", _) => self.goal = Goal::Archive,
            ("-E" | "-M" | "-MM" | "-fsyntax-only", _) => self.goal = Goal::Inspect(flag),
            ("-MD" | "-MMD", _) => self.rule.wanted = true,
            ("-O0", _) => self.options.optimize = false,
            ("-O1" | "-O2" | "-O3", _) => self.options.optimize = true,
            ("-fsanitize", "address") => self.options.asan = true,
            ("--enable-simt", _) => bail!("--enable-simt is for Ascend 950, which the twin does not model"),
            ("--cce-auto-sync", "off" | "false" | "0") => self.options.auto_sync = false,
            ("--cce-auto-sync", "" | "on" | "true" | "1") => self.options.auto_sync = true,
            ("--npu-arch" | "--npu-soc" | "--cce-soc-version", name) => {
                let chip = Chip::named(name)?;
                // An architecture does not undo the choice of one of its chips.
                if !name.starts_with("dav-") || chip.arch.number != self.options.chip.arch.number {
                    self.options.chip = chip;
                }
            }
            ("--cce-aicore-arch", core) => {
                // Such as `dav-c220-vec`: the twin compiles for both kinds of core whichever is named.
                let has_core =
                    |chip: &&Chip| core.split('-').nth(1).is_some_and(|tag| chip.arch.tag.eq_ignore_ascii_case(tag));
                let chip = [self.options.chip].into_iter().chain(Chip::all()).find(has_core);
                self.options.chip = chip.with_context(|| format!("the twin models no chip with the core `{core}`"))?;
            }
            ("-s" | "-Wl,-s" | "-pthread", _) => {}
            _ if is_among(&["--cce-", "-cce-"]) => device_flags::check(&flag)?,
            _ if is_among(IGNORED) => {}
            _ if is_among(FOR_LINKER) => self.inputs.push(Input::ForLinker(flag.into())),
            _ if is_among(FOR_BOTH) => {
                self.options.compile_flags.push(flag.clone().into());
                self.inputs.push(Input::ForLinker(flag.into()));
            }
            _ => self.options.compile_flags.push(flag.into()),
        }
        Ok(())
    }
}

fn language_named(name: &str) -> anyhow::Result<Option<Language>> {
    Ok(match name {
        "asc" | "cce" => Some(Language::AscendC),
        "c++" => Some(Language::Cxx),
        "c" => Some(Language::C),
        "none" => None,
        _ => bail!("the twin does not compile the language `{name}`"),
    })
}

fn input(word: String, language: Option<Language>) -> anyhow::Result<Input> {
    let by_extension = match Path::new(&word).extension().and_then(|extension| extension.to_str()) {
        Some("asc" | "cce") => Some(Language::AscendC),
        Some("cpp" | "cc" | "cxx") => Some(Language::Cxx),
        Some("c") => Some(Language::C),
        Some("aicpu") => bail!("{word} is for the AI CPU, which the twin does not model"),
        Some("o" | "a" | "so") => return Ok(Input::ForLinker(word.into())),
        _ => None,
    };
    Ok(match language.or(by_extension) {
        Some(language) => Input::Source(word.into(), language),
        None => Input::ForLinker(word.into()),
    })
}

fn as_text(words: &[OsString]) -> anyhow::Result<Vec<String>> {
    let mut text = Vec::new();
    for word in expand_response_files(words) {
        let word = word.to_str().with_context(|| format!("{} is not valid UTF-8", word.display()))?;
        ensure!(!word.starts_with('@'), "{word} cannot be read, has an open quote, or names itself");
        // CMake passes a whole group as one word if it is quoted.
        if word.starts_with("-Xaicore-start ") || word.starts_with("-Xhost-start ") {
            text.extend(word.split_whitespace().map(String::from));
        } else {
            text.push(word.to_owned());
        }
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> anyhow::Result<Invocation> {
        Invocation::parse(&line.split(' ').map(OsString::from).collect::<Vec<_>>(), Path::new("/cann"))
    }

    #[test]
    fn keeps_the_projects_flags_and_drops_the_devices() {
        let line = "-DN=4 -I inc -I/cann/include -O3 -g -mllvm -cce-aicore-record-overflow=true --cce-enable-print \
                    --cce-auto-sync=off --npu-soc=Ascend910B3 --npu-arch=dav-2201 -Wall -dc -x asc k.cpp -o k.o";
        let Invocation { options, inputs, goal, .. } = parse(line).unwrap();
        assert_eq!(options.compile_flags, ["-D", "N=4", "-I", "inc", "-Wall"]);
        assert_eq!((options.chip.name, options.auto_sync, options.relocatable), ("Ascend910B3", false, true));
        assert_eq!(inputs, [Input::Source("k.cpp".into(), Language::AscendC)]);
        assert!(matches!(goal, Goal::Objects));
    }

    #[test]
    fn keeps_the_order_of_a_link_and_never_strips() {
        let inputs = parse("main.o -s -lm libk.so.1 -Wl,-z,now").unwrap().inputs;
        assert_eq!(inputs, ["main.o", "-l", "m", "libk.so.1", "-Wl,-z,now"].map(|word| Input::ForLinker(word.into())));
    }

    #[test]
    fn a_core_names_its_chip() {
        assert_eq!(parse("--cce-aicore-arch=dav-m200-vec").unwrap().options.chip.arch.number, 2002);
        assert_eq!(
            parse("--npu-soc=Ascend910B3 --cce-aicore-arch=dav-c220-cube").unwrap().options.chip.name,
            "Ascend910B3"
        );
        assert!(parse("--cce-aicore-arch=dav-c100").is_err());
    }

    #[test]
    fn refuses_the_devices_flags_that_would_change_a_result() {
        let harmless = "--cce-res-usage --cce-simd-vf-fusion=false -mllvm -cce-aicore-dcci-insert-for-scalar=false \
                        -ffast-math -DN=1 -Xaicore-start -DN=1 -DM -Xaicore-end";
        assert_eq!(parse(harmless).unwrap().options.compile_flags, ["-D", "N=1", "-D", "N=1", "-D", "M"]);
        for (line, named) in [
            ("--cce-no-dcache-flush", "scalar cache"),
            ("-mllvm -cce-aicore-dcci-before-kernel-end=false", "scalar cache"),
            ("-mllvm=-cce-aicore-dcci-insert-for-scalar", "insert-for-scalar"),
            ("--cce-auto-sync=of", "auto-sync=of"),
            ("--cce-something-new", "something-new"),
            ("-Xhost-start -DN=1 -Xhost-end -Xaicore-start -DN=2 -Xaicore-end", "-DN=1 for one and -DN=2"),
            ("@missing", "cannot be read"),
        ] {
            assert!(parse(line).err().unwrap().to_string().contains(named), "{line}");
        }
    }

    #[test]
    fn names_what_the_twin_lacks() {
        for (line, named) in [("--npu-arch=dav-3510", "dav-3510"), ("--enable-simt", "950"), ("k.aicpu", "AI CPU")] {
            assert!(parse(line).err().unwrap().to_string().contains(named));
        }
    }
}
