//! Names that outlive the library or the launch that they came from. Each is kept once, however often it is seen.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use rustc_hash::FxBuildHasher;

const SLOTS: usize = 2048;

/// Open addressing with no lock, since every core may look up the name of every call.
struct Table {
    names: [OnceLock<Box<str>>; SLOTS],
    /// For names that find their neighbourhood full.
    overflow: OnceLock<Box<Table>>,
}

static TABLE: Table = Table::new();

pub fn lasting(name: &str) -> &'static str {
    TABLE.keep(name, FxBuildHasher.hash_one(name) as usize)
}

impl Table {
    const NEIGHBOURHOOD: usize = 16;

    const fn new() -> Self {
        Self { names: [const { OnceLock::new() }; SLOTS], overflow: OnceLock::new() }
    }

    fn keep(&self, name: &str, hash: usize) -> &str {
        let slots = (0..Self::NEIGHBOURHOOD).map(|step| &self.names[hash.wrapping_add(step) % SLOTS]);
        let kept = slots.map(|slot| &**slot.get_or_init(|| name.into())).find(|kept| *kept == name);
        kept.unwrap_or_else(|| self.overflow.get_or_init(|| Box::new(Self::new())).keep(name, hash))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_is_kept_once_even_past_the_first_table() {
        let names = Vec::from_iter((0..3 * SLOTS).map(|number| format!("name {number}")));
        let kept = Vec::from_iter(names.iter().map(|name| lasting(name)));
        assert_eq!(kept, names);
        assert!(names.iter().zip(kept).all(|(name, kept)| std::ptr::eq(lasting(name), kept)));
    }
}
