//! Sums of the errors of many values.

use std::collections::BTreeMap;

use asctwin_arch::DType;
use asctwin_model::Site;
use asctwin_report::{Locator, Sources};
use rustc_hash::FxHashMap;

use super::shadow::Shadowed;
use crate::{ErrorBudget, ErrorSize, LineError, Sink};

#[derive(Clone, Copy, Default)]
struct Errors {
    squares: f64,
    largest: f64,
    lost: u64,
}

impl Errors {
    fn of(error: f64) -> Self {
        if error.is_finite() {
            Self { squares: error * error, largest: error.abs(), lost: 0 }
        } else {
            Self { lost: 1, ..Self::default() }
        }
    }

    fn add(&mut self, other: Self) {
        self.squares += other.squares;
        self.largest = self.largest.max(other.largest);
        self.lost += other.lost;
    }
}

#[derive(Clone)]
pub struct Tally {
    dtype: DType,
    elements: u64,
    squares: f64,
    total: Errors,
    by_site: FxHashMap<Site, Errors>,
}

impl Tally {
    pub fn new(dtype: DType) -> Self {
        Self { dtype, elements: 0, squares: 0.0, total: Errors::default(), by_site: FxHashMap::default() }
    }

    pub fn add(&mut self, value: &Shadowed) {
        if !value.exact.is_finite() {
            return;
        }
        self.elements += 1;
        if value.actual.is_finite() {
            self.squares += value.exact * value.exact;
        }
        self.total.add(Errors::of(value.error()));
        value.shares().for_each(|(site, share)| self.by_site.entry(site).or_default().add(Errors::of(share)));
    }

    pub fn absorb(&mut self, other: &Self) {
        self.elements += other.elements;
        self.squares += other.squares;
        self.total.add(other.total);
        other.by_site.iter().for_each(|(&site, &errors)| self.by_site.entry(site).or_default().add(errors));
    }

    pub fn budget(&self, sink: Sink, locator: &mut Locator) -> ErrorBudget {
        // Against values that are all zero, an error is given as it is.
        let scale = if self.squares > 0.0 { self.squares } else { self.elements.max(1) as f64 };
        let size = |Errors { squares, largest, lost }| ErrorSize {
            relative: (squares / scale).sqrt().min(f64::MAX),
            largest,
            lost,
        };
        let mut by_line = BTreeMap::<_, Errors>::new();
        for (&site, &errors) in &self.by_site {
            let frame = locator.place(site, None).frame.unwrap_or_default();
            by_line.entry((frame.file, frame.line)).or_default().add(errors);
        }
        let mut sources = Sources::default();
        let line_error = |((file, line), errors): ((String, u32), Errors)| {
            let source = sources.statement(&file, line);
            LineError { file, line, source, size: size(errors) }
        };
        let mut lines: Vec<_> = by_line.into_iter().map(line_error).collect();
        lines.sort_by(|one, other| worst_first(&one.size, &other.size));
        ErrorBudget { sink, dtype: self.dtype, elements: self.elements, total: size(self.total), lines }
    }
}

pub fn worst_first(one: &ErrorSize, other: &ErrorSize) -> std::cmp::Ordering {
    other.lost.cmp(&one.lost).then(other.relative.total_cmp(&one.relative))
}
