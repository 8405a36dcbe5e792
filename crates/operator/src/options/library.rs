//! What the build of one of the vendor's operator libraries gives a kernel: `add_kernel_sources` in the operator's CMake
//! files, and else the operator's entry in the library's `ascendc_config.json`.

use std::path::Path;

use anyhow::Result;
use asctwin_opdef::family;

use super::cmake::Command;
use super::{Stated, Subject, shown};
use crate::case::json::{Document, Node};

const CONFIG_FILES: [&str; 2] = ["scripts/kernel/binary_config/ascendc_config.json", "ascendc_config.json"];
pub const KEYWORDS: [&str; 6] = ["KERNEL_SRC", "SIMPLIFIED_KEY", "AUTO_SYNC", "IMPL_MODE", "COMPUTE_UNITS", "OPTIONS"];

#[derive(Default)]
struct Entry {
    auto_sync: Option<Stated>,
    options: Option<Stated>,
    mode: Option<String>,
}

fn switch(is_on: bool) -> String {
    format!("--cce-auto-sync={}", if is_on { "on" } else { "off" })
}

fn texts(node: &Node) -> Result<Vec<String>> {
    let items = if node.value.is_string() { vec![node.clone()] } else { node.items()? };
    items.iter().filter_map(|item| item.text().transpose()).map(|text| Ok(text?.to_owned())).collect()
}

fn from_config(subject: &Subject, path: &Path) -> Result<Entry> {
    let (document, unit, mut entry) = (Document::read(path)?, family(subject.chip), Entry::default());
    for node in document.root().items()? {
        if node.get("name").text()? != Some(subject.op_type) || !subject.is_among(&texts(&node.get("compute_units"))?) {
            continue;
        }
        // A value is for all units, or is an object with one for each.
        let [auto_sync, options] = ["auto_sync", "compile_options"].map(|key| match node.get(key) {
            by_unit if by_unit.value.is_object() => by_unit.get(&unit),
            value => value,
        });
        let origin = format!("{}:{}", shown(path), node.line());
        let stating = |words| Stated { words, origin: origin.clone(), folder: subject.root.join("op_kernel") };
        if !auto_sync.value.is_null() {
            entry.auto_sync = Some(stating(vec![switch(auto_sync.flag()?)]));
        }
        if entry.options.is_none() && !options.value.is_null() {
            entry.options = Some(stating(texts(&options)?));
        }
        entry.mode = node.get("impl_mode").text()?.map(str::to_owned).or(entry.mode);
    }
    Ok(entry)
}

/// `AUTO_SYNC` can only turn it off: with any other value the library's list still decides.
fn from_cmake(subject: &Subject, commands: &[Command], mut entry: Entry) -> Entry {
    let units = |command: &Command| command.values("COMPUTE_UNITS", &KEYWORDS);
    let mut calls: Vec<_> =
        commands.iter().filter(|it| it.name == "add_kernel_sources" && subject.is_among(&units(it))).collect();
    calls.sort_by_key(|command| !units(command).is_empty());
    for command in calls {
        let [auto_sync, options, mode] = ["AUTO_SYNC", "OPTIONS", "IMPL_MODE"].map(|it| command.values(it, &KEYWORDS));
        match auto_sync.first() {
            Some(word) if word.eq_ignore_ascii_case("false") => {
                entry.auto_sync = Some(command.stating(&[switch(false)], ""));
            }
            Some(word) if !super::is_known(word) && !super::is_unset(word) => {
                entry.auto_sync = Some(command.stating(&[switch(false)], "").doubted());
            }
            _ => {}
        }
        if !options.is_empty() {
            entry.options = Some(command.stating(&options, ""));
        }
        entry.mode = mode.into_iter().next().or(entry.mode);
    }
    entry
}

pub fn for_kernel(subject: &Subject, commands: &[Command]) -> Result<Vec<Stated>> {
    let mut places = subject.root.ancestors().flat_map(|folder| CONFIG_FILES.map(|name| folder.join(name)));
    let config = places.find(|path| path.is_file());
    let listed = config.as_ref().map(|path| from_config(subject, path)).transpose()?.unwrap_or_default();
    let Entry { auto_sync, options, mode } = from_cmake(subject, commands, listed);
    let mode = match mode.as_deref().and_then(|modes| modes.split(',').next()) {
        None | Some("high_performance") => Some("-DHIGH_PERFORMANCE=1"),
        Some("high_precision") => Some("-DHIGH_PRECISION=1"),
        Some(_) => None,
    };
    let (origin, folder) = ("the library's build".to_owned(), subject.root.to_owned());
    let defaults = config.and(mode).map(|word| Stated { words: vec![word.to_owned()], origin, folder });
    Ok([defaults, auto_sync, options].into_iter().flatten().collect())
}
