//! Picks, among a project's CMake commands, those that give options to one operator's kernel or host code.

use std::path::Path;

use super::cmake::Command;
use super::cmake::value::is_known;
use super::{Stated, Subject};
use crate::prototype::{chip_named, family};

const SCOPES: [&str; 6] = ["PRIVATE", "PUBLIC", "INTERFACE", "SYSTEM", "BEFORE", "AFTER"];
const TARGET_MAKERS: [&str; 5] =
    ["ascendc_library", "ascendc_fatbin_library", "add_library", "add_executable", "target_sources"];

impl Subject<'_> {
    /// Whether a list of compute units takes in our chip, as an empty one does.
    pub(super) fn is_among(&self, units: &[String]) -> bool {
        let is_ours = |unit: &String| chip_named(unit).is_ok_and(|chip| family(chip) == family(self.chip));
        units.is_empty() || units.iter().any(is_ours)
    }
}

/// What `target_compile_definitions`, `include_directories` and their kin say, and of which target if of any.
fn general(command: &Command) -> Option<(Option<&str>, Stated)> {
    let (is_of_target, kind) = match command.name.split_once('_')? {
        ("target" | "ascendc", kind) => (true, kind),
        ("add", kind) => (false, kind),
        _ => (false, command.name.as_str()),
    };
    let prefix = match kind {
        "compile_options" | "definitions" => "",
        "compile_definitions" => "-D",
        "include_directories" => "-I",
        _ => return None,
    };
    let (target, words) = command.arguments.split_at_checked(is_of_target.into())?;
    let words: Vec<_> = words.iter().filter(|word| !SCOPES.contains(&word.as_str())).cloned().collect();
    Some((target.first().map(String::as_str), command.stating(&words, prefix)))
}

/// Those for all operators come first, as in the vendor's build, so that an operator's own have the last word.
pub fn for_kernel(subject: &Subject, commands: &[Command], source: &Path) -> Vec<Stated> {
    let makers = || commands.iter().filter(|command| TARGET_MAKERS.contains(&command.name.as_str()));
    let builds_it = |maker: &Command| {
        maker.arguments.iter().any(|word| maker.folder.join(word).canonicalize().is_ok_and(|file| file == source))
    };
    let (mut shared, mut own) = (Vec::new(), Vec::new());
    for command in commands {
        let op_type = match command.name.as_str() {
            "add_ops_compile_options" => command.arguments.first(),
            "npu_op_kernel_options" => command.arguments.get(1),
            _ => None,
        };
        if let Some(op_type) = op_type {
            let values = |keyword| command.values(keyword, &["COMPUTE_UNIT", "OPTIONS"]);
            let (units, stated) = (values("COMPUTE_UNIT"), command.stating(&values("OPTIONS"), ""));
            if !units.iter().chain([op_type]).all(|word| is_known(word)) {
                own.push(stated.doubted());
            } else if subject.is_among(&units) && op_type == "ALL" {
                shared.push(stated);
            } else if subject.is_among(&units) && op_type == subject.op_type {
                own.push(stated);
            }
        } else if let Some((target, stated)) = general(command) {
            let of_target = || makers().filter(|maker| maker.arguments.first().map(String::as_str) == target);
            let applies = match target {
                // Such a library holds nothing but kernels, so one whose sources are not known may well hold this one.
                Some(_) if command.name.starts_with("ascendc_") => {
                    let is_listed = |maker: &Command| maker.arguments[1..].iter().all(|word| is_known(word));
                    of_target().any(builds_it) || !of_target().any(is_listed)
                }
                Some(_) => of_target().any(builds_it),
                None => makers().any(|maker| maker.folder.starts_with(&command.folder) && builds_it(maker)),
            };
            shared.extend(applies.then_some(stated));
        }
    }
    shared.into_iter().chain(own).collect()
}

/// `folder` is the operator's `op_host`.
pub fn for_host(commands: &[Command], folder: &Path) -> Vec<Stated> {
    let is_tiling = |target: &str| {
        let declares =
            |it: &Command| it.name == "npu_op_library" && it.arguments.first().is_some_and(|it| it == target);
        target.contains("tiling") || commands.iter().any(|it| declares(it) && it.arguments.contains(&"TILING".into()))
    };
    let stated = |command: &Command| {
        if command.name == "npu_op_code_gen" {
            let keywords = ["SRC", "PACKAGE", "OUT_DIR", "JOIN_OP_DEF", "COMPILE_OPTIONS"];
            return Some(command.stating(&command.values("COMPILE_OPTIONS", &keywords), ""));
        }
        let (target, stated) = general(command)?;
        target.map_or(folder.starts_with(&command.folder), is_tiling).then_some(stated)
    };
    commands.iter().filter_map(stated).collect()
}
