//! The imitations stay at the edge.

use std::fs;
use std::path::Path;

/// The command, and the part of the runtime that writes a run's files.
const OUTERMOST: [&str; 2] = ["cli", "outputs"];

#[test]
fn only_the_outermost_crates_depend_on_this_one() {
    let crates = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).unwrap().map(|it| it.unwrap().path());
    let depends = |folder: &Path| {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        manifest.lines().any(|line| line.starts_with(env!("CARGO_PKG_NAME")))
    };
    let users: Vec<_> = crates.filter(|folder| depends(folder)).collect();
    assert!(!users.is_empty());
    assert!(users.iter().all(|user| OUTERMOST.iter().any(|name| user.ends_with(name))), "{users:?}");
}
