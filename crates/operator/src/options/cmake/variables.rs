//! CMake's variables, and the commands that set them.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use asctwin_arch::Chip;
use asctwin_opdef::family;

use super::syntax::{Argument, Quoting};
use super::value::{doubted, is_known, is_unset, unknown, unset};
use crate::case::json::Document;

/// Where the vendor's toolkit is. They stay unknown, so that its headers never take the place of the twin's.
const TOOLKIT: [&str; 7] = [
    "ASCEND_CANN_PACKAGE_PATH",
    "ASCEND_HOME_PATH",
    "ASCEND_HOME_DIR",
    "ASCEND_INSTALL_PATH",
    "ASCEND_TOOLKIT_HOME",
    "ASCEND_DIR",
    "ASCEND_PATH",
];
/// CMake or a toolkit sets those whose names start so.
const BUILT_IN: [&str; 5] =
    ["CMAKE_SYSTEM", "CMAKE_CXX_COMPILER", "CMAKE_VERSION", "CMAKE_BINARY", "CMAKE_CURRENT_BINARY"];
const MOST_BYTES: usize = 1 << 16;

pub fn names_toolkit(spelling: &str) -> bool {
    TOOLKIT.iter().any(|name| spelling.contains(&format!("${{{name}}}")))
}

pub struct Variables {
    /// The first is the cache. Each later one starts as a copy of the one before, but for the cache.
    scopes: Vec<HashMap<String, String>>,
    /// Set whenever a name in capitals is looked up and has no value.
    pub has_missed: Cell<bool>,
}

