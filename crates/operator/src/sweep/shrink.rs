//! Makes a failing shape smaller for as long as it fails in the same way.
//!
//! Failure is not monotonic in a size: 16 may pass between 15 and 17. So each step tries a whole list of smaller shapes,
//! smallest first, and takes the first that fails. The result is the smallest of those tried, which for an axis means
//! every size up to `EVERY_SIZE`, and halvings towards the failing size above that.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use asctwin_compare::Shape;

use super::{Record, Sweep, Trial};
use crate::judge::{BROKEN_REFERENCE, TIMEOUT};

const EVERY_SIZE: usize = 32;
const MOST_RUNS: usize = 250;

fn weight(shape: &Shape) -> (usize, usize) {
    (shape.elements(), shape.len())
}

fn smaller(shape: &Shape, any_rank: bool) -> Vec<Shape> {
    let mut shapes = BTreeSet::new();
    let flat = Shape(vec![shape.elements()]);
    for shape in [shape].into_iter().chain(any_rank.then_some(&flat)) {
        shapes.insert(shape.clone());
        for (axis, &size) in shape.iter().enumerate() {
            let halvings = (1..usize::BITS).map(|times| size - (size >> times));
            for size in (1..size.min(EVERY_SIZE + 1)).chain(halvings) {
                let mut changed = shape.clone();
                changed[axis] = size;
                shapes.insert(changed);
            }
            if any_rank && size == 1 && shape.len() > 1 {
                shapes.insert(Shape([&shape[..axis], &shape[axis + 1..]].concat()));
            }
        }
    }
    let mut shapes: Vec<_> = shapes.into_iter().filter(|other| weight(other) < weight(shape)).collect();
    shapes.sort_by_key(weight);
    shapes
}

impl Sweep<'_> {
    /// For each cause among the records, a smallest trial that fails by it.
    pub fn shrink(&self, records: &[Record], done: &(dyn Fn(&Record) + Sync)) -> Result<Vec<Record>> {
        let mut known: HashMap<_, _> = records.iter().map(|record| (record.trial.clone(), record.clone())).collect();
        let mut failures: Vec<_> = records.iter().filter(|record| record.cause().is_some()).cloned().collect();
        failures.sort_by_key(|record| weight(&record.trial.shape));
        let mut causes = BTreeSet::new();
        failures.retain(|record| causes.insert(record.cause().map(String::from)));

        // Small shapes come first anyway, and a smaller one would only cost time, or tell nothing about the operator.
        for best in failures.iter_mut().filter(|record| !matches!(record.cause(), Some(TIMEOUT | BROKEN_REFERENCE))) {
            let budget = known.len() + MOST_RUNS;
            'shrinking: while known.len() < budget {
                let shapes = smaller(&best.trial.shape, self.resizer.allows_other_ranks());
                let trials: Vec<_> = shapes.into_iter().map(|shape| Trial { shape, ..best.trial.clone() }).collect();
                for batch in trials.chunks(self.threads()) {
                    let new: Vec<_> = batch.iter().filter(|trial| !known.contains_key(trial)).cloned().collect();
                    known.extend(self.run(&new, done)?.into_iter().map(|record| (record.trial.clone(), record)));
                    if let Some(better) =
                        batch.iter().filter_map(|trial| known.get(trial)).find(|it| it.cause() == best.cause())
                    {
                        *best = better.clone();
                        continue 'shrinking;
                    }
                }
                break;
            }
        }
        Ok(failures)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shrunk(start: &[usize], any_rank: bool, fails: impl Fn(&Shape) -> bool) -> String {
        let mut best = Shape(start.to_vec());
        while let Some(better) = smaller(&best, any_rank).into_iter().find(&fails) {
            best = better;
        }
        best.to_string()
    }

    #[test]
    fn a_remainder_and_a_threshold_both_come_down_to_their_least() {
        assert_eq!(shrunk(&[3, 1009], true, |shape| shape.elements() > 4 && shape.elements() % 4 != 0), "[5]");
        assert_eq!(shrunk(&[100_003], true, |shape| shape.elements() > 16_320), "[16321]");
        assert_eq!(shrunk(&[7, 97], false, |shape| shape[0] > 1 && shape[1] > 40), "[2, 41]");
    }
}
