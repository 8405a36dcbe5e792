//! Finds the Python files that go with TTK cases: one gives golden values, and one may reshape the generated inputs.

use std::fs;
use std::path::{Path, PathBuf};

use asctwin_arch::Chip;
use asctwin_compare::{Shape, dtype_name};
use asctwin_opdef::codes::format_macro;
use serde_json::{Map, Value, json};

use crate::call::{Argument, Call, Operand};
use crate::reference::{Plugin, Reference, Role};

type Fact<'a> = dyn Fn(&Operand) -> Value + 'a;

pub struct Plugins {
    /// Each file that registers something, with its text.
    files: Vec<(PathBuf, String)>,
    /// Holds the interpreters that they share.
    python: Reference,
}

/// The marks of a file that can register a function for this role: all of one row.
fn marks(role: Role) -> [&'static [&'static str]; 2] {
    match role {
        Role::Golden => [&["__golden__"], &["__spec__", "golden"]],
        Role::Input => [&["__input__"], &["__spec__", "customize_inputs"]],
    }
}

impl Plugins {
    pub fn among(files: &[PathBuf], timeout: Option<f64>) -> Self {
        let scripts = files.iter().filter(|file| file.extension().is_some_and(|extension| extension == "py"));
        let read = |file: &PathBuf| Some((file.clone(), String::from_utf8_lossy(&fs::read(file).ok()?).into_owned()));
        Self { files: scripts.filter_map(read).collect(), python: Reference::at(Path::new(""), timeout) }
    }

    /// The function that is registered under `name`. It is called with `keywords` too.
    pub fn find(&self, role: Role, name: &str, keywords: Map<String, Value>) -> Option<Reference> {
        let registers = |text: &str| {
            !name.is_empty()
                && ['"', '\''].iter().any(|quote| text.contains(&format!("{quote}{name}{quote}")))
                && marks(role).iter().any(|row| row.iter().all(|mark| text.contains(mark)))
        };
        let (path, _) = self.files.iter().find(|(_, text)| registers(text))?;
        Some(self.python.for_plugin(path, Plugin { role, name: name.to_owned(), keywords }))
    }
}

/// What such functions are told of a call, besides its inputs and attributes.
pub fn keywords(call: &Call, case: &str, chip: &Chip) -> Map<String, Value> {
    let mut keywords = Map::new();
    let format = |code| json!(format_macro(code).trim_start_matches("FORMAT_"));
    let original = |it: &Operand| -> Shape { it.original_shape.as_ref().unwrap_or(&it.shape).clone() };
    let facts: [(&str, &Fact); 5] = [
        ("dtypes", &|it| json!(dtype_name(it.dtype))),
        ("shapes", &|it| json!(it.shape)),
        ("ori_shapes", &|it| json!(original(it))),
        ("formats", &|it| format(it.format)),
        ("ori_formats", &|it| format(it.original_format)),
    ];
    for (side, arguments) in [("input", &call.inputs), ("output", &call.outputs)] {
        for (name, fact) in facts {
            let of = |argument: &Argument| match argument.is_list {
                true => argument.tensors.iter().map(fact).collect(),
                false => argument.tensors.first().map_or(Value::Null, fact),
            };
            keywords.insert(format!("{side}_{name}"), arguments.iter().map(of).collect());
        }
    }
    let names = [("testcase_name", case), ("full_soc_version", chip.name), ("short_soc_version", chip.family)];
    keywords.extend(names.map(|(key, name)| (key.to_owned(), name.into())));
    keywords
}
