//! The calls that our headers declare, and their parameters. They have no debug information, so their text is read.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use asctwin_cxx::{Call, Function, spell, tokens};
use walkdir::WalkDir;

/// What the calls that a macro declares begin with.
const USUAL_PARAMETERS: [&str; 3] = ["dst", "src0", "src1"];

static FOLDER: OnceLock<PathBuf> = OnceLock::new();
static DECLARED: LazyLock<Signatures> = LazyLock::new(|| {
    let mut signatures = Signatures::default();
    for entry in FOLDER.get().into_iter().flat_map(WalkDir::new).flatten() {
        signatures.read(&fs::read(entry.path()).unwrap_or_default());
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

impl Signatures {
    pub fn ours() -> &'static Self {
        &DECLARED
    }

    fn read(&mut self, header: &[u8]) {
        let tokens = tokens(header);
        for Function { name, parameters, .. } in Function::marked(&tokens, &["ASCTWIN_API"]) {
            let required = parameters.iter().take_while(|parameter| !parameter.has_default).count();
            let names =
                parameters.iter().map(|it| it.name.map(|name| name.spelling().into_owned()).unwrap_or_default());
            self.0.entry(name.spelling().into()).or_default().push(Overload { parameters: names.collect(), required });
        }
        // Our macros that declare a call begin a line, and take its name first.
        let declares =
            |&at: &usize| tokens[at].text.starts_with(b"ASCTWIN_") && header[..tokens[at].start].ends_with(b"\n");
        for call in (0..tokens.len()).filter(declares).filter_map(|at| Call::at(&tokens, at)) {
            if let Some(name) = call.arguments.first() {
                self.0.entry(spell(name)).or_default();
            }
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
            b"ASCTWIN_API void Norm(const Tensor<A, B>& dstLocal, const Tensor<T>& src, int n = f(1, 2)) {}\n\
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
