//! Which of the orders that a device may take gives a run its numbers.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Schedule {
    /// Each core in program order, and the cores of a round one after another.
    #[default]
    Program,
    /// As far from that as synchronisation allows. Seed 0 reverses all that it can, and the others choose at random.
    Hostile { seed: u64 },
}

impl FromStr for Schedule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let schedule = match text.split_once('=').unwrap_or((text, "0")) {
            _ if text == "program" => Some(Self::Program),
            ("hostile", seed) => seed.parse().ok().map(|seed| Self::Hostile { seed }),
            _ => None,
        };
        schedule.ok_or("a schedule is `program`, `hostile`, or `hostile=SEED` with a whole number from 0")
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Program => f.write_str("program"),
            Self::Hostile { seed: 0 } => f.write_str("hostile"),
            Self::Hostile { seed } => write!(f, "hostile={seed}"),
        }
    }
}

impl TryFrom<String> for Schedule {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Schedule> for String {
    fn from(schedule: Schedule) -> Self {
        schedule.to_string()
    }
}