fn is_name(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// The cache variables of the preset that the vendor's `build.sh` uses.
fn presets(top: &Path) -> Result<HashMap<String, String>> {
    let path = top.join("CMakePresets.json");
    if !path.is_file() {
        return Ok(HashMap::new());
    }
    let document = Document::read(&path)?;
    let presets = document.root().get("configurePresets").items()?;
    let preset = presets.iter().find(|preset| preset.value["name"] == "default").or(presets.first());
    let variables = preset.and_then(|preset| preset.value["cacheVariables"].as_object()).into_iter().flatten();
    let text = |(name, given): (&String, &serde_json::Value)| {
        let value = given.get("value").unwrap_or(given);
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let text = text.replace("${sourceDir}", &top.display().to_string());
        (name.clone(), if text.contains('$') { unknown(name) } else { text })
    };
    Ok(variables.filter(|(_, given)| !given.is_null()).map(text).collect())
}

impl Variables {
    pub fn at_start(top: &Path, chip: &Chip) -> Result<Self> {
        let mut cache = presets(top)?;
        let top = top.display().to_string();
        let own = [("CMAKE_SOURCE_DIR", top.clone()), ("PROJECT_SOURCE_DIR", top), ("UNIX", "1".into())];
        let target = [("ASCEND_COMPUTE_UNIT", family(chip)), ("SOC_VERSION", chip.name.into())];
        cache.extend(own.into_iter().chain(target).map(|(name, value)| (name.to_owned(), value)));
        Ok(Self { scopes: vec![cache, HashMap::new()], has_missed: Cell::new(false) })
    }

    pub fn push(&mut self) {
        self.scopes.push(self.scopes[self.scopes.len() - 1].clone());
    }

    pub fn pop(&mut self) {
        self.scopes.pop();
    }

    fn current(&mut self) -> &mut HashMap<String, String> {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    pub fn set(&mut self, name: &str, value: String) {
        self.current().insert(name.to_owned(), if value.len() > MOST_BYTES { unknown(name) } else { value });
    }

    fn find(&self, name: &str) -> Option<String> {
        let scopes = [&self.scopes[self.scopes.len() - 1], &self.scopes[0]];
        let environment = name.strip_prefix("ENV{").and_then(|name| name.strip_suffix('}'));
        let plain = environment.unwrap_or(name);
        let is_parsed = || name.match_indices('_').any(|(at, _)| scopes[0].contains_key(&format!("{}_*", &name[..at])));
        match scopes.iter().find_map(|scope| scope.get(name)) {
            _ if TOOLKIT.contains(&plain) => Some(unknown(plain)),
            Some(value) => Some(value.clone()),
            None if environment.is_some() => std::env::var(plain).ok(),
            None if is_parsed() || BUILT_IN.iter().any(|start| name.starts_with(start)) => Some(unknown(name)),
            None => {
                self.has_missed.set(self.has_missed.get() || !name.contains(char::is_lowercase));
                None
            }
        }
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub fn get(&self, name: &str) -> String {
        self.find(name).unwrap_or_else(|| unset(name))
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        self.get(name).split(';').filter(|item| !is_unset(item)).map(str::to_owned).collect()
    }

    fn substituted(&self, text: &str) -> String {
        // The text so far, and then each name that is being spelt.
        let (mut open, mut rest) = (vec![String::new()], text);
        while let Some(letter) = rest.chars().next() {
            let opener = [("${", ""), ("$CACHE{", ""), ("$ENV{", "ENV{")].into_iter().find(|it| rest.starts_with(it.0));
            rest = &rest[opener.map_or(letter.len_utf8(), |it| it.0.len())..];
            let piece = match (opener, letter) {
                (Some((_, start)), _) => {
                    open.push(start.to_owned());
                    continue;
                }
                (None, '}') if open.len() > 1 => match open.pop().unwrap_or_default() {
                    name if !is_known(&name) => unknown("..."),
                    name if name.starts_with("ENV{") => self.get(&(name + "}")),
                    name => self.get(&name),
                },
                (None, '\\') => {
                    let escaped = rest.chars().next().unwrap_or(letter);
                    rest = rest.get(escaped.len_utf8()..).unwrap_or_default();
                    if escaped == '\n' { String::new() } else { escaped.into() }
                }
                _ => letter.into(),
            };
            open.last_mut().into_iter().for_each(|text| text.push_str(&piece));
        }
        open.concat()
    }

    pub fn expand(&self, arguments: &[Argument]) -> Vec<String> {
        let words = |Argument { text, quoting }: &Argument| match quoting {
            Quoting::Brackets => vec![text.clone()],
            Quoting::Quotes => vec![self.substituted(text)],
            Quoting::None => self.substituted(text).split(';').filter(|it| !it.is_empty()).map(str::to_owned).collect(),
        };
        arguments.iter().flat_map(words).collect()
    }

    /// Where it may not happen, whatever would come or go is in doubt.
    fn assign(&mut self, name: &str, value: String, is_sure: bool) {
        if is_sure {
            return self.set(name, value);
        }
        let (old, new) = (self.list(name), value.split(';').map(str::to_owned).collect::<Vec<_>>());
        let items = old.iter().chain(new.iter().filter(|item| !old.contains(item)));
        let settle =
            |item: &String| if old.contains(item) && new.contains(item) { item.clone() } else { doubted(item) };
        self.set(name, items.map(settle).collect::<Vec<_>>().join(";"));
    }

    fn cache(&mut self, name: &str, value: String, is_forced: bool, is_sure: bool) {
        if is_forced || !self.scopes[0].contains_key(name) {
            self.scopes[0].insert(name.to_owned(), if is_sure { value } else { doubted(&value) });
        }
    }

    /// Carries out a command, if it sets variables.
    pub fn obey(&mut self, command: &str, arguments: &[String], is_sure: bool) {
        let words: Vec<_> = arguments.iter().map(String::as_str).collect();
        let folder = PathBuf::from(self.get("CMAKE_CURRENT_SOURCE_DIR"));
        let shown = |path: &Path| path.display().to_string();
        let (name, value) = match (command, &words[..]) {
            ("set", [name, values @ .., "CACHE", _, _]) => return self.cache(name, values.join(";"), false, is_sure),
            ("set", [name, values @ .., "CACHE", _, _, "FORCE"]) => {
                return self.cache(name, values.join(";"), true, is_sure);
            }
            ("option", [name, rest @ ..]) => {
                return self.cache(name, rest.get(1).unwrap_or(&"OFF").to_string(), false, is_sure);
            }
            ("set", [name, values @ .., "PARENT_SCOPE"]) => {
                let inner = self.scopes.pop();
                self.assign(name, values.join(";"), is_sure);
                return self.scopes.extend(inner);
            }
            ("set" | "unset", [name]) if is_sure => return drop(self.current().remove(*name)),
            ("set", [name, values @ ..]) => (*name, values.join(";")),
            ("project", [name, ..]) => {
                self.set("PROJECT_NAME", name.to_string());
                self.set(&format!("{name}_SOURCE_DIR"), shown(&folder));
                ("PROJECT_SOURCE_DIR", shown(&folder))
            }
            ("list", ["APPEND", name, ..]) => (*name, [&self.list(name), &arguments[2..]].concat().join(";")),
            ("list", ["PREPEND", name, ..]) => (*name, [&arguments[2..], &self.list(name)].concat().join(";")),
            ("list", ["REMOVE_ITEM", name, items @ ..]) => {
                let kept: Vec<_> = self.list(name).into_iter().filter(|item| !items.contains(&item.as_str())).collect();
                (*name, kept.join(";"))
            }
            ("list", ["REMOVE_DUPLICATES" | "SORT", _]) => return,
            ("string", ["APPEND", name, parts @ ..]) => (*name, self.get(name) + &parts.concat()),
            ("string", ["TOLOWER", text, name]) => (*name, text.to_ascii_lowercase()),
            ("string", ["TOUPPER", text, name]) => (*name, text.to_ascii_uppercase()),
            ("string", ["REPLACE", old, new, name, texts @ ..]) => (*name, texts.concat().replace(old, new)),
            ("get_filename_component", [name, path, "ABSOLUTE" | "REALPATH"]) if is_known(path) => {
                (*name, shown(&folder.join(path).canonicalize().unwrap_or_else(|_| folder.join(path))))
            }
            ("get_filename_component", [name, path, "DIRECTORY" | "PATH"]) if is_known(path) => {
                (*name, path.rsplit_once('/').unwrap_or_default().0.to_owned())
            }
            ("cmake_parse_arguments", ["PARSE_ARGV", _, prefix, ..] | [prefix, ..]) => {
                return self.set(&format!("{prefix}_*"), String::new());
            }
            _ => return self.forget_results(command, &words),
        };
        self.assign(name, value, is_sure);
    }

    /// Any name among the arguments of a command that computes may be that of its result.
    fn forget_results(&mut self, command: &str, words: &[&str]) {
        let computes = ["string", "list", "file", "math", "execute_process", "cmake_path", "separate_arguments"];
        if computes.contains(&command) || command.starts_with("get_") || command.starts_with("find_") {
            let is_read = |place: usize| place == 1 && ["LENGTH", "GET", "FIND", "JOIN"].contains(&words[0]);
            for (_, name) in words.iter().enumerate().filter(|(place, word)| is_name(word) && !is_read(*place)) {
                let (earlier, result) = (self.list(name), unknown(name));
                let items =
                    earlier.iter().filter(|item| **item != result).map(|item| doubted(item)).chain([unknown(name)]);
                self.set(name, items.collect::<Vec<_>>().join(";"));
            }
        }
    }
}
