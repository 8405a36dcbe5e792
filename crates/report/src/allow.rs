//! The comment that allows findings on one line: `// asctwin: allow(race-raw, ErrorRead2)`.

use asctwin_model::Code;

use crate::call::after_string;
use crate::{Frame, Sources, codes_meant_by};

const MARK: &str = "asctwin:";
/// How far a statement is followed in search of its `;`.
const STATEMENT_LINES: usize = 8;

/// What the allow comments of one statement say.
#[derive(Debug, Default, PartialEq)]
pub struct Allowance {
    pub codes: Vec<Code>,
    /// Words that name no code.
    pub unknown: Vec<String>,
}

impl Allowance {
    /// Reads the comments in the statement that starts on the frame's line, and one that has the line above to itself.
    pub fn at(frame: &Frame, sources: &mut Sources) -> Self {
        let above = if frame.line > 1 { sources.line(&frame.file, frame.line - 1) } else { String::new() };
        Self::of(&above, &String::from_utf8_lossy(sources.lines(&frame.file, frame.line, STATEMENT_LINES)))
    }

    fn of(above: &str, statement: &str) -> Self {
        let mut allowance = Self::default();
        let (code, comments) = split_comments(above);
        if code.trim().is_empty() {
            comments.iter().for_each(|comment| allowance.read(comment));
        }
        for (code, comments) in statement.lines().map(split_comments) {
            comments.iter().for_each(|comment| allowance.read(comment));
            // A brace that ends a line belongs to a body; one inside it, to an argument.
            if code.contains(';') || code.trim_end().ends_with(['{', '}']) {
                break;
            }
        }
        allowance
    }

    fn read(&mut self, comment: &str) {
        let lists = comment.split(MARK).skip(1).filter_map(|rest| rest.trim_start().strip_prefix("allow"));
        for rest in lists.map(str::trim_start) {
            let list = match rest.strip_prefix(['(', '（']) {
                Some(inside) => inside.split([')', '）']).next(),
                None => rest.split_whitespace().next(),
            };
            for word in list.unwrap_or_default().split([',', '，', ' ']).filter(|word| !word.is_empty()) {
                match codes_meant_by(word) {
                    codes if codes.is_empty() => self.unknown.push(word.to_owned()),
                    codes => self.codes.extend(codes),
                }
            }
        }
    }
}

/// A line's code, with its strings emptied, and its comments.
fn split_comments(mut rest: &str) -> (String, Vec<&str>) {
    let (mut code, mut comments) = (String::new(), Vec::new());
    while let Some(letter) = rest.chars().next() {
        let length = if rest.starts_with("//") {
            comments.push(rest);
            break;
        } else if let Some(inside) = rest.strip_prefix("/*") {
            let (comment, after) = inside.split_once("*/").unwrap_or((inside, ""));
            comments.push(comment);
            rest.len() - after.len()
        } else {
            code.push(letter);
            let string = (letter == '"').then(|| after_string(rest.as_bytes(), 0));
            string.flatten().unwrap_or(letter.len_utf8())
        };
        rest = &rest[length..];
    }
    (code, comments)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_counts_in_its_statement_or_alone_above_it() {
        let codes = |above, statement| Allowance::of(above, statement).codes;
        assert_eq!(codes("", "f(); // asctwin: allow(race-raw) a poll\r\n"), [Code::RaceRaw]);
        assert_eq!(codes("", "f(a,\n  b);  /* asctwin:allow (ErrorSync1) */"), [Code::RaceWar, Code::RaceWaw]);
        assert_eq!(codes("  // asctwin: allow（gm-leak，gm_unused）", "f();"), [Code::GmLeak, Code::GmUnused]);
        assert_eq!(codes("", "f(); // asctwin: allow gm-leak since it is kept"), [Code::GmLeak]);
        assert_eq!(codes("g(); // asctwin: allow(gm-leak)", "f();\nh(); // asctwin: allow(gm-leak)"), []);
        assert_eq!(codes("", "puts(\"asctwin: allow(gm-leak)\");"), []);
    }

    #[test]
    fn braces_comments_and_strings_do_not_move_the_end_of_a_statement() {
        let reaches = |start| !Allowance::of("", &format!("{start}\nx); // asctwin: allow(gm-leak)")).codes.is_empty();
        for open in ["f(a, {1, 1, 8, 8},", "f(\"a;b\",", "f(/* a; */ 1, // b;"] {
            assert!(reaches(open), "{open}");
        }
        for ended in ["f(/*count=*/1); // 说明", "f(\"http://a\");", "if (f()) { // why", "f([&] {", "while (f()) {}"]
        {
            assert!(!reaches(ended), "{ended}");
        }
        assert_eq!(Allowance::of("/* a */ g(); // asctwin: allow(gm-leak)", "f();").codes, []);
    }

    #[test]
    fn a_misspelt_code_is_kept_for_the_message() {
        assert_eq!(Allowance::of("", "f(); // asctwin: allow(race)").unknown, ["race"]);
    }
}
