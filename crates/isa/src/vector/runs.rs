//! Cuts a region into parts, in the order of its lanes.

use asctwin_model::{Region, Span};

/// The runs of a region that are still to be walked, last first.
pub struct Runs(Vec<Span>);

impl Runs {
    pub fn of(region: &Region) -> Self {
        Self(region.runs().into_iter().rev().collect())
    }

    /// Steps over `bytes`, and appends them to `out`.
    pub fn take(&mut self, mut bytes: u64, mut out: Option<&mut Vec<Span>>) {
        while let Some(run) = self.0.last_mut().filter(|_| bytes > 0) {
            let taken = Span::at(run.start, bytes.min(run.len()));
            (run.start, bytes) = (taken.end, bytes - taken.len());
            self.0.pop_if(|run| run.is_empty());
            if let Some(out) = &mut out {
                match out.last_mut() {
                    Some(last) if last.end == taken.start => last.end = taken.end,
                    _ => out.push(taken),
                }
            }
        }
    }

    /// The next `bytes`.
    pub fn next_part(&mut self, bytes: u64) -> Region {
        let mut runs = Vec::new();
        self.take(bytes, Some(&mut runs));
        Region::List(runs.into())
    }
}
