//! Generates `asctwin/abi.h`, the C++ declarations of the runtime's `asctwin_*` functions and of their types, and the
//! toolchain's table of the unit that each declared call needs.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use asctwin_declare::{Export, exports_in};
use cbindgen::{Builder, Config, ItemType, Language, Layout};
use quote::ToTokens;
use syn::{Attribute, Item, Visibility};
use walkdir::WalkDir;

use crate::{Result, runtime};

/// What cbindgen is told to write after the `*` that stands for a Rust reference.
const REFERENCE: &str = "REFERENCE";
/// Host code is often built with GCC, which lacks the attribute.
const BORROWED: &str =
    "#ifdef __clang__\n#define ASCTWIN_BORROWED __attribute__((noescape))\n#else\n#define ASCTWIN_BORROWED\n#endif";
/// A file with none of these has nothing for the header, and need not be parsed.
const MARKS: [&str; 4] = ["#[call(", "fn asctwin_", "#[repr(", "pub type "];

pub struct Abi {
    pub header: PathBuf,
    /// A Rust expression for the toolchain's `Calls`.
    pub calls: String,
}

/// The items that can bear on the header, and no others: the header then changes, and with it every cached object,
/// only when the interface does.
#[derive(Default)]
struct Interface {
    source: String,
    units: Vec<(String, String)>,
}

pub fn generate(workspace: &Path, out_dir: &Path) -> Result<Abi> {
    let mut interface = Interface::default();
    for folder in runtime::crates(workspace)? {
        for entry in WalkDir::new(folder.join("src")).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "rs") {
                interface.add_file(&path).map_err(|cause| format!("{}: {cause}", path.display()))?;
            }
        }
    }
    interface.units.sort();
    let rows = Vec::from_iter(interface.units.iter().map(|(symbol, unit)| format!("({symbol:?}, Unit::{unit})")));
    Ok(Abi { header: write_header(&interface.source, out_dir)?, calls: format!("Calls(&[{}])", rows.join(", ")) })
}

impl Interface {
    fn add_file(&mut self, path: &Path) -> Result<()> {
        let text = fs::read_to_string(path)?;
        if !MARKS.iter().any(|mark| text.contains(mark)) {
            return Ok(());
        }
        let has_layout =
            |attributes: &[Attribute]| attributes.iter().any(|attribute| attribute.path().is_ident("repr"));
        let file = syn::parse_file(&text)?;
        for Export { symbol, signature, unit } in exports_in(&file)? {
            writeln!(self.source, "{signature} {{}}")?;
            self.units.extend(unit.map(|unit| (symbol, unit)));
        }
        for item in &file.items {
            match item {
                Item::Struct(of_type) if has_layout(&of_type.attrs) => self.add(item)?,
                Item::Enum(of_type) if has_layout(&of_type.attrs) => self.add(item)?,
                Item::Union(of_type) if has_layout(&of_type.attrs) => self.add(item)?,
                Item::Type(alias) if matches!(alias.vis, Visibility::Public(_)) => self.add(item)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn add(&mut self, item: &Item) -> Result<()> {
        Ok(writeln!(self.source, "{}", item.to_token_stream())?)
    }
}

fn write_header(source: &str, out_dir: &Path) -> Result<PathBuf> {
    let (input, header) = (out_dir.join("abi.rs"), out_dir.join("abi.h"));
    // The text of this file is part of it, so that a change here makes the header anew.
    let source = format!("// {}\n{source}", blake3::hash(include_bytes!("abi.rs")));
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
    format!("{}{}\n", result.replace(REFERENCE, ""), parameters.replace(REFERENCE, "ASCTWIN_BORROWED"))
}

fn config() -> Config {
    let mut config = Config {
        language: Language::Cxx,
        header: Some("// Generated from the runtime's Rust source.".into()),
        pragma_once: true,
        after_includes: Some(BORROWED.into()),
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
