//! Reads what a test program's comments say about its variants; `tests/kernels/README.md` lists the forms.

use std::collections::BTreeSet;

/// These codes cover many unlike faults, so a marker has to say which one it means.
const BROAD_CODES: [&str; 2] = ["bad-argument", "unsupported"];

/// A stray access can race too: the race check leaves its bytes to the finding that it has already.
const RACE_CODES: [&str; 5] = ["[race-", "[core-overlap]", "[stale-cache]", "-out-of-bounds]", "-unallocated]"];

#[derive(Clone, Debug)]
pub struct StatedFinding {
    /// `None` for a finding in another file, or one whose line can vary.
    pub line: Option<u64>,
    /// As in `error[race-raw]`.
    pub title: String,
    pub text: String,
}

#[derive(Default)]
pub struct Expectation {
    pub flags: Vec<String>,
    pub findings: Vec<StatedFinding>,
    /// Lines that some finding relates to, each with a part of its label.
    pub related: Vec<(u64, String)>,
    /// Lines that do not compile, each with a part of the message.
    pub rejections: Vec<(u64, String)>,
    pub status: Option<i32>,
    pub is_clean: bool,
    pub takes_any_findings: bool,
}

struct Marker<'a> {
    line: u64,
    word: &'a str,
    /// `None` stands for all.
    variants: Option<Vec<u32>>,
    text: &'a str,
}

impl<'a> Marker<'a> {
    fn parse(line: u64, comment: &'a str) -> Option<Self> {
        let (head, text) = comment.split_once(':')?;
        let (word, numbers) = head.split_once(' ').unwrap_or((head, "*"));
        let numbers = (numbers != "*").then(|| numbers.split(',').map(|number| number.trim().parse()).collect());
        let is_known = ["fault", "anywhere", "related", "clean", "error", "status", "flags", "random"].contains(&word);
        is_known.then_some(Self { line, word, variants: numbers.transpose().ok()?, text: text.trim() })
    }

    fn finding(&self) -> Result<StatedFinding, String> {
        let (title, text) = self.text.split_once(' ').unwrap_or((self.text, ""));
        let code = ["error[", "warning["].iter().find_map(|severity| title.strip_prefix(severity)?.strip_suffix(']'));
        let code = code.ok_or_else(|| format!("line {}: wanted `error[CODE]` or `warning[CODE]`", self.line))?;
        if BROAD_CODES.contains(&code) && text.is_empty() {
            return Err(format!("line {}: `{code}` needs a part of its message", self.line));
        }
        let line = (self.word == "fault").then_some(self.line);
        Ok(StatedFinding { line, title: title.to_owned(), text: text.to_owned() })
    }
}

/// Every variant that the source names, and variant 0.
pub fn variants(source: &str) -> Vec<(u32, Result<Expectation, String>)> {
    let comments =
        (1..).zip(source.lines()).flat_map(|(line, text)| text.split("// ").skip(1).zip([line].into_iter().cycle()));
    let markers: Vec<_> = comments.filter_map(|(comment, line)| Marker::parse(line, comment)).collect();
    let named =
        markers.iter().filter(|marker| marker.word != "flags").flat_map(|marker| marker.variants.iter().flatten());
    let numbers: BTreeSet<u32> = named.copied().chain([0]).collect();
    numbers.into_iter().map(|number| (number, expectation(&markers, number))).collect()
}

fn expectation(markers: &[Marker], number: u32) -> Result<Expectation, String> {
    let mut wanted = Expectation::default();
    for marker in markers.iter().filter(|marker| marker.variants.as_ref().is_none_or(|only| only.contains(&number))) {
        match marker.word {
            "fault" | "anywhere" => wanted.findings.push(marker.finding()?),
            "related" => wanted.related.push((marker.line, marker.text.to_owned())),
            "error" => wanted.rejections.push((marker.line, marker.text.to_owned())),
            "status" => {
                wanted.status = Some(marker.text.parse().map_err(|_| format!("line {}: no status", marker.line))?)
            }
            "flags" => wanted.flags.extend(marker.text.split_whitespace().map(String::from)),
            "random" => wanted.takes_any_findings = true,
            _ => wanted.is_clean = true,
        }
    }
    let runs = wanted.rejections.is_empty();
    if wanted.is_clean && (wanted.has_errors() || !runs) {
        return Err(format!("variant {number} is marked both as clean and as faulty"));
    }
    wanted.is_clean |= number == 0 && runs && !wanted.takes_any_findings && !wanted.has_errors();
    Ok(wanted)
}

impl Expectation {
    /// Whether it has to give the same results under every schedule.
    pub fn is_ordered(&self) -> bool {
        let is_race = |finding: &StatedFinding| RACE_CODES.iter().any(|code| finding.title.contains(code));
        let has_schedule = self.flags.iter().any(|flag| flag == "--schedule");
        self.rejections.is_empty()
            && !self.takes_any_findings
            && !has_schedule
            && !self.flags.contains(&"--timeout".into())
            && !self.findings.iter().any(is_race)
    }

    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.title.starts_with("error["))
    }
}
