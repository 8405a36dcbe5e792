//! Whether a list of integers that a kernel has read accounts for the parts of an output that it did not write.
//!
//! Having read integers proves nothing, since a kernel that drops its tail has read its length too. So the list has to
//! predict the written bytes exactly.

use std::collections::BTreeSet;

use asctwin_model::Span;

/// Integers may be fields of a struct, such as a shape.
const MOST_FIELDS: usize = 8;

/// What was written of an output.
pub struct Output {
    pub bytes: u64,
    pub element_bytes: u64,
    /// In order, apart from each other, and counted from the output's start.
    pub written: Vec<Span>,
}

impl Output {
    pub fn is_explained_by(&self, list: &[u8]) -> bool {
        let widths = [1, 2, 4, 8].into_iter().filter(|&width| list.len().is_multiple_of(width));
        !self.written.is_empty()
            && widths.map(|width| (width, integers(list, width))).any(|(width, values)| {
                // Narrow integers are flags. Reading them out of wider ones would give many more chances to fit.
                if width < 4 { self.has_flags(&values) } else { self.follows(&values) }
            })
    }

    fn has_flags(&self, values: &[i64]) -> bool {
        values.iter().all(|value| (0..=1).contains(value)) && self.skips_empty_slots(values)
    }

    fn follows(&self, values: &[i64]) -> bool {
        let mut fields = (1..=MOST_FIELDS).filter(|&fields| values.len().is_multiple_of(fields)).flat_map(|fields| {
            (0..fields).map(move |field| Vec::from_iter(values.iter().copied().skip(field).step_by(fields)))
        });
        let has_sizes =
            |sizes: &[i64]| self.ends_at_total(sizes) || self.skips_empty_slots(sizes) || self.has_ragged_slots(sizes);
        self.is_scattered(values)
            || has_sizes(values)
            || steps(values).is_some_and(|sizes| has_sizes(&sizes) || values[0] == 0 && has_sizes(&sizes[1..]))
            || fields.any(|field| self.skips_empty_slots(&field))
    }

    /// The size of a row, if `rows` of them make up all that was written, and the output holds whole ones.
    fn row_bytes(&self, rows: u64) -> Option<u64> {
        let written: u64 = self.written.iter().map(|run| run.len()).sum();
        let row = written.checked_div(rows).filter(|row| row * rows == written)?;
        (row.is_multiple_of(self.element_bytes) && self.bytes.is_multiple_of(row)).then_some(row)
    }

    /// The size of each of `slots` equal parts.
    fn slot_bytes(&self, slots: usize) -> Option<u64> {
        (slots > 1 && self.bytes.is_multiple_of(slots as u64 * self.element_bytes)).then(|| self.bytes / slots as u64)
    }

    fn is_exactly(&self, runs: impl Iterator<Item = Span>) -> bool {
        let mut joined = Vec::<Span>::new();
        for run in runs.filter(|run| !run.is_empty()) {
            match joined.last_mut() {
                Some(last) if last.end == run.start => last.end = run.end,
                _ => joined.push(run),
            }
        }
        joined == self.written
    }

    /// Each integer names a row, or none if it is negative.
    fn is_scattered(&self, indices: &[i64]) -> bool {
        let rows: BTreeSet<u64> = indices.iter().filter_map(|&index| index.try_into().ok()).collect();
        self.row_bytes(rows.len() as u64).is_some_and(|row| {
            rows.last() < Some(&(self.bytes / row)) && self.is_exactly(rows.iter().map(|at| Span::at(at * row, row)))
        })
    }

    /// Groups of rows lie end to end, and leave room after them.
    fn ends_at_total(&self, sizes: &[i64]) -> bool {
        total(sizes).and_then(|rows| self.row_bytes(rows)).is_some()
            && matches!(self.written[..], [Span { start: 0, .. }])
    }

    /// Each integer has a slot, which is left out for a size of 0 or an index below 0.
    fn skips_empty_slots(&self, values: &[i64]) -> bool {
        let Some(slot) = self.slot_bytes(values.len()) else { return false };
        [1, 0].into_iter().any(|least| {
            let kept = (0..).zip(values).filter(|&(_, &value)| value >= least);
            self.is_exactly(kept.map(|(at, _)| Span::at(at * slot, slot)))
        })
    }

    /// Each integer has a slot, and says how many rows of it are used.
    fn has_ragged_slots(&self, sizes: &[i64]) -> bool {
        let shape = self.slot_bytes(sizes.len()).zip(total(sizes).and_then(|rows| self.row_bytes(rows)));
        shape.is_some_and(|(slot, row)| {
            self.is_exactly((0..).zip(sizes).map(|(at, &size)| Span::at(at * slot, size as u64 * row)))
        })
    }
}

fn integers(list: &[u8], width: usize) -> Vec<i64> {
    let signed = |bytes: &[u8]| {
        let (&top, rest) = bytes.split_last().expect("a chunk is not empty");
        rest.iter().rev().fold(i64::from(top as i8), |value, &byte| value << 8 | i64::from(byte))
    };
    list.chunks_exact(width).map(signed).collect()
}

fn total(sizes: &[i64]) -> Option<u64> {
    sizes.iter().try_fold(0, |sum: u64, &size| sum.checked_add(size.try_into().ok()?))
}

/// The sizes that `ends` is the running sum of, if it can be one.
fn steps(ends: &[i64]) -> Option<Vec<i64>> {
    let starts = std::iter::once(&0).chain(ends);
    let sizes = starts.zip(ends).map(|(start, end)| end.checked_sub(*start).filter(|&size| size >= 0));
    sizes.collect::<Option<Vec<_>>>().filter(|sizes| !sizes.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An output of floats, with the elements that were written.
    fn explains(list: &[i32], elements: u64, written: &[(u64, u64)]) -> bool {
        let written = written.iter().map(|&(start, end)| Span { start: 4 * start, end: 4 * end }).collect();
        let list: Vec<u8> = list.iter().flat_map(|value| value.to_le_bytes()).collect();
        Output { bytes: 4 * elements, element_bytes: 4, written }.is_explained_by(&list)
    }

    #[test]
    fn a_list_that_predicts_the_written_bytes_explains_the_gaps() {
        assert!(explains(&[3, -1, 0, 3], 80, &[(0, 16), (48, 64)]), "indices");
        assert!(explains(&[2, 0, 3], 640, &[(0, 80)]), "sizes");
        assert!(explains(&[2, 2, 7], 640, &[(0, 112)]), "ends");
        assert!(explains(&[0, 2, 2, 7], 96, &[(0, 32), (64, 96)]), "offsets, with an empty group");
        assert!(explains(&[8, 4, 5, 8, 4, 0, 8, 4, 9], 96, &[(0, 32), (64, 96)]), "shapes, with an empty one");
        assert!(explains(&[1, 4, 2], 96, &[(0, 8), (32, 80)]), "lengths");
    }

    #[test]
    fn tiling_data_explains_no_dropped_tail() {
        assert!(!explains(&[1000], 1000, &[(0, 768)]));
        assert!(!explains(&[1024, 256], 1024, &[(0, 768)]));
        assert!(!explains(&[256, 1024], 1024, &[(0, 768)]));
        assert!(!explains(&[1000, 8, 256, 0], 1000, &[(0, 768)]));
        assert!(!explains(&[2, 0, 3], 640, &[(0, 16), (32, 80)]), "a row inside a group");
    }
}
