//! The answers in words.

use std::fmt::{self, Display, Formatter};

use asctwin_arch::DType;
use asctwin_compare::counted;

use crate::{
    Birth, Call, Cut, DumpSummary, ErrorBudget, ErrorSize, Explanation, Maker, Sink, Step, TracedValue, Value,
};

const MOST_BIRTHS: usize = 3;
const MOST_LINES: usize = 8;
const MOST_INNER_SINKS: usize = 3;

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for element in &self.elements {
            write!(f, "{element}")?;
        }
        f.write_str(&self.describe_births())?;
        f.write_str(&self.describe_precision())?;
        self.dump.iter().try_for_each(|dump| write!(f, "{dump}"))
    }
}

impl Explanation {
    /// Those that no traced element has told of.
    pub fn describe_births(&self) -> String {
        let told: Vec<_> = self.elements.iter().filter_map(|element| element.birth.as_ref()?.maker.line()).collect();
        let births = self.non_finite.iter().enumerate().take(MOST_BIRTHS);
        let untold = births.filter(|(_, birth)| birth.maker.line().is_none_or(|line| !told.contains(&line)));
        untold
            .map(|(rank, birth)| format!("{} inf or NaN: {birth}\n", if rank == 0 { "the first" } else { "another" }))
            .collect()
    }

    fn describe_precision(&self) -> String {
        let Some(budgets) = &self.precision else { return String::new() };
        if budgets.is_empty() {
            return "precision: the host read no floats that a kernel had stored\n".into();
        }
        let (outputs, inner): (Vec<_>, Vec<_>) =
            budgets.iter().partition(|one| matches!(one.sink, Sink::Output { .. }));
        let describe = |budget: &ErrorBudget| {
            let what = match &budget.sink {
                Sink::Output { output } => self.name_of(*output),
                Sink::Call { api, file, line } => {
                    format!("what {api} reads at {file}:{line}, past which nothing is followed")
                }
            };
            format!("precision of {what}: {budget}")
        };
        outputs.into_iter().chain(inner.into_iter().take(MOST_INNER_SINKS)).map(describe).collect()
    }
}

impl Display for TracedValue {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.chain.is_empty() {
            return writeln!(f, "output {} has no element {}", self.output, self.index);
        }
        // For each step above, whether a later source of it is still to come.
        let mut rails = Vec::<Option<bool>>::new();
        let mut core = "";
        for (index, step) in self.chain.iter().enumerate() {
            let later = self.chain[index + 1..].iter().take_while(|later| later.depth >= step.depth);
            let has_later = later.into_iter().any(|later| later.depth == step.depth);
            let has_earlier = index > 0 && self.chain[index - 1].depth >= step.depth;
            rails.truncate(step.depth);
            let indent: String = rails.iter().flatten().map(|&goes_on| if goes_on { "│  " } else { "   " }).collect();
            // An only source stands right under its result, so that a long chain does not drift to the right.
            let branch = (has_later || has_earlier).then_some(has_later);
            rails.push(branch);
            let joint = branch.map_or("", |goes_on| if goes_on { "├─ " } else { "└─ " });
            let margin = if index == 0 { "" } else { "  " };
            writeln!(f, "{margin}{indent}{joint}{}", describe_step(step, core))?;
            if let (0, Maker::Instruction(call)) = (index, &step.maker) {
                core = &call.core;
            }
        }
        if let Some(birth) = &self.birth {
            writeln!(f, "  it stopped being finite here: {birth}")?;
        }
        if let Some(Call { api, file, line, .. }) = &self.estimate {
            writeln!(f, "  {api} at {file}:{line} is an 8-bit estimate, on the device too, so it may be 0.3% out;")?;
            writeln!(f, "  Div and Sqrt are exact, and --exact-reciprocals shows whether the estimate is the cause")?;
        }
        self.exact.iter().try_for_each(|exact| writeln!(f, "  in float64 the same instructions give {exact:?}"))
    }
}

