//! The calls that our headers declare, and their parameters. They have no debug information, so their text is read.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use walkdir::WalkDir;

use crate::call::{Call, is_word};

/// What the calls that a macro declares begin with.
const USUAL_PARAMETERS: [&str; 3] = ["dst", "src0", "src1"];

static FOLDER: OnceLock<PathBuf> = OnceLock::new();
static DECLARED: LazyLock<Signatures> = LazyLock::new(|| {
    let mut signatures = Signatures::default();
    for entry in FOLDER.get().into_iter().flat_map(WalkDir::new).flatten() {
        signatures.read(&fs::read_to_string(entry.path()).unwrap_or_default());
    }
    signatures
});

/// Says where the headers are that the program was compiled with.
pub fn set_header_folder(folder: &Path) {
    FOLDER.get_or_init(|| folder.into());
}

struct Overload {
    parameters: Vec<String>,
    /// How many have no default.
    required: usize,
}

/// A name that only a macro declares has no overloads.
#[derive(Default)]
pub struct Signatures(HashMap<String, Vec<Overload>>);

/// The manual writes one parameter as `dst`, `dstLocal`, `dstGlobal` or `dstTensor`, and a first source with or without 0.
fn stem(parameter: &str) -> &str {
    let bare = ["Local", "Global", "Tensor"].iter().find_map(|kind| parameter.strip_suffix(kind)).unwrap_or(parameter);
    if bare == "src0" { "src" } else { bare }
}

fn last_word(text: &str) -> &str {
    text.trim_end().rsplit(|letter: char| !letter.is_ascii() || !is_word(letter as u8)).next().unwrap_or_default()
}

impl Signatures {
    pub fn ours() -> &'static Self {
        &DECLARED
    }

    fn read(&mut self, header: &str) {
        let call_at = |start| Call::at(header.as_bytes(), start);
        for (at, _) in header.match_indices("ASCTWIN_API ") {
            let Some(open) = header[at..].find('(').map(|open| at + open) else { continue };
            let name = last_word(&header[at..open]);
            let Some(call) = call_at(open - name.len()) else { continue };
            // A comma among a type's template arguments ends no parameter.
            let list = call.arguments.first().map_or(0, |first| first.start);
            let is_whole =
                |end: usize| header[list..end].matches('<').count() <= header[list..end].matches('>').count();
            let parameters = call.arguments.into_iter().filter(|parameter| is_whole(parameter.end));
            let parameters = parameters.map(|parameter| header[parameter].trim_end_matches(['\\', ' ']));
            let name_of =
                |parameter: &str| last_word(parameter.split(['=', '[']).next().unwrap_or_default()).to_owned();
            let required = parameters.clone().take_while(|parameter| !parameter.contains('=')).count();
            let overload = Overload { parameters: parameters.map(name_of).collect(), required };
            self.0.entry(name.to_owned()).or_default().push(overload);
        }
        for call in header.match_indices("\nASCTWIN_").filter_map(|(at, _)| call_at(at + 1)) {
            call.arguments
                .first()
                .into_iter()
                .for_each(|name| _ = self.0.entry(header[name.clone()].to_owned()).or_default());
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Which of `count` arguments goes to `parameter`, unless the overloads disagree.
    pub fn place_of(&self, name: &str, count: usize, parameter: &str) -> Option<usize> {
        let is_it = |name: &str| stem(name) == stem(parameter);
        let overloads = self.0.get(name).into_iter().flatten();
        let fitting: Vec<_> =
            overloads.filter(|overload| (overload.required..=overload.parameters.len()).contains(&count)).collect();
        if fitting.is_empty() {
            // With no headers to read, a destination is all that is sure.
            return USUAL_PARAMETERS.into_iter().take(if self.0.is_empty() { 1 } else { usize::MAX }).position(is_it);
        }
        let mut places = fitting.iter().filter_map(|overload| overload.parameters.iter().position(|name| is_it(name)));
        places.next().filter(|&first| places.all(|place| place == first))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_number_of_arguments_picks_the_overload() {
        let mut signatures = Signatures::default();
        signatures.read(
            "ASCTWIN_API void Norm(const Tensor<A, B>& dstLocal, const Tensor<T>& src, int n = f(1, 2)) {}\n\
             ASCTWIN_API void Norm(Tensor& dst, Tensor& mean, Tensor& srcTensor, const int mask[]) {}\n\
             ASCTWIN_BINARY(Add, half)",
        );
        assert_eq!([2, 3, 4].map(|count| signatures.place_of("Norm", count, "src")), [Some(1), Some(1), Some(2)]);
        assert_eq!(signatures.place_of("Norm", 2, "dst"), Some(0));
        assert_eq!(signatures.place_of("Norm", 2, "mean"), None);
        assert_eq!(signatures.place_of("Add", 4, "src1"), Some(2));
        assert!(signatures.has("Add") && !signatures.has("half"));
    }
}
