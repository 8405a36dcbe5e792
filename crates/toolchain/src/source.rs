//! The user's files behind one source file, and the overlay that shows clang their rewritten text.

mod arrays;
mod casts;
mod globals;
mod rewrite;

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use asctwin_cxx::{directives, mentions};
use serde_json::json;

use crate::cache::Key;
use crate::error::At;
use crate::flags::{flag_values, header_folders};
use crate::{Error, Result};

const LARGEST_SOURCE: u64 = 256 << 20;

#[derive(Default)]
struct SourceFile {
    /// As clang will spell it, which may be through links and `..`.
    path: PathBuf,
    text: Vec<u8>,
    includes: Vec<PathBuf>,
    macros: Vec<Vec<u8>>,
}

/// A source file and the headers that it seems to include. Conditions are ignored, so there may be too many, and
/// macros are not expanded, so there may be too few: clang's own list of dependencies has the last word.
pub struct Sources {
    files: Vec<SourceFile>,
    seen: HashSet<PathBuf>,
    search_path: Vec<PathBuf>,
}

impl Sources {
    pub fn scan(source: &Path, flags: &[OsString]) -> Result<Self> {
        let text = read_source(source)?;
        let search_path = header_folders(flags);
        let mut sources = Self { files: Vec::new(), seen: HashSet::new(), search_path };
        sources.add(source, text);
        for forced in flag_values(flags, &["-include", "-imacros"]) {
            sources.include(Path::new("."), Path::new(forced));
        }
        Ok(sources)
    }

    fn add(&mut self, path: &Path, text: Vec<u8>) {
        self.seen.insert(normalized(path));
        let (mut file, mut probed) = (SourceFile { path: path.to_owned(), ..SourceFile::default() }, Vec::new());
        for directive in directives(&text) {
            file.includes.extend(directive.included().map(header_name));
            probed.extend(directive.probed().map(header_name));
            let set = directive.of(&["define", "undef"]).and_then(<[_]>::first);
            file.macros.extend(set.map(|name| name.bytes().into_owned()));
        }
        let includes = [file.includes.clone(), probed].concat();
        self.files.push(SourceFile { text, ..file });
        for name in includes {
            self.include(path.parent().unwrap_or(Path::new("")), &name);
        }
    }

    fn include(&mut self, beside: &Path, name: &Path) {
        let folders = [beside].into_iter().chain(self.search_path.iter().map(PathBuf::as_path));
        for path in folders.map(|folder| folder.join(name)).filter(|path| path.is_file()).collect::<Vec<_>>() {
            if !self.seen.contains(&normalized(&path))
                && let Ok(text) = fs::read(&path)
            {
                self.add(&path, text);
            }
        }
    }

    /// Adds those of clang's dependencies that the scan missed and that need rewriting; says whether there were any.
    pub fn add_missed<'a>(&mut self, dependencies: impl Iterator<Item = &'a PathBuf>) -> bool {
        let before = self.files.len();
        for path in dependencies {
            if !self.contains(path)
                && let Ok(text) = fs::read(path)
                && rewrite::rewrite(&text).is_some()
            {
                self.add(path, text);
            }
        }
        self.files.len() > before
    }

    pub fn paths(&self) -> HashSet<PathBuf> {
        self.files.iter().map(|file| file.path.clone()).collect()
    }

    /// Where a new header would be found before one that was read.
    pub fn folders(&self) -> Vec<PathBuf> {
        let beside = self.files.iter().filter_map(|file| file.path.parent());
        let folders = beside.chain(self.search_path.iter().map(PathBuf::as_path));
        folders.chain([Path::new("/usr/local/include")]).map(Path::to_owned).collect()
    }

    /// Whether any of the files has an `#include` of a header with this file name.
    pub fn includes(&self, header: &str) -> bool {
        self.files.iter().flat_map(|file| &file.includes).any(|name| name.ends_with(header))
    }

    fn contains(&self, path: &Path) -> bool {
        self.seen.contains(&normalized(path))
    }

    pub fn add_to(&self, key: &mut Key) {
        for file in &self.files {
            key.words([&file.path]).bytes(&file.text);
        }
    }

    /// Whether any file has been edited since it was scanned.
    pub fn changed(&self) -> bool {
        self.files.iter().any(|file| fs::read(&file.path).ok().as_ref() != Some(&file.text))
    }

    /// Whether any of `words` occurs outside comments and literals.
    pub fn mention(&self, words: &[&str]) -> bool {
        self.files.iter().any(|file| mentions(&file.text, words))
    }

    /// The names that the files `#define` or `#undef`.
    pub fn macros(&self) -> impl Iterator<Item = &[u8]> {
        self.files.iter().flat_map(|file| &file.macros).map(Vec::as_slice)
    }

    /// Writes the rewritten files into `folder`, and returns the flags that make clang read them under the user's names.
    pub fn overlay(&self, folder: &Path) -> Result<Vec<OsString>> {
        let mut roots = Vec::new();
        for file in &self.files {
            let Some(text) = rewrite::rewrite(&file.text) else { continue };
            let copy = folder.join(format!("rewritten-{}", roots.len()));
            fs::write(&copy, text).at(&copy)?;
            let name = normalized(&file.path);
            let name = name.to_str().ok_or_else(|| input_error(&file.path, "the path is not valid UTF-8"))?;
            roots.push(json!({ "type": "file", "name": name, "external-contents": copy.to_string_lossy() }));
        }
        let overlay = folder.join("overlay.json");
        fs::write(&overlay, json!({ "version": 0, "use-external-names": false, "roots": roots }).to_string())
            .at(&overlay)?;
        Ok(vec!["-ivfsoverlay".into(), overlay.into()])
    }
}

pub fn header_name(bytes: Vec<u8>) -> PathBuf {
    OsString::from_vec(bytes).into()
}

fn input_error(path: &Path, problem: &str) -> Error {
    Error::Input { path: path.to_owned(), problem: problem.into() }
}

fn read_source(path: &Path) -> Result<Vec<u8>> {
    let metadata = path.metadata().at(path)?;
    if !metadata.is_file() {
        return Err(input_error(
            path,
            "not a file; name the source files, or build a CMake project after `asctwin env`",
        ));
    }
    if metadata.len() > LARGEST_SOURCE {
        return Err(input_error(path, &format!("a source file may have {} MiB at most", LARGEST_SOURCE >> 20)));
    }
    let text = fs::read(path).at(path)?;
    match text[..] {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Err(input_error(path, "the file is in UTF-16; save it as UTF-8")),
        _ if text.starts_with(b"\x7fELF") => {
            Err(input_error(path, "this is a built program, not source; it runs by itself"))
        }
        _ => Ok(text),
    }
}

/// The absolute path without `.` and `..`, which is how clang looks a file up in an overlay.
fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        if component == std::path::Component::ParentDir {
            result.pop();
        } else {
            result.push(component);
        }
    }
    result
}
