//! Holds the tests to `docs/coverage.md`, which the linter holds to the headers.

use std::collections::HashSet;
use std::fs;

use asctwin_cxx::tokens;
use libtest_mimic::Trial;
use walkdir::WalkDir;

use crate::support::repository;

pub fn tests() -> Vec<Trial> {
    trials![every_listed_name_is_used_by_a_test_program]
}

fn every_listed_name_is_used_by_a_test_program() {
    let mut used = HashSet::new();
    for entry in WalkDir::new(repository("tests")) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| ["asc", "cpp", "h"].iter().any(|known| extension == *known)) {
            used.extend(tokens(&fs::read(path).unwrap()).iter().map(|token| token.spelling().into_owned()));
        }
    }
    let page = fs::read_to_string(repository("docs/coverage.md")).unwrap();
    let rows: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` | ")).collect();
    assert!(rows.len() > 50, "{page}");
    let unused_in = |(header, names): (&str, &str)| {
        let unused: Vec<_> = names.trim_end_matches(" |").split(", ").filter(|name| !used.contains(*name)).collect();
        (!unused.is_empty()).then(|| format!("{header}: {}\n", unused.join(", ")))
    };
    let unused: String = rows.into_iter().filter_map(unused_in).collect();
    assert!(unused.is_empty(), "no test program uses these:\n{unused}");
}
