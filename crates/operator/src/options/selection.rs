//! Picks, among a project's CMake commands, those that give options to one operator's kernel or host code.

use std::path::Path;

use asctwin_opdef::{chip_named, family};

use super::cmake::value::is_known;
use super::cmake::{Command, LANGUAGE_FLAGS};
use super::mentions::settings_in;
use super::{Stated, Subject, library};

const SCOPES: [&str; 6] = ["PRIVATE", "PUBLIC", "INTERFACE", "SYSTEM", "BEFORE", "AFTER"];
const KEYWORDS: [&str; 3] = ["OP_NAME", "COMPUTE_UNIT", "OPTIONS"];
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
    let (is_of_target, kind) = match command.name.split_once('_').filter(|_| !command.is_call)? {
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

/// The operator, or `ALL`, that a command gives options to.
fn operator_of(command: &Command) -> Option<String> {
    let place = match command.name.as_str() {
        "add_ops_compile_options" => 0,
        "npu_op_kernel_options" => 1,
        _ => return None,
    };
    let placed = command.arguments.get(place).filter(|word| !KEYWORDS.contains(&word.as_str()));
    command.values("OP_NAME", &KEYWORDS).first().or(placed).cloned()
}

/// Whether each `--cce-auto-sync` in a command stands where options are looked for.
pub fn is_understood(command: &Command) -> bool {
    let has_all = |keywords| settings_in(&command.values("OPTIONS", keywords)) == settings_in(&command.arguments);
    match command.name.as_str() {
        LANGUAGE_FLAGS => true,
        "add_kernel_sources" => has_all(&library::KEYWORDS[..]),
        _ if operator_of(command).is_some() => has_all(&KEYWORDS[..]),
        name => general(command).is_some() && (name.ends_with("_options") || name == "add_definitions"),
    }
}

/// Those for all operators come first, as in the vendor's build, so that an operator's own have the last word.
pub fn for_kernel(subject: &Subject, commands: &[Command], source: &Path) -> Vec<Stated> {
    let makers = || commands.iter().filter(|command| TARGET_MAKERS.contains(&command.name.as_str()));
    let builds_it = |maker: &Command| {
        maker.arguments.iter().any(|word| maker.folder.join(word).canonicalize().is_ok_and(|file| file == source))
    };
    let is_listed = |maker: &Command| maker.arguments.iter().skip(1).all(|word| is_known(word));
    let is_built = makers().any(builds_it);
    let (mut language, mut shared, mut own, mut unplaced) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for command in commands {
        if command.name == LANGUAGE_FLAGS {
            let stated = command.stating(&command.arguments, "");
            if makers().any(|maker| maker.folder == command.folder && builds_it(maker)) {
                language.push(stated);
            } else if !is_built {
                unplaced.push(stated.mentioned());
            }
        } else if let Some(op_type) = &operator_of(command) {
            let values = |keyword| command.values(keyword, &KEYWORDS);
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
                    of_target().any(builds_it) || !of_target().any(is_listed)
                }
                Some(_) => of_target().any(builds_it),
                None => makers().any(|maker| maker.folder.starts_with(&command.folder) && builds_it(maker)),
            };
            let is_handed_on = command.arguments.iter().any(|word| word == "PUBLIC" || word == "INTERFACE");
            let is_for_others = match target {
                Some(_) => !is_handed_on && of_target().next().is_some() && of_target().all(is_listed),
                None => is_built,
            };
            if applies {
                shared.push(stated);
            } else if !is_for_others {
                unplaced.push(stated.mentioned());
            }
        }
    }
    [language, shared, own, unplaced].concat()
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
