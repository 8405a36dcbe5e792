//! The options that a project's own build gives its compilers: from its CMake files, and from its library's list.

mod cmake;
mod library;
mod mentions;
mod selection;

use std::ffi::OsString;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use asctwin_arch::Chip;
use asctwin_toolchain::BuildOptions;

pub(crate) use self::cmake::syntax::parse as cmake_commands;
pub(crate) use self::cmake::value::words_in;
use self::cmake::value::{is_known, is_unset, spelled};
use crate::package::flags::{KEPT, WITH_VALUE};

const AUTO_SYNC: &str = "--cce-auto-sync";
/// These would make the project's objects differ from the twin's own, which they are linked with.
const FIXED_MACROS: [&str; 2] = ["_GLIBCXX_USE_CXX11_ABI", "_FORTIFY_SOURCE"];
/// The twin always writes the scalar cache back at the end of a kernel.
const UNMODELLED: [&str; 2] = ["--cce-no-dcache-flush", "-cce-aicore-dcci-before-kernel-end=false"];

/// Whose options are wanted.
pub struct Subject<'a> {
    pub op_type: &'a str,
    pub chip: &'a Chip,
    /// The folder that holds `op_host` and `op_kernel`, or a bare kernel's source.
    pub root: &'a Path,
    /// A library's outer CMake files build the whole of it, and say nothing of one operator.
    pub is_in_library: bool,
}

/// Words for a compiler, as one place of the project gives them.
#[derive(Clone, Debug)]
struct Stated {
    words: Vec<String>,
    origin: String,
    /// What a relative path starts from.
    folder: PathBuf,
}

