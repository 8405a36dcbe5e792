//! What an architecture lacks of the calls and types that the headers declare, from the product tables of the vendor's manual.
//!
//! Calls that only set or read a mode are not listed, nor single overloads and paths of a call that the chip has.

use crate::{DType, Rounding, Roundings};

/// Lists of names have a space between each two.
pub struct Lacks {
    /// What the names of whole interfaces begin with.
    pub(crate) prefixes: &'static [&'static str],
    pub(crate) calls: &'static str,
    /// High-level calls that share their name with a basic one, which the chip has.
    pub(crate) high_level: &'static str,
    /// Types that no call takes.
    pub(crate) everywhere: &'static [DType],
    /// Calls, and the types that they do not take.
    pub(crate) types: &'static [(&'static str, &'static [DType])],
    /// From, to, and the rounding modes that are left, if any.
    pub(crate) casts: &'static [(DType, DType, Roundings)],
}

fn lists(names: &str, name: &str) -> bool {
    let is_whole = |start: usize| {
        let is_edge = |at: usize| names.as_bytes().get(at).is_none_or(|&byte| byte == b' ');
        is_edge(start.wrapping_sub(1)) && is_edge(start + name.len())
    };
    names.match_indices(name).any(|(start, _)| is_whole(start))
}

impl Lacks {
    pub fn call(&self, api: &str) -> bool {
        self.prefixes.iter().any(|prefix| api.starts_with(prefix)) || lists(self.calls, api)
    }

    pub fn high_level_form(&self, api: &str) -> bool {
        lists(self.high_level, api)
    }

    pub fn dtype(&self, api: &str, dtype: DType) -> bool {
        self.everywhere.contains(&dtype)
            || self.types.iter().any(|(calls, dtypes)| dtypes.contains(&dtype) && lists(calls, api))
    }

    /// If the chip lacks this conversion: the modes that it has for the pair of types.
    pub fn cast(&self, from: DType, to: DType, mode: Rounding) -> Option<Roundings> {
        let row = self.casts.iter().find(|row| (row.0, row.1) == (from, to));
        row.map(|row| row.2).filter(|modes| !modes.contains(mode))
    }
}

#[cfg(test)]
mod tests {
    use crate::Chip;

    #[test]
    fn a_name_matches_only_as_a_whole() {
        let [p310, b310] = ["ascend310p", "ascend310b"].map(|name| Chip::named(name).unwrap().arch.lacks.unwrap());
        assert!(p310.call("Copy") && p310.call("DataCopyPad") && p310.call("TransData"));
        assert!(!p310.call("DataCopy") && !p310.call("Gather") && !p310.call("TransDataTo5HD"));
        assert!(b310.call("Acos") && b310.call("WelfordUpdate") && !b310.call("ReduceSum"));
    }
}
