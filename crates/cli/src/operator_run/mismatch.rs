//! Runs a kernel again, to say where the first wrong element of each output came from.

use std::fmt::Write as _;
use std::process::Stdio;

use anyhow::Result;
use asctwin_compare::{Comparison, Overrides, Shape, Tensor, Writers};
use asctwin_model::Schedule;
use asctwin_operator::{Checked, Launch};
use asctwin_provenance::{Explanation, Output, Sink, TracedValue};
use asctwin_settings::{Settings, TracedElement, ValueSettings};

/// How far the rounding of constants, which float64 takes as they are, can move a result.
const CONSTANT_ULPS: f64 = 8.0;

/// Compares the outputs that differ again, now knowing who wrote what. `None` if none differs.
pub fn trace(
    launch: &Launch,
    outputs: &mut [Checked],
    first: &Settings,
    overrides: Overrides,
) -> Result<Option<Explanation>> {
    let first_wrong = |checked: &Checked| {
        let index = *checked.comparison().filter(|_| checked.differs())?.wrong.first()? as u64;
        Some(TracedElement { output: checked.copy?, index, dtype: Some(checked.actual.dtype()) })
    };
    let traced: Vec<_> = outputs.iter().filter_map(first_wrong).collect();
    // Values are followed in program order, which may not be what gave the wrong one.
    if traced.is_empty() || launch.program.is_none() || first.schedule != Schedule::Program {
        return Ok(None);
    }
    let changed = outputs.iter().filter(|it| it.is_input && it.copy.is_some()).map(|it| it.name.clone());
    let output_names = launch.output_names().chain(changed).collect();
    let values = ValueSettings { trace: Some(traced), dump: None, output_names, ..first.values.clone() };
    let again = Settings { checks: Some(Vec::new()), timeout: None, values, ..first.without_outputs() };
    let mut outcome = Launch::run(launch.command()?.stdout(Stdio::null()).stderr(Stdio::null()), &again)?;
    let Ok(explanation) = serde_json::from_value::<Explanation>(outcome.report["values"].take()) else {
        return Ok(None);
    };

    let overrides = launch.overrides(overrides);
    for checked in outputs {
        let Some(written) = checked.copy.and_then(|copy| explanation.outputs.get(copy)) else { continue };
        if let Some((golden, comparison)) = checked.golden.as_mut().filter(|(_, comparison)| !comparison.passed) {
            let writers = writers(written, &checked.actual, checked.starts_filled);
            *comparison = Comparison::new(&checked.actual, golden, overrides, Some(&writers))?;
        }
    }
    Ok(Some(explanation))
}

fn writers(output: &Output, actual: &Tensor, starts_filled: bool) -> Writers {
    let bits = u64::from(actual.dtype().bits());
    let elements = |runs: &[std::ops::Range<u64>]| {
        runs.iter().map(|run| (run.start * 8 / bits) as usize..(run.end * 8).div_ceil(bits) as usize).collect()
    };
    Writers {
        cores: output.cores.iter().map(|(core, runs)| (core.clone(), elements(runs))).collect(),
        unwritten: if starts_filled { Vec::new() } else { elements(&output.unwritten) },
    }
}

/// `precision` is whether the first run had `--precision`, and so has told of infs and NaNs itself.
pub fn describe(explanation: &Explanation, outputs: &[Checked], precision: bool) -> Result<String> {
    let mut text = String::new();
    for element in &explanation.elements {
        let Some(output) = outputs.iter().find(|it| it.copy == Some(element.output)) else { continue };
        write!(text, "the first wrong element: {element}")?;
        text += verdict(element, output, explanation).unwrap_or_default();
    }
    Ok(if precision { text } else { text + &explanation.describe_births() })
}

/// Whether rounding or logic is at fault, for a float that a kernel computed.
fn verdict(element: &TracedValue, output: &Checked, all: &Explanation) -> Option<&'static str> {
    let dtype = output.actual.dtype();
    let (golden, comparison) = output.golden.as_ref().filter(|_| dtype.is_float() && element.chain.len() > 2)?;
    let (Some(budgets), exact) = (&all.precision, element.exact) else {
        return Some("  --precision tells whether this is rounding or wrong logic\n");
    };
    let one = |value: f64| Tensor::from_fn(dtype, Shape(vec![1]), |_| value);
    let (exact, wanted) = (one(exact.unwrap_or(f64::NAN)), one(golden.number(element.index as usize)));
    let is_all_followed = budgets.iter().all(|budget| matches!(budget.sink, Sink::Output { .. }));
    let is_allowed = (exact.number(0) - wanted.number(0)).abs() <= comparison.first_allowance;
    let equal = Overrides { relative: Some(0.0), absolute: Some(0.0), ..Overrides::default() };
    let difference = Comparison::new(&exact, &wanted, equal, None).ok()?.first_wrong;
    let is_close = difference.as_ref().is_some_and(|difference| difference.ulps <= CONSTANT_ULPS);
    Some(if is_allowed || difference.is_none() {
        "  that matches the golden value, so the cause is rounding: see the lines that add the most\n"
    } else if is_close {
        "  that is a few ULP from the golden value, so the cause is rounding, some of it in the kernel's constants\n"
    } else if is_all_followed {
        "  that differs from the golden value too, so the cause is the logic, not rounding\n"
    } else {
        "  that differs from the golden value too: the cause is the logic, or rounding that is not followed\n"
    })
}
