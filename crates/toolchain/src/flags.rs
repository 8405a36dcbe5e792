//! What a compiler's flags and variables say besides their own text: the files that they name and the folders to search.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::{env, fs};

use crate::cache::Key;

const HEADER_PATHS: [&str; 2] = ["CPATH", "CPLUS_INCLUDE_PATH"];
const LIBRARY_PATHS: [&str; 1] = ["LIBRARY_PATH"];
/// The other variables that change what clang or the linker makes.
const SWITCHES: [&str; 4] = ["CCC_OVERRIDE_OPTIONS", "COMPILER_PATH", "SOURCE_DATE_EPOCH", "LD_RUN_PATH"];
/// Ends a response file that names itself.
const DEEPEST: usize = 8;

/// Puts the words of each `@file` in its place. One that cannot be read stays, for clang to refuse.
pub fn expand_response_files(flags: &[OsString]) -> Vec<OsString> {
    let expand = |flag: OsString| words_in(&flag).unwrap_or_else(|| vec![flag]);
    (0..DEEPEST).fold(flags.to_vec(), |flags, _| flags.into_iter().flat_map(expand).collect())
}

fn words_in(flag: &OsStr) -> Option<Vec<OsString>> {
    let mut text = fs::read(OsStr::from_bytes(flag.as_bytes().strip_prefix(b"@")?)).ok()?;
    text.retain(|&byte| byte != b'\r');
    let words = shlex::bytes::split(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text))?;
    Some(words.into_iter().map(OsString::from_vec).collect())
}

/// The values of the options `names`, whether joined to the name or in the next word.
pub(crate) fn flag_values<'a>(flags: &'a [OsString], names: &'a [&str]) -> impl Iterator<Item = &'a OsStr> {
    flags.iter().enumerate().filter_map(move |(at, flag)| {
        match names.iter().find_map(|name| flag.as_bytes().strip_prefix(name.as_bytes()))? {
            [] => flags.get(at + 1).map(OsString::as_os_str),
            value => Some(OsStr::from_bytes(value)),
        }
    })
}

/// The flags, and the words inside those such as `-Wl,-T,script` and `--config=file`.
fn with_inner_words(flags: &[OsString]) -> Vec<OsString> {
    let inner = flags.iter().flat_map(|flag| flag.as_bytes().split(|byte| b",=".contains(byte)));
    [flags, &expand_response_files(&Vec::from_iter(inner.map(|word| OsStr::from_bytes(word).into())))].concat()
}

fn folders_in(variables: &[&str]) -> Vec<PathBuf> {
    variables.iter().filter_map(env::var_os).flat_map(|list| Vec::from_iter(env::split_paths(&list))).collect()
}

pub(crate) fn header_folders(flags: &[OsString]) -> Vec<PathBuf> {
    let named = flag_values(flags, &["-I", "-isystem", "-iquote", "-idirafter"]).map(PathBuf::from);
    named.chain(folders_in(&HEADER_PATHS)).collect()
}

pub(crate) fn library_folders(flags: &[OsString]) -> Vec<PathBuf> {
    let words = with_inner_words(flags);
    flag_values(&words, &["-L"]).map(PathBuf::from).chain(folders_in(&LIBRARY_PATHS)).collect()
}

impl Key {
    pub(crate) fn compile_flags(&mut self, flags: &[OsString]) -> &mut Self {
        self.flags(flags, &HEADER_PATHS)
    }

    pub(crate) fn link_flags(&mut self, flags: &[OsString]) -> &mut Self {
        self.flags(flags, &LIBRARY_PATHS)
    }

    fn flags(&mut self, flags: &[OsString], paths: &[&str]) -> &mut Self {
        let words = with_inner_words(flags);
        for file in words.iter().map(PathBuf::from).filter(|path| path.is_file()) {
            self.stamp(&file);
        }
        let folders = folders_in(paths).into_iter().flat_map(|folder| std::path::absolute(folder.join(".")));
        self.words(&words).words(folders).words(SWITCHES.map(|name| env::var_os(name).unwrap_or_default()))
    }
}
