//! The files that travel inside the binary.

use std::fs;
use std::path::Path;

use asctwin_model::Unit;

use crate::Result;
use crate::error::At;

pub struct Bundle {
    pub headers: Tree,
    pub sdk: Tree,
    pub runtime: Tree,
    pub calls: Calls,
    /// Changes with this crate's source, and so with the way that objects are made.
    pub recipe: &'static str,
}

/// The symbol and the unit of each call that the runtime declares, sorted by symbol.
#[derive(Clone, Copy, Debug)]
pub struct Calls(pub &'static [(&'static str, Unit)]);

impl Calls {
    pub(crate) fn unit_of(self, symbol: &str) -> Option<Unit> {
        self.0.binary_search_by_key(&symbol, |&(symbol, _)| symbol).ok().map(|index| self.0[index].1)
    }
}

pub struct Tree {
    /// Changes whenever a name or a byte of `files` does.
    pub hash: &'static str,
    pub files: &'static [(&'static str, &'static [u8])],
}

impl Tree {
    pub(crate) fn write_to(&self, folder: &Path) -> Result<()> {
        for (name, content) in self.files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder)).at(&path)?;
            fs::write(&path, content).at(&path)?;
        }
        Ok(())
    }
}
