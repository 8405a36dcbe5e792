//! The comment that allows findings on one line: `// asctwin: allow(race-raw, ErrorRead2)`.

use asctwin_model::Code;

use crate::sources::Snippet;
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
        let mut allowance = Self::default();
        if frame.line > 1 {
            allowance.read_if_alone(&sources.snippet(&frame.file, frame.line - 1, 1));
        }
        allowance.read_statement(&sources.snippet(&frame.file, frame.line, STATEMENT_LINES));
        allowance
    }

    fn read_if_alone(&mut self, line: &Snippet) {
        line.comments.iter().filter(|_| line.tokens.is_empty()).for_each(|comment| self.read(&comment.spelling()));
    }

    fn read_statement(&mut self, lines: &Snippet) {
        let end = end_of_statement(lines);
        lines.comments.iter().filter(|comment| comment.start < end).for_each(|comment| self.read(&comment.spelling()));
    }

    fn read(&mut self, comment: &str) {
        let lists = comment
            .trim_end_matches("*/")
            .split(MARK)
            .skip(1)
            .filter_map(|rest| rest.trim_start().strip_prefix("allow"));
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

/// Where the line ends on which a statement does.
fn end_of_statement(snippet: &Snippet) -> usize {
    let tokens = &snippet.tokens;
    // A brace that ends a line belongs to a body; one inside it, to an argument.
    let ends_line =
        |at: usize| tokens.get(at + 1).is_none_or(|next| next.start > snippet.end_of_line(tokens[at].start));
    let last = (0..tokens.len()).find(|&at| tokens[at].is(";") || tokens[at].is_any(&["{", "}"]) && ends_line(at));
    last.map_or(snippet.text.len(), |last| snippet.end_of_line(tokens[last].start))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowance(above: &str, statement: &str) -> Allowance {
        let mut allowance = Allowance::default();
        allowance.read_if_alone(&Snippet::read(above.as_bytes(), 0));
        allowance.read_statement(&Snippet::read(statement.as_bytes(), 0));
        allowance
    }

    #[test]
    fn a_comment_counts_in_its_statement_or_alone_above_it() {
        let codes = |above, statement| allowance(above, statement).codes;
        assert_eq!(codes("", "f(); // asctwin: allow(race-raw) a poll\r\n"), [Code::RaceRaw]);
        assert_eq!(codes("", "f(a,\n  b);  /* asctwin:allow (ErrorSync1) */"), [Code::RaceWar, Code::RaceWaw]);
        assert_eq!(codes("  // asctwin: allow（gm-leak，gm_unused）", "f();"), [Code::GmLeak, Code::GmUnused]);
        assert_eq!(codes("", "f(); // asctwin: allow gm-leak since it is kept"), [Code::GmLeak]);
        assert_eq!(codes("g(); // asctwin: allow(gm-leak)", "f();\nh(); // asctwin: allow(gm-leak)"), []);
        assert_eq!(codes("", "puts(\"asctwin: allow(gm-leak)\");"), []);
    }

    #[test]
    fn braces_comments_and_strings_do_not_move_the_end_of_a_statement() {
        let reaches = |start| !allowance("", &format!("{start}\nx); // asctwin: allow(gm-leak)")).codes.is_empty();
        for open in ["f(a, {1, 1, 8, 8},", "f(\"a;b\",", "f(/* a; */ 1, // b;", "f(';', '\"', R\"(\";)\","] {
            assert!(reaches(open), "{open}");
        }
        for ended in ["f(/*count=*/1); // 说明", "f(\"http://a\");", "if (f()) { // why", "f([&] {", "while (f()) {}"]
        {
            assert!(!reaches(ended), "{ended}");
        }
        assert_eq!(allowance("/* a */ g(); // asctwin: allow(gm-leak)", "f();").codes, []);
    }

    #[test]
    fn a_misspelt_code_is_kept_for_the_message() {
        assert_eq!(allowance("", "f(); // asctwin: allow(race)").unknown, ["race"]);
    }
}
