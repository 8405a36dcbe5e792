//! Generates `asctwin/abi.h`, the C++ declarations of the runtime's `asctwin_*` functions and of their types.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use cbindgen::{Builder, Config, ItemType, Language, Layout};
use walkdir::WalkDir;

use crate::Result;

const CRATES: [&str; 6] = ["model", "settings", "numeric", "dump", "machine", "runtime"];
/// What cbindgen is told to write after the `*` that stands for a Rust reference.
const REFERENCE: &str = "REFERENCE";

pub fn generate(workspace: &Path, out_dir: &Path) -> Result<PathBuf> {
    let (input, header) = (out_dir.join("abi.rs"), out_dir.join("abi.h"));
    // The text of this file is part of it, so that a change here makes the header anew.
    let source = format!("// {}\n{}", blake3::hash(include_bytes!("abi.rs")), abi_source(workspace)?);
    if fs::read_to_string(&input).is_ok_and(|previous| previous == source) && header.exists() {
        return Ok(header);
    }
    if header.exists() {
        fs::remove_file(&header)?;
    }
    fs::write(&input, source)?;
    let mut text = Vec::new();
    Builder::new().with_config(config()).with_src(&input).generate()?.write(&mut text);
    fs::write(&header, String::from_utf8(text)?.lines().map(mark_borrowed).collect::<String>())?;
    Ok(header)
}

/// Tells clang that the runtime keeps no reference that it is given. An argument struct on the kernel's stack is then
/// known to be private, and its loads and stores are not announced as those of raw pointers are.
fn mark_borrowed(line: &str) -> String {
    let (result, parameters) = line.split_at(line.find("asctwin_").unwrap_or(line.len()));
    format!("{}{}\n", result.replace(REFERENCE, ""), parameters.replace(REFERENCE, "__attribute__((noescape))"))
}

fn config() -> Config {
    let mut config = Config {
        language: Language::Cxx,
        header: Some("// Generated from the runtime's Rust source.".into()),
        pragma_once: true,
        no_includes: true,
        sys_includes: vec!["stddef.h".into(), "stdint.h".into()],
        namespaces: Some(vec!["asctwin".into(), "abi".into()]),
        usize_is_size_t: true,
        documentation: false,
        ..Config::default()
    };
    config.pointer.non_null_attribute = Some(REFERENCE.into());
    config.function.args = Layout::Horizontal;
    config.export.item_types = vec![
        ItemType::Functions,
        ItemType::Structs,
        ItemType::Enums,
        ItemType::Unions,
        ItemType::Typedefs,
        ItemType::OpaqueItems,
    ];
    config
}

/// The items that can bear on the header, and no others: the header then changes, and with it every cached
/// object, only when the interface does.
fn abi_source(workspace: &Path) -> Result<String> {
    let mut source = String::new();
    for name in CRATES {
        for entry in WalkDir::new(workspace.join("crates").join(name).join("src")).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "rs") {
                for item in top_level_items(&fs::read_to_string(&path)?).into_iter().filter_map(interface_of) {
                    writeln!(source, "{item}")?;
                }
            }
        }
    }
    Ok(source)
}

/// Splits formatted Rust, where an item ends at a `}` or `;` on a line that is not indented. Parsing every
/// function body properly would take seconds on each edit of the runtime.
fn top_level_items(file: &str) -> Vec<String> {
    let mut items = Vec::new();
    let mut item = String::new();
    for line in file.lines().filter(|line| !line.trim_start().starts_with("//")) {
        item.push_str(line);
        item.push('\n');
        let code = line.split(" //").next().unwrap_or(line).trim_end();
        if !line.starts_with(' ') && code.ends_with(['}', ';']) {
            items.push(std::mem::take(&mut item));
        }
    }
    items
}

fn interface_of(item: String) -> Option<String> {
    let unindented = || item.lines().filter(|line| !line.starts_with(' '));
    if unindented().any(|line| line.contains("extern \"C\" fn asctwin_")) {
        let (signature, _body) = item.split_once('{')?;
        return Some(format!("{signature}{{}}"));
    }
    unindented().any(|line| line.starts_with("#[repr(") || line.starts_with("pub type ")).then_some(item)
}
