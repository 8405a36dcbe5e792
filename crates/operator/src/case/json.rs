//! A JSON file that people write: each value can say under which key and on which line it stands.

mod unrepeated;

use std::fmt::{self, Display};
use std::fs;
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow};
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use self::unrepeated::Unrepeated;

pub struct Document {
    name: String,
    text: String,
    root: Value,
}

#[derive(Clone)]
enum Step {
    Key(String),
    Index(usize),
}

/// A value of a document; `null` if its key is missing.
#[derive(Clone)]
pub struct Node<'a> {
    document: &'a Document,
    path: Vec<Step>,
    pub value: &'a Value,
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let bytes = fs::read(path).with_context(|| format!("cannot read {name}"))?;
        let text = String::from_utf8(bytes).map_err(|_| anyhow!("{name} is not UTF-8 text; save it as UTF-8"))?;
        Self::parse(name, &text)
    }

    fn parse(name: String, text: &str) -> Result<Self> {
        let mut text = text.trim_start_matches('\u{feff}').to_owned();
        // The vendor's own samples have comments. They and trailing commas become spaces, so lines keep their numbers.
        json_strip_comments::strip(&mut text).with_context(|| format!("{name}: not valid JSON"))?;
        let root =
            serde_json::from_str::<Unrepeated>(&text).and_then(|_| serde_json::from_str(&text)).map_err(|error| {
                let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default().trim();
                anyhow!(
                    "{name}:{}: not valid JSON: {error}\n  {}",
                    error.line(),
                    line.chars().take(160).collect::<String>()
                )
            })?;
        Ok(Self { name, text, root })
    }

    pub fn root(&self) -> Node<'_> {
        Node { document: self, path: Vec::new(), value: &self.root }
    }
}

impl<'a> Node<'a> {
    fn child(&self, step: Step, value: &'a Value) -> Self {
        Self { document: self.document, path: self.path.iter().cloned().chain([step]).collect(), value }
    }

    pub fn get(&self, key: &str) -> Self {
        self.child(Step::Key(key.to_owned()), &self.value[key])
    }

    /// A missing key has the line of what should hold it.
    pub fn line(&self) -> usize {
        let line_of = |length: usize| {
            let mut reader = serde_json::Deserializer::from_str(&self.document.text);
            Seeker(&self.path[..length]).deserialize(&mut reader).err().map(|stop| stop.line())
        };
        (0..=self.path.len()).rev().find_map(line_of).unwrap_or(1)
    }

    /// `case.json:12: inputs[0].shape`.
    pub fn origin(&self) -> String {
        let line = self.line();
        let spell = |step: &Step| match step {
            Step::Key(key) => format!(".{key}"),
            Step::Index(index) => format!("[{index}]"),
        };
        let key: String = self.path.iter().map(spell).collect();
        let separator = if key.is_empty() { "" } else { ": " };
        format!("{}:{line}{separator}{}", self.document.name, key.trim_start_matches('.'))
    }

    pub fn error(&self, problem: impl Display) -> Error {
        anyhow!("{}: {problem}", self.origin())
    }

    pub fn expected(&self, what: &str) -> Error {
        match self.value {
            Value::Null => self.error(format!("is missing; it should be {what}")),
            value => {
                self.error(format!("should be {what}, not {}", value.to_string().chars().take(60).collect::<String>()))
            }
        }
    }

    /// `None` for a missing or empty string.
    pub fn text(&self) -> Result<Option<&'a str>> {
        match self.value {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text.trim()).filter(|text| !text.is_empty())),
            _ => Err(self.expected("a string")),
        }
    }

    pub fn required_text(&self) -> Result<&'a str> {
        self.text()?.ok_or_else(|| self.expected("a string"))
    }

    pub fn flag(&self) -> Result<bool> {
        match self.value {
            Value::Null => Ok(false),
            Value::Bool(flag) => Ok(*flag),
            Value::String(text) => text.to_lowercase().parse().map_err(|_| self.expected("true or false")),
            _ => Err(self.expected("true or false")),
        }
    }

    /// A missing list is empty.
    pub fn items(&self) -> Result<Vec<Self>> {
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Array(items) => {
                Ok(items.iter().enumerate().map(|(at, item)| self.child(Step::Index(at), item)).collect())
            }
            _ => Err(self.expected("a list")),
        }
    }

    /// Checks that it is an object. A key that is not `known` gets a warning, or is refused if it looks like one of
    /// those or as if it named golden data.
    pub fn unknown_keys(&self, known: &[&str]) -> Result<Vec<String>> {
        let object = self.value.as_object().ok_or_else(|| self.expected("an object"))?;
        let judge = |key: &String| {
            let plain = key.trim().to_lowercase();
            let is_like = |name: &&&str| strsim::damerau_levenshtein(&plain, name) <= (name.len() / 4).min(2);
            match known.iter().filter(|name| !object.contains_key(**name)).find(is_like) {
                Some(name) => Err(self.get(key).error(format!("this key is not known; did you mean `{name}`?"))),
                None if plain.contains("golden") || plain.contains("expect") => Err(self.get(key).error(
                    "this key is not known; golden data is the `data_file` of an output, and a function is --reference",
                )),
                None => Ok(format!("{}: this key is not known, and is ignored", self.get(key).origin())),
            }
        };
        object.keys().filter(|key| !known.contains(&key.as_str())).map(judge).collect()
    }
}

/// Reads a document up to the value at a path and fails there, because the parser tells its line only in an error.
struct Seeker<'a>(&'a [Step]);

impl<'de> DeserializeSeed<'de> for Seeker<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        if self.0.is_empty() { reader.deserialize_char(self) } else { reader.deserialize_any(self) }
    }
}

impl<'de> Visitor<'de> for Seeker<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the end of the path")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(found) = map.next_key::<String>()? {
            match self.0 {
                [Step::Key(key), rest @ ..] if *key == found => map.next_value_seed(Seeker(rest))?,
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        for at in 0.. {
            let item = match self.0 {
                [Step::Index(index), rest @ ..] if *index == at => list.next_element_seed(Seeker(rest))?,
                _ => list.next_element::<IgnoredAny>()?.map(drop),
            };
            if item.is_none() {
                break;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_knows_its_key_and_line() {
        let text = "\u{feff}{ // 注释\r\n\"a\": [\r\n {\"b\": 1,},\r\n {\r\n \"b\": \"x\"\r\n }\r\n]}";
        let document = Document::parse("case.json".into(), text).unwrap();
        let second = &document.root().get("a").items().unwrap()[1];
        assert_eq!(second.get("b").origin(), "case.json:5: a[1].b");
        assert_eq!(
            second.get("c").required_text().unwrap_err().to_string(),
            "case.json:4: a[1].c: is missing; it should be a string"
        );
    }
}
