//! Puts everything that a user's program needs inside the binary, since `cargo install` copies nothing else:
//! the C++ headers, the SDK's support files and the runtime library.

mod abi;
mod arch;
mod forwarded;
mod lanes;
mod runtime;
mod tree;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use tree::Tree;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let workspace = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..").canonicalize()?;
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);

    let mut headers = Tree::of_folder(&workspace.join("include"))?;
    let abi = abi::generate(&workspace, &out_dir)?;
    headers.add("asctwin/abi.h", abi.header);
    headers.add_text("asctwin/arch.h", &arch::header(), &out_dir)?;
    headers.add_text("asctwin/lane_calls.h", &lanes::header(), &out_dir)?;
    headers.add_text("asctwin/codes.h", &asctwin_opdef::codes::header(), &out_dir)?;
    forwarded::add_to(&mut headers, &out_dir)?;
    let sdk = Tree::of_folder(&workspace.join("sdk"))?;
    // The extension lies beside the library, where a program that runs under any gdb can find it.
    let mut library = Tree::of_folder(&workspace.join("gdb"))?;
    library.remove("asctwin_gdb/arch.pyi");
    library.add_text("asctwin_gdb/arch.py", &arch::python(), &out_dir)?;
    library.add(runtime::FILE_NAME, runtime::build(&workspace, &out_dir)?);

    let bundle = format!(
        "Bundle {{ headers: {}, sdk: {}, runtime: {}, calls: {}, recipe: {:?} }}",
        headers.to_rust()?,
        sdk.to_rust()?,
        library.to_rust()?,
        abi.calls,
        recipe(&workspace)?
    );
    Ok(fs::write(out_dir.join("bundle.rs"), bundle)?)
}

/// Stands for the code that decides what an object in the cache holds.
fn recipe(workspace: &Path) -> Result<String> {
    ["crates/toolchain/src", "crates/cxx/src"]
        .iter()
        .map(|folder| Tree::of_folder(&workspace.join(folder))?.hash())
        .collect()
}

#[expect(clippy::disallowed_macros, reason = "cargo reads it")]
fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}
