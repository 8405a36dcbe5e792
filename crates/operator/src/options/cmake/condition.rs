//! The conditions of `if`. `None` stands for one that is not known.

use std::path::Path;

use regex_lite::Regex;

use super::syntax::{Invocation, Quoting};
use super::value::{is_false, is_known, is_unset, resolved};
use super::variables::Variables;

struct Word {
    text: String,
    /// Only such a one can be an operator, or a variable's name.
    is_bare: bool,
}

struct Condition<'a> {
    rest: &'a [Word],
    variables: &'a Variables,
    is_command: &'a dyn Fn(&str) -> bool,
}

pub fn holds(head: &Invocation, variables: &Variables, is_command: &dyn Fn(&str) -> bool) -> Option<bool> {
    let mut words = Vec::new();
    for argument in &head.arguments {
        let is_bare = argument.quoting == Quoting::None;
        let texts = variables.expand(std::slice::from_ref(argument)).into_iter();
        words.extend(texts.filter(|text| !is_bare || !is_unset(text)).map(|text| Word { text, is_bare }));
    }
    let mut condition = Condition { rest: &words, variables, is_command };
    condition.joined().filter(|_| condition.rest.is_empty())
}

impl<'a> Condition<'a> {
    fn take(&mut self, operator: &str) -> bool {
        let is_next = self.rest.first().is_some_and(|word| word.is_bare && word.text == operator);
        self.rest = &self.rest[is_next.into()..];
        is_next
    }

    fn next(&mut self) -> Option<&'a Word> {
        self.rest.split_off_first()
    }

    /// `AND` binds no tighter than `OR`.
    fn joined(&mut self) -> Option<bool> {
        let mut result = self.negated();
        while let Some(decisive) = [("AND", false), ("OR", true)].into_iter().find(|it| self.take(it.0)).map(|it| it.1)
        {
            let both = [result, self.negated()];
            result = if both.contains(&Some(decisive)) { Some(decisive) } else { both[0].and(both[1]) };
        }
        result
    }

    fn negated(&mut self) -> Option<bool> {
        if self.take("NOT") {
            return self.negated().map(|holds| !holds);
        }
        if self.take("(") {
            let inside = self.joined();
            return self.take(")").then_some(inside?);
        }
        let Some(word) = self.next() else { return Some(false) };
        match word.text.as_str() {
            "DEFINED" => resolved(&self.next()?.text).map(|name| self.variables.is_defined(&name)),
            "EXISTS" => resolved(&self.next()?.text).map(|path| Path::new(&path).exists()),
            "IS_DIRECTORY" => resolved(&self.next()?.text).map(|path| Path::new(&path).is_dir()),
            "COMMAND" => Some(true).filter(|_| self.next().is_some_and(|name| (self.is_command)(&name.text))),
            "TARGET" | "POLICY" | "TEST" | "IS_ABSOLUTE" | "IS_SYMLINK" => self.next().and(None),
            _ if self.rest.first().is_none_or(|next| ["AND", "OR", ")"].contains(&next.text.as_str())) => {
                self.truth(word)
            }
            _ => self.compared(word),
        }
    }

    fn truth(&self, word: &Word) -> Option<bool> {
        let text = resolved(&word.text)?;
        let is_true = ["ON", "YES", "TRUE", "Y"].iter().any(|it| it.eq_ignore_ascii_case(&text));
        match text.parse::<f64>() {
            Ok(number) => Some(number != 0.0),
            _ if is_true || is_false(&text) || !word.is_bare => Some(is_true),
            _ => Some(!is_false(&resolved(&self.variables.get(&text))?)),
        }
    }

    fn operand(&self, word: &Word) -> Option<String> {
        let names_variable = word.is_bare && is_known(&word.text) && self.variables.is_defined(&word.text);
        resolved(&if names_variable { self.variables.get(&word.text) } else { word.text.clone() })
    }

    fn compared(&mut self, left: &Word) -> Option<bool> {
        let (operator, right) = (self.next()?, self.next()?);
        let left = self.operand(left)?;
        let order = || left.parse::<f64>().ok()?.partial_cmp(&self.operand(right)?.parse().ok()?);
        match operator.text.as_str() {
            "STREQUAL" => Some(left == self.operand(right)?),
            "MATCHES" => Some(Regex::new(&resolved(&right.text)?).ok()?.is_match(&left)),
            "IN_LIST" => Some(resolved(&self.variables.get(&right.text))?.split(';').any(|item| item == left)),
            "EQUAL" => order().map(|order| order.is_eq()),
            "LESS" => order().map(|order| order.is_lt()),
            "LESS_EQUAL" => order().map(|order| order.is_le()),
            "GREATER" => order().map(|order| order.is_gt()),
            "GREATER_EQUAL" => order().map(|order| order.is_ge()),
            _ => None,
        }
    }
}
