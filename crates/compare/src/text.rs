//! A comparison for the terminal.

use std::fmt;

use crate::judgement::Breach;
use crate::tolerance::CAP_ULPS;
use crate::{Comparison, Difference, Rule};

/// What rounding the operands to 11 bits gives, and no more.
const HF32_ERROR: f64 = 5e-4;

/// `1 element`, `2 elements`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Three digits, without an exponent where that is short.
pub(crate) fn figure(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-3..1e6).contains(&rounded) { rounded.to_string() } else { format!("{rounded:e}") }
}

pub(crate) const COLUMNS: [&str; 7] = ["index", "at", "actual", "golden", "absolute", "relative", "ULP"];

impl Difference {
    pub(crate) fn cells(&self) -> [String; 7] {
        let [absolute, relative, ulps] = [self.absolute, self.relative, self.ulps].map(figure);
        let (actual, golden) = (self.actual.clone(), self.golden.clone());
        [self.index.to_string(), self.coordinates.to_string(), actual, golden, absolute, relative, ulps]
    }
}

impl Comparison {
    pub fn verdict(&self) -> String {
        let (wrong, all) = (self.wrong_count, self.shape.elements());
        let tensor = format!("{} {}", self.dtype, self.shape);
        match (self.passed, wrong) {
            (false, 0) => format!("FAIL: {tensor} is empty, so nothing was compared"),
            (true, 0) => format!("PASS: {tensor} matches"),
            (true, _) => {
                format!("PASS: {tensor} matches; {wrong} of {all} elements are outside the tolerance, as is allowed")
            }
            _ => format!("FAIL: {tensor} differs in {wrong} of {}", counted(all, "element")),
        }
    }

    /// The lines below the verdict, each with its label.
    pub(crate) fn details(&self) -> Vec<(&'static str, String)> {
        let [absolute, relative, ulps] = [self.max_absolute, self.max_relative, self.max_ulps].map(figure);
        let mut details = vec![("largest errors", format!("absolute {absolute}, relative {relative}, {ulps} ULP"))];
        if self.wrong_count > 0 {
            details.push(("tolerance", self.rule()));
            details.push(("pattern", self.patterns.join("; ")));
        }
        if let Some(first) = self.first_wrong.as_ref().filter(|_| !self.passed) {
            let Difference { index, coordinates, actual, golden, .. } = first;
            details.push(("first wrong", format!("index {index} at {coordinates} is {actual}, not {golden}")));
        }
        details
    }

    fn rule(&self) -> String {
        const OF_SIZE: &str = "of the golden value, or of those around it if they are larger";
        match self.breach {
            Some(Breach::Single(limit)) => return format!("an error may be {} {OF_SIZE}", figure(limit)),
            Some(Breach::Pattern(limit)) => {
                return format!("errors that form a pattern may be {} {OF_SIZE}", figure(limit));
            }
            Some(Breach::Overall { limit, found }) => {
                let is_hf32 = self.dtype == "float32" && self.tolerance.rule == Rule::Scaled && found < HF32_ERROR;
                let hint = if is_hf32 { "; if the kernel computes in HF32 or half, say --tolerance hf32" } else { "" };
                return format!("the rms error is {}, and may be {} {OF_SIZE}{hint}", figure(found), figure(limit));
            }
            Some(Breach::Whole) => return "equal, since both sides hold only whole numbers".to_owned(),
            Some(Breach::OneSided) => return "the errors are small, but lean one way, as rounding does not".to_owned(),
            Some(Breach::Alone) => {
                return "the errors are small, but the other elements show no rounding to explain them".to_owned();
            }
            None => {}
        }
        let tolerance = &self.tolerance;
        let mut rule = match (tolerance.absolute, tolerance.relative) {
            (0.0, 0.0) => "equal".to_owned(),
            (absolute, relative) => {
                format!("|actual - golden| <= {} + {} * |golden|", figure(absolute), figure(relative))
            }
        };
        if tolerance.share > 0.0 {
            rule += &format!(" for all but {}% of the elements", figure(tolerance.share * 100.0));
        }
        if tolerance.cap < f64::MAX {
            rule += &format!(", and none over {} and {CAP_ULPS} ULP", tolerance.cap);
        }
        if tolerance.rule == Rule::Given && tolerance.cap < f64::MAX {
            rule += " nor in a pattern; limits that were not given shrink with small values";
        }
        rule
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.verdict())?;
        for (label, text) in self.details() {
            writeln!(f, "  {label}: {text}")?;
        }
        if self.passed || self.worst.is_empty() {
            return Ok(());
        }
        let rows: Vec<_> =
            [COLUMNS.map(String::from)].into_iter().chain(self.worst.iter().map(Difference::cells)).collect();
        let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
        writeln!(f, "  worst elements:")?;
        for row in &rows {
            let cells: Vec<_> = row.iter().enumerate().map(|(at, cell)| format!("{cell:>0$}", width(at))).collect();
            writeln!(f, "    {}", cells.join("  "))?;
        }
        Ok(())
    }
}
