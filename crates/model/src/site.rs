//! Call stacks, stored once and named by a small number. They are turned into lines only for a report.

use std::sync::{LazyLock, Mutex};

use rustc_hash::FxHashMap;

use crate::lock;

/// Return addresses, innermost first.
pub type Stack = Box<[usize]>;

/// An interned call stack. Its number depends on thread timing, so nothing that a user sees may be ordered by it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site(pub u32);

#[derive(Default)]
struct Table {
    stacks: Vec<Stack>,
    sites: FxHashMap<Stack, Site>,
}

static TABLE: LazyLock<Mutex<Table>> = LazyLock::new(Mutex::default);

impl Site {
    pub const UNKNOWN: Self = Self(0);

    pub fn intern(stack: &[usize]) -> Self {
        let mut table = lock(&TABLE);
        if let Some(&site) = table.sites.get(stack) {
            return site;
        }
        table.stacks.push(stack.into());
        let site = Self(table.stacks.len() as u32);
        table.sites.insert(stack.into(), site);
        site
    }

    pub fn stack(self) -> Stack {
        let table = lock(&TABLE);
        (self.0 as usize).checked_sub(1).and_then(|index| table.stacks.get(index)).cloned().unwrap_or_default()
    }

    /// Changes the addresses in every stack. Each site keeps its number, and a stack that is seen again gets a new one.
    pub fn move_addresses(mut new_address: impl FnMut(usize) -> usize) {
        let Table { stacks, sites } = &mut *lock(&TABLE);
        stacks.iter_mut().flatten().for_each(|address| *address = new_address(*address));
        sites.retain(|stack, site| *stack == stacks[site.0 as usize - 1]);
    }

    /// Frees all stacks. No site from before may be used again.
    pub fn forget_all() {
        *lock(&TABLE) = Table::default();
    }
}

/// One thread's memory of the stacks that it has seen, by their 64-bit hash.
pub struct SiteCache(Box<[(u64, Site); Self::ENTRIES]>);

impl SiteCache {
    const ENTRIES: usize = 2048;

    /// The hash of a stack with one more frame. That of no frames is 0.
    #[inline]
    pub fn extend_hash(hash: u64, address: usize) -> u64 {
        (hash.rotate_left(23) ^ address as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    #[inline]
    pub fn get(&mut self, hash: u64, intern: impl FnOnce() -> Site) -> Site {
        let entry = &mut self.0[(hash >> (64 - Self::ENTRIES.ilog2())) as usize];
        if entry.0 != hash {
            *entry = (hash, intern());
        }
        entry.1
    }
}

impl Default for SiteCache {
    fn default() -> Self {
        Self(Box::new([(0, Site::UNKNOWN); Self::ENTRIES]))
    }
}
