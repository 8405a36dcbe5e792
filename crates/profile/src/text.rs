//! The profile in the terminal.

use std::fmt::{Result, Write};

use asctwin_arch::CoreKind;
use asctwin_report::Sources;

use crate::profile::{Launch, Profile};
use crate::summary::pipes;

const LINES_SHOWN: usize = 8;
const CODE_WIDTH: usize = 64;
const BAR_WIDTH: f64 = 24.0;
/// A smaller share of the task is within the noise of the model.
const NOTABLE_GAIN: f64 = 0.005;

pub fn describe(profile: &Profile, baseline: Option<&Profile>, sources: &mut Sources) -> String {
    let mut text = String::new();
    write_profile(&mut text, profile, baseline, sources).expect("a string takes any text");
    text
}

fn write_profile(out: &mut String, profile: &Profile, baseline: Option<&Profile>, sources: &mut Sources) -> Result {
    if profile.kernels.is_empty() {
        writeln!(out, "the program launched no kernel, so the profile is empty")?;
    } else if profile.launches.is_empty() {
        writeln!(out, "no launch that ended matches --kernel-name and --launch-skip")?;
    }
    for launch in &profile.launches {
        let blocks = if launch.blocks == 1 { "block" } else { "blocks" };
        writeln!(out, "\n{}, launch {}: {} {blocks} on {}", launch.kernel, launch.launch, launch.blocks, profile.chip)?;
        writeln!(out, "  estimated task time  {:.2} us", launch.task_us)?;
        writeln!(out, "  bound by             {}", launch.bound.message)?;
        write_cores(out, launch)?;
        write_lines(out, launch, sources)?;
        write_advice(out, launch)?;
        match baseline.map(|baseline| profile.counterpart(launch, baseline)) {
            Some(Some(before)) => write_comparison(out, launch, before)?,
            Some(None) => writeln!(out, "\n  the baseline has no launch {} of this kernel", launch.launch)?,
            None => {}
        }
        launch.notes.iter().try_for_each(|note| writeln!(out, "\n  note: {note}"))?;
    }
    if profile.kernels.iter().map(|kernel| kernel.launches).sum::<u64>() > 1.min(profile.launches.len() as u64) {
        writeln!(out, "\nall launches")?;
        for kernel in &profile.kernels {
            writeln!(out, "  {:>12.2} us  {:>6} x {}", kernel.total_us, kernel.launches, kernel.kernel)?;
        }
    }
    if let Some(baseline) = baseline.filter(|baseline| baseline.chip != profile.chip) {
        writeln!(out, "\nnote: the baseline is of {}", baseline.chip)?;
    }
    writeln!(out, "\n{}", profile.estimate)
}

fn write_cores(out: &mut String, launch: &Launch) -> Result {
    for kind in [CoreKind::Cube, CoreKind::Vector] {
        let prefix = kind.prefix();
        let Some(mean) = launch.metrics.get(&format!("{prefix}_time_us")) else { continue };
        let mut cores: Vec<_> = launch.cores.iter().filter(|core| core.core.starts_with(prefix)).collect();
        cores.sort_by(|a, b| a.time_us.total_cmp(&b.time_us));
        match cores[..] {
            [fastest, .., slowest] => writeln!(
                out,
                "\n  {} {prefix} cores: mean {mean:.2} us, from {:.2} ({}) to {:.2} ({})",
                cores.len(),
                fastest.time_us,
                fastest.core,
                slowest.time_us,
                slowest.core
            )?,
            _ => writeln!(out, "\n  1 {prefix} core: {mean:.2} us")?,
        }
        for (_, word) in pipes(kind) {
            let name = format!("{prefix}_{word}_ratio");
            let (ratio, time) = (launch.metrics[&name], launch.metrics[&format!("{prefix}_{word}_time_us")]);
            let bar = "#".repeat((ratio * BAR_WIDTH).round() as usize);
            writeln!(out, "{}", format!("    {name:<18} {ratio:.3} {time:>12.2} us  {bar}").trim_end())?;
        }
    }
    Ok(())
}

fn write_lines(out: &mut String, launch: &Launch, sources: &mut Sources) -> Result {
    let total: f64 = launch.lines.iter().map(|line| line.cycles).sum();
    let costly: Vec<_> = launch.lines.iter().filter(|line| line.cycles > 0.0).take(LINES_SHOWN).collect();
    let Some(width) = costly.iter().map(|line| line.at.to_string().chars().count()).max() else { return Ok(()) };
    writeln!(out, "\n  costliest lines, by the busy cycles of all pipes and cores")?;
    for line in costly {
        let code = sources.line(&line.at.file, line.at.line);
        let code: String = code.trim().chars().filter(|letter| !letter.is_control()).take(CODE_WIDTH).collect();
        writeln!(
            out,
            "    {:>5.1} %  {:<4}  {:<width$}  {code}",
            line.cycles / total * 100.0,
            line.pipe,
            line.at.to_string()
        )?;
    }
    Ok(())
}

fn write_advice(out: &mut String, launch: &Launch) -> Result {
    if !launch.advice.is_empty() {
        writeln!(out, "\n  advice, each with its estimated gain")?;
    }
    for advice in &launch.advice {
        let share = advice.gain_us / launch.task_us;
        let gain = match share >= NOTABLE_GAIN {
            true => format!("about {:.2} us, {:.0} %", advice.gain_us, share * 100.0),
            false => "under 1 %".to_owned(),
        };
        let lines: Vec<String> = [&advice.at].into_iter().chain(&advice.related).map(ToString::to_string).collect();
        writeln!(out, "    {} [{}] {gain}\n      {}", lines.join(", "), advice.code, advice.message)?;
    }
    Ok(())
}

fn write_comparison(out: &mut String, launch: &Launch, before: &Launch) -> Result {
    writeln!(out, "\n  {:<24}{:>12}{:>12}", "against the baseline", "before", "now")?;
    let times = launch.metrics.iter().filter(|(name, _)| name.ends_with("_us"));
    let times = times.map(|(name, &now)| (name.as_str(), before.metrics.get(name).copied().unwrap_or(0.0), now));
    for (name, before, now) in [("task_us", before.task_us, launch.task_us)].into_iter().chain(times) {
        let change = if before > 0.0 { format!("  {:+.1} %", (now / before - 1.0) * 100.0) } else { String::new() };
        writeln!(out, "    {name:<22}{before:>12.2}{now:>12.2}{change}")?;
    }
    Ok(())
}