#[derive(Debug, PartialEq)]
enum Flag {
    AutoSync(bool),
    /// With its name, such as `-D`. One that only changes the language has none.
    Valued(&'static str, String),
    Unmodelled(&'static str),
}

/// What is in use for one side, host or kernel.
#[derive(Default)]
pub struct Applied {
    /// Lines for the user.
    description: String,
    warnings: Vec<String>,
}

fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

fn macro_name(definition: &str) -> &str {
    definition.split(['=', '(']).next().unwrap_or_default()
}

/// Whether a flag turns automatic synchronisation on, if it plainly turns it on or off.
fn switch_in(word: &str) -> Option<bool> {
    match word.strip_prefix(AUTO_SYNC)?.to_ascii_lowercase().as_str() {
        "" | "=on" | "=true" | "=1" => Some(true),
        "=off" | "=false" | "=0" => Some(false),
        _ => None,
    }
}

fn mentions_auto_sync(word: &str) -> bool {
    !mentions::settings_in(&[word.to_owned()]).is_empty()
}

impl Stated {
    /// Other flags steer how the device's code is generated. A flag that cannot be worked out comes as its spelling.
    fn flags(&self) -> Vec<Result<Flag, String>> {
        let mut words = self.words.iter().flat_map(|word| words_in(word)).filter(|word| !is_unset(word));
        let mut flags = Vec::new();
        while let Some(mut word) = words.next() {
            if WITH_VALUE.contains(&word.as_str()) || word == "-mllvm" {
                word += &words.next().unwrap_or_default();
            }
            let valued = WITH_VALUE.iter().find_map(|name| Some((*name, word.strip_prefix(name)?.trim())));
            flags.push(match (switch_in(&word), valued) {
                _ if !is_known(&word) => Err(spelled(&word)),
                (Some(is_on), _) => Ok(Flag::AutoSync(is_on)),
                (None, None) if mentions_auto_sync(&word) => Err(word.clone()),
                (_, Some((name @ ("-D" | "-U"), value))) => Ok(Flag::Valued(name, value.to_owned())),
                (_, Some((name, value))) => Ok(Flag::Valued(name, self.folder.join(value).display().to_string())),
                _ if KEPT.iter().any(|start| word.starts_with(start)) => Ok(Flag::Valued("", word.clone())),
                _ => match UNMODELLED.into_iter().find(|flag| word.ends_with(flag)) {
                    Some(flag) => Ok(Flag::Unmodelled(flag)),
                    None => continue,
                },
            });
        }
        flags
    }
}

/// Adds a flag unless the command line, whose options are `given`, has the last word on it. Tells whether it did.
fn add(name: &str, value: &str, given: &BuildOptions, options: &mut BuildOptions) -> bool {
    let is_about = |definition: &String| macro_name(definition) == macro_name(value);
    let place = options.compile_flags.len() - given.compile_flags.len();
    match name {
        "" => options.compile_flags.insert(place, value.into()),
        "-D" | "-U" if given.defines.iter().any(is_about) || FIXED_MACROS.contains(&macro_name(value)) => return false,
        "-D" | "-U" => {
            options.defines.retain(|definition| !is_about(definition));
            options.defines.extend((name == "-D").then(|| value.to_owned()));
        }
        "-include" => {
            let file = Path::new(value);
            // One that is not beside the CMake file is looked for as any header is.
            let file = if file.exists() { file.as_os_str() } else { file.file_name().unwrap_or_default() };
            options.compile_flags.splice(place..place, [OsString::from(name), file.to_owned()]);
        }
        _ if Path::new(value).is_dir() => options.include_dirs.push(value.into()),
        _ => return false,
    }
    true
}

/// `auto_sync` is the command line's word on it, and `options` has its other flags, which win.
fn apply(side: &str, stated: &[Stated], auto_sync: Option<bool>, options: &mut BuildOptions) -> Result<Applied> {
    let (given, mut applied, mut parts) = (options.clone(), Applied::default(), Vec::new());
    let mut setting = Ok((true, "the default"));
    for place in stated {
        let mut used = Vec::new();
        for flag in place.flags() {
            match flag {
                Ok(Flag::AutoSync(is_on)) => setting = Ok((is_on, &place.origin)),
                Ok(Flag::Valued(name, value)) if add(name, &value, &given, options) => {
                    used.push(format!("{name}{}", if name == "-D" { value } else { shown(Path::new(&value)) }));
                }
                Ok(Flag::Valued(..)) => {}
                Ok(Flag::Unmodelled(flag)) => applied.warnings.push(format!(
                    "{}: the twin does not model `{flag}`, so a scalar store that is never written back goes unseen",
                    place.origin
                )),
                // It makes no difference whether this one is given.
                Err(word) if matches!(setting, Ok((is_on, _)) if switch_in(&word) == Some(is_on)) => {}
                Err(word) if mentions_auto_sync(&word) => setting = Err((word, &place.origin)),
                // The toolkit's own headers are the twin's, and host code that lacks a header says so itself.
                Err(word) if cmake::names_toolkit(&word) || side == "host" && !word.contains("-D") => {}
                Err(word) => applied.warnings.push(format!(
                    "{}: `{word}` is left out, because only CMake can work it out; give it on the command line",
                    place.origin
                )),
            }
        }
        parts.extend((!used.is_empty()).then(|| format!("{} ({})", used.join(" "), place.origin)));
    }
    if side == "kernel" {
        let (is_on, origin) = match (auto_sync, setting) {
            (Some(is_on), _) => (is_on, "the command line"),
            (None, Ok(setting)) => setting,
            (None, Err((word, origin))) => {
                bail!("{origin}: cannot tell what `{word}` here means for this kernel; give --auto-sync on or off")
            }
        };
        options.auto_sync = is_on;
        writeln!(applied.description, "automatic synchronisation: {} ({origin})", if is_on { "on" } else { "off" })?;
    }
    if !parts.is_empty() {
        writeln!(applied.description, "{side} options: {}", parts.join("; "))?;
    }
    Ok(applied)
}

impl Applied {
    /// Comes before the build, whose failure a warning may explain.
    pub fn show(&self) {
        print!("{}", self.description);
        self.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    }
}

impl Subject<'_> {
    fn commands(&self, folders: &[&Path]) -> Result<Vec<cmake::Command>> {
        cmake::read(self.root, folders, !self.is_in_library, self.chip)
    }

    pub fn apply_to_host(&self, options: &mut BuildOptions) -> Result<Applied> {
        let folder = self.root.join("op_host");
        apply("host", &selection::for_host(&self.commands(&[&folder])?, &folder), None, options)
    }

    pub fn apply_to_kernel(
        &self,
        source: &Path,
        auto_sync: Option<bool>,
        options: &mut BuildOptions,
    ) -> Result<Applied> {
        let commands = self.commands(&[&self.root.join("op_host"), source.parent().unwrap_or(self.root)])?;
        let mut stated = library::for_kernel(self, &commands)?;
        stated.extend(selection::for_kernel(self, &commands, source));
        stated.extend(mentions::unfollowed(&commands, selection::is_understood));
        apply("kernel", &stated, auto_sync, options)
    }
}

#[cfg(test)]
mod tests;
