//! Python's literals, as JSON values. A tuple is an array, and `inf`, `nan` and any other bare word are strings.

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};

/// Shapes nest three deep. The limit keeps a damaged cell from using up the stack.
const DEEPEST: usize = 16;

/// Null for an empty text.
pub fn parse(text: &str) -> Result<Value> {
    if text.trim().is_empty() {
        return Ok(Value::Null);
    }
    let mut reader = Reader(text);
    let value = reader.value(0)?;
    ensure!(reader.0.trim().is_empty(), reader.expected("the end"));
    Ok(value)
}

/// What is left to read.
struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn expected(&self, what: &str) -> String {
        match String::from_iter(self.0.trim().chars().take(20)) {
            rest if rest.is_empty() => format!("{what} is missing at the end; a cell with a comma needs double quotes"),
            rest => format!("{what} should come at `{rest}`"),
        }
    }

    fn take(&mut self, mark: &str) -> bool {
        self.0.trim_start().strip_prefix(mark).map(|rest| self.0 = rest).is_some()
    }

    /// Reads items up to `close`, and tells whether there was a comma.
    fn items(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<bool> {
        let mut has_comma = false;
        while !self.take(close) {
            item(self)?;
            if self.take(close) {
                break;
            }
            ensure!(self.take(","), self.expected(&format!("`,` or `{close}`")));
            has_comma = true;
        }
        Ok(has_comma)
    }

    fn value(&mut self, depth: usize) -> Result<Value> {
        ensure!(depth < DEEPEST, "brackets are nested too deeply");
        if let Some((_, close)) = [("(", ")"), ("[", "]"), ("float(", ")")].into_iter().find(|it| self.take(it.0)) {
            let mut items = Vec::new();
            let has_comma = self.items(close, |reader| reader.value(depth + 1).map(|item| items.push(item)))?;
            let is_one_value = close == ")" && !has_comma && items.len() == 1;
            return Ok(if is_one_value { items.remove(0) } else { items.into() });
        }
        if self.take("{") {
            let mut entries = Map::new();
            self.items("}", |reader| {
                let key = reader.string()?.with_context(|| reader.expected("a name in quotes"))?;
                ensure!(reader.take(":"), reader.expected("`:`"));
                entries.insert(key, reader.value(depth + 1)?);
                Ok(())
            })?;
            return Ok(entries.into());
        }
        self.string()?.map_or_else(|| self.word(), |text| Ok(text.into()))
    }

    /// Strings that stand side by side are one.
    fn string(&mut self) -> Result<Option<String>> {
        let mut whole = None::<String>;
        while let Some(quote) = ["'", "\""].into_iter().find(|quote| self.take(quote)) {
            let (text, rest) = self.0.split_once(quote).context("a quote is not closed")?;
            ensure!(!text.contains('\\'), "a backslash in a string is not supported");
            whole.get_or_insert_default().push_str(text);
            self.0 = rest;
        }
        Ok(whole)
    }

    fn word(&mut self) -> Result<Value> {
        let text = self.0.trim_start();
        let end = text.find(|it: char| !it.is_ascii_alphanumeric() && !"+-._".contains(it)).unwrap_or(text.len());
        ensure!(end > 0, self.expected("a value"));
        let (word, rest) = text.split_at(end);
        self.0 = rest;
        let whole = word.parse::<i64>().map(Value::from).or(word.parse::<u64>().map(Value::from)).ok();
        let number = whole.or(word.parse().ok().filter(|it: &f64| it.is_finite()).map(Value::from));
        // Spreadsheets write TRUE.
        Ok(number.unwrap_or_else(|| match word.to_ascii_lowercase().as_str() {
            "none" => Value::Null,
            "true" => true.into(),
            "false" => false.into(),
            _ => word.into(),
        }))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn cells_are_read_as_python_reads_them() {
        for (text, value) in [
            (" ((3459, 15,), (768,), (), None) ", json!([[3459, 15], [768], [], null])),
            ("((0.5))", json!(0.5)),
            ("[[1.00E-05, -inf, float('nan')]]", json!([[1e-5, "-inf", "nan"]])),
            ("{'a': TRUE, \"b\": 'add''', 'c': [+1]}", json!({ "a": true, "b": "add", "c": [1] })),
            ("18446744073709551615", json!(u64::MAX)),
        ] {
            assert_eq!(parse(text).unwrap(), value, "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["((1, 2)", "(1 2)", "(2*3,)", "{a: 1}", "'open", "1,5", "(1，2)", &"(".repeat(99_999)] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
