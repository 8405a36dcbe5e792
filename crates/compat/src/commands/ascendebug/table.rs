//! The table that scripts around `ascendebug` search for their verdict.

use std::fmt::Write;

use anyhow::Result;
use asctwin_compare::{Comparison, Tensor};
use asctwin_operator::WorkDir;

/// How many elements the vendor's table shows from each end.
const ROWS_AT_EACH_END: usize = 10;

pub fn table(actual: &Tensor, golden: &Tensor, comparison: &Comparison) -> Result<String> {
    let (count, rule) = (actual.len(), "-".repeat(87));
    let mean = |tensor: &Tensor| (0..count).map(|index| tensor.number(index)).sum::<f64>() / count.max(1) as f64;
    let rows = |indices: &mut dyn Iterator<Item = usize>| -> String {
        let row = |index: usize| {
            let (got, wanted) = (actual.number(index), golden.number(index));
            let (error, number) = ((got - wanted).abs(), index + 1);
            format!("{number:08} \t {wanted:.7} \t {got:.7} \t {error:.7} \t {:.7}\n", error / (wanted.abs() + 1e-7))
        };
        format!("{rule}\nLoop \t ExpectOut \t RealOut \t FpDiff \t RateDiff\n{rule}\n")
            + &indices.map(row).collect::<String>()
    };
    let mut text = format!("{} {} data_gd mean is {}\n", WorkDir::VERDICT_START, mean(actual), mean(golden));
    let tolerance = &comparison.tolerance;
    writeln!(text, "split_count:{count}.0; max_diff_hd:{};", tolerance.cap.min(f32::MAX.into()))?;
    text += &rows(&mut (0..count).filter(|index| *index < ROWS_AT_EACH_END || count - index <= ROWS_AT_EACH_END));
    let (needed, right) =
        (100.0 - tolerance.share * 100.0, 100.0 - comparison.wrong_count as f64 * 100.0 / count.max(1) as f64);
    let result = if comparison.passed { "Pass" } else { "Failed" };
    writeln!(text, "{rule}\nDiffThd \t PctThd \t PctRlt \t Result\n{rule}")?;
    writeln!(text, "{:.4} \t {needed:.2}% \t {right:.6}% \t {result}", tolerance.relative)?;
    Ok(match comparison.passed {
        true => text + "Success Success Success Success Success\n",
        false => text + "Error Line\n" + &rows(&mut comparison.wrong.iter().copied().take(2 * ROWS_AT_EACH_END)),
    })
}
