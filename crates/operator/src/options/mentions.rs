//! Finds where a project speaks of automatic synchronisation in a way that is not followed. A guess there could hide a race.

use super::cmake::Command;
use super::cmake::value::{doubted, spelled};
use super::{AUTO_SYNC, Stated};

/// Commands that give no flag to anything.
const IDLE: [&str; 2] = ["message", "option"];
/// These only hand a word on, as the project's own functions do.
const CARRIERS: [&str; 5] = ["set", "list", "string", "cmake_parse_arguments", "separate_arguments"];

/// The settings of automatic synchronisation among `words`, even inside longer ones.
pub fn settings_in(words: &[String]) -> Vec<String> {
    let settings = words.iter().flat_map(|word| word.match_indices(AUTO_SYNC).map(|(at, _)| &word[at..]));
    let settings =
        settings.filter_map(|rest| rest.split(|it: char| it.is_whitespace() || ";,>\"'".contains(it)).next());
    settings.filter(|setting| !setting[AUTO_SYNC.len()..].starts_with('-')).map(spelled).collect()
}

impl Stated {
    /// What it says of automatic synchronisation alone, which may or may not reach the kernel.
    pub(super) fn mentioned(self) -> Self {
        Self { words: settings_in(&self.words).iter().map(|setting| doubted(setting)).collect(), ..self }
    }
}

/// `is_understood` tells the commands whose options are taken, or are known to be for something else.
pub fn unfollowed(commands: &[Command], is_understood: impl Fn(&Command) -> bool) -> Vec<Stated> {
    let carries = |command: &Command| command.is_call || CARRIERS.contains(&command.name.as_str());
    let commands: Vec<_> = commands.iter().filter(|command| !IDLE.contains(&command.name.as_str())).collect();
    let mut stated = Vec::new();
    for (at, command) in commands.iter().enumerate().filter(|(_, command)| !is_understood(command)) {
        let arrives = |setting: &String| {
            commands[at..].iter().any(|it| !carries(it) && settings_in(&it.arguments).contains(setting))
        };
        let mut settings = settings_in(&command.arguments);
        settings.retain(|setting| !carries(command) || !arrives(setting));
        stated.extend((!settings.is_empty()).then(|| command.stating(&settings, "").mentioned()));
    }
    stated
}