/// It leaves out the core if that is `usual_core`.
fn describe_step(step: &Step, usual_core: &str) -> String {
    let among = if step.one_of > 1 { format!(" (one of {} elements)", step.one_of) } else { String::new() };
    let maker = match &step.maker {
        Maker::Instruction(Call { api, file, line, core, iteration, .. }) if core == usual_core => {
            format!("from {api} at {file}:{line}, iteration {iteration}")
        }
        Maker::Instruction(call) if step.depth == 0 => format!("written by {call}"),
        maker => maker.to_string(),
    };
    let cut = match step.cut {
        Some(Cut::ShownAbove) => " (as above)",
        Some(Cut::EarlierIteration) => " (and so on, through earlier calls of this line)",
        Some(Cut::TooLong) => " (and so on)",
        None => "",
    };
    format!("{}{among}, {maker}{cut}", step.value)
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}[{}]", self.tensor, self.index)?;
        self.value.iter().try_for_each(|value| write!(f, " = {value}"))
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} at {}:{} on {}, iteration {}", self.api, self.file, self.line, self.core, self.iteration)
    }
}

impl Maker {
    fn line(&self) -> Option<(&str, u32)> {
        if let Self::Instruction(call) = self { Some((&call.file, call.line)) } else { None }
    }
}

impl Display for Maker {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Instruction(call) => write!(f, "from {call}"),
            Self::Padding(call) => write!(f, "left undefined by {call}"),
            Self::Host { line: 0, index, .. } => write!(f, "element {index} of an input"),
            Self::Host { file, line, index } => write!(f, "element {index} of what the host wrote at {file}:{line}"),
            Self::Nothing => write!(f, "which was never written"),
            Self::Forgotten => write!(f, "from too long a run to be followed; try a smaller input"),
        }
    }
}

impl Display for Birth {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Maker::Instruction(call) = &self.maker else { return write!(f, "{}, {}", self.result, self.maker) };
        write!(f, "{call}, made {}", self.result)?;
        if !self.inputs.is_empty() {
            write!(f, " from {}", self.inputs.iter().map(Value::to_string).collect::<Vec<_>>().join(", "))?;
        }
        if self.input_count > self.inputs.len() {
            write!(f, " and {} more", self.input_count - self.inputs.len())?;
        }
        let is_infinite = self.result.value.as_ref().is_some_and(|value| value.ends_with("inf"));
        match self.dtype {
            DType::F16 if is_infinite => write!(f, " (half ends at 65504)"),
            DType::F32 | DType::Bf16 if is_infinite => write!(f, " ({} ends at 3.4e38)", self.dtype),
            _ => Ok(()),
        }
    }
}

impl Display for ErrorBudget {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let ErrorSize { relative, largest, lost } = self.total;
        let values = format!("{} of {}", counted(self.elements as usize, "element"), self.dtype);
        if self.lines.is_empty() {
            return writeln!(f, "{values}, all as in float64");
        }
        write!(f, "{values}, off from float64 by {relative:.1e} (relative rms) and at most {largest:.1e}")?;
        if lost > 0 {
            write!(f, "; {lost} overflowed to inf or NaN")?;
        }
        writeln!(f, "\n  {:<10}{:<10}line that adds it", "relative", "largest")?;
        for line in self.lines.iter().take(MOST_LINES) {
            let ErrorSize { relative, largest, lost } = line.size;
            let size = if lost > 0 { format!("{lost} inf or NaN") } else { format!("{relative:<10.1e}{largest:.1e}") };
            writeln!(f, "  {size:<19} {}:{}  {}", line.file, line.line, line.source)?;
        }
        Ok(())
    }
}

impl Display for DumpSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "asctwin: saved {} in {}", counted(self.saved, "tensor"), self.folder.display())?;
        if self.left_out > 0 {
            write!(f, "; {} more did not fit, and --dump-limit gives more room", self.left_out)?;
        }
        writeln!(f)
    }
}
