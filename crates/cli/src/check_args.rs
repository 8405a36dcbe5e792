//! The arguments that choose checks and say what to do with their findings.

use std::path::PathBuf;

use asctwin_model::{Check, Code};
use asctwin_report::{alias, codes_meant_by};
use asctwin_settings::Settings;

#[derive(clap::Args)]
#[command(next_help_heading = "Checking")]
pub struct CheckArgs {
    /// Run only these checks: memory, init, race, sync, api, overflow, leak; or all, none; -NAME leaves one out
    #[arg(long, value_name = "LIST", value_parser = parse_checks, allow_hyphen_values = true)]
    checks: Option<Checks>,

    /// Leave findings with this code out of the report
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = parse_codes)]
    allow: Vec<Codes>,

    /// Count warnings as errors
    #[arg(long)]
    deny_warnings: bool,

    /// List each allocation and free with its line, and the peak of each memory [default: on standard error]
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, default_missing_value = "-")]
    memory_log: Option<PathBuf>,

    /// Also write npu_check's logs, npuchk/*_npuchk.log
    #[arg(long)]
    npuchk: bool,
}

#[derive(Clone, Debug, PartialEq)]
struct Checks(Vec<Check>);

#[derive(Clone)]
pub struct Codes(pub Vec<Code>);

impl CheckArgs {
    pub fn applied_to(&self, base: Settings) -> Settings {
        Settings {
            checks: self.checks.clone().map(|checks| checks.0),
            allow: self.allow.iter().flat_map(|codes| codes.0.clone()).collect(),
            deny_warnings: self.deny_warnings,
            memory_log: self.memory_log.clone(),
            npuchk: self.npuchk,
            ..base
        }
    }
}

fn parse_checks(list: &str) -> Result<Checks, String> {
    let mut checks = if list.trim_start().starts_with('-') { Check::ALL.to_vec() } else { Vec::new() };
    for word in list.split(',').map(|word| word.trim().to_ascii_lowercase()) {
        let name = word.trim_start_matches('-');
        let named = match (name, Check::ALL.into_iter().find(|check| check.name() == name)) {
            (_, Some(check)) => vec![check],
            ("all", _) => Check::ALL.to_vec(),
            ("none", _) => Vec::new(),
            _ => return Err(format!("`{name}` is no check; there are {}", Check::ALL.map(Check::name).join(", "))),
        };
        checks.retain(|check| !named.contains(check));
        if !word.starts_with('-') {
            checks.extend(named);
        }
    }
    Ok(Checks(checks))
}

pub fn parse_codes(word: &str) -> Result<Codes, String> {
    let codes = codes_meant_by(word);
    if !codes.is_empty() {
        return Ok(Codes(codes));
    }
    let likeness = |name: &&str| strsim::jaro_winkler(word, name);
    let names = Code::ALL.iter().flat_map(|code| [Some(code.name()), alias(*code)]).flatten();
    Err(match names.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|name| likeness(name) > 0.85) {
        Some(name) => format!("there is no such code; did you mean `{name}`?"),
        None => "there is no such code; `asctwin explain` lists them".into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_of_checks_add_and_take_away() {
        assert_eq!(parse_checks("race, Memory"), Ok(Checks(vec![Check::Race, Check::Memory])));
        assert_eq!(parse_checks("none"), Ok(Checks(Vec::new())));
        assert_eq!(parse_checks("-init,-leak"), parse_checks("all,-init,-leak"));
        assert_eq!(parse_checks("-init").unwrap().0.len(), Check::ALL.len() - 1);
        assert!(parse_checks("races").unwrap_err().contains("race, sync"));
    }

    #[test]
    fn codes_may_be_npu_checks_and_typos_get_a_hint() {
        assert_eq!(parse_codes("errorsync1").unwrap().0, [Code::RaceWar, Code::RaceWaw]);
        assert_eq!(parse_codes("GM_LEAK").unwrap().0, [Code::GmLeak]);
        assert!(parse_codes("read-uninitialised").err().unwrap().contains("`read-uninitialized`"));
    }
}
