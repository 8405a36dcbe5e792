//! Finds the user's line for a site, and the user's name for a tensor there.

use asctwin_arch::Pipe;
use asctwin_cxx::{Call, spells};
use asctwin_model::{Finding, Site, Subject};

use crate::allow::Allowance;
use crate::names::{UserCall, on_one_line};
use crate::report::Excerpt;
use crate::sources::Snippet;
use crate::{Diagnostic, Frame, Place, RelatedPlace, Sources, Symbolizer};

/// How far a call is followed when it goes on over several lines.
const CALL_LINES: usize = 8;

#[derive(Default)]
pub struct Locator {
    symbolizer: Symbolizer,
    sources: Sources,
}

impl Locator {
    pub(crate) fn diagnostic(&mut self, finding: &Finding) -> Diagnostic {
        let place = self.place(finding.site, finding.subject);
        let call = place.frame.as_ref().and_then(|frame| self.call_at(frame));
        let mut message =
            call.map_or_else(|| finding.message.clone(), |call| call.name_tensors(&finding.message, finding.subject));
        let mut renamed = self.name_call(&mut message, 0, &place);
        let related = finding.related.iter().map(|related| {
            let (place, mut label) = (self.place(related.site, related.subject), related.label.clone());
            renamed = self.name_call(&mut message, renamed, &place);
            self.name_call(&mut label, 0, &place);
            RelatedPlace { place, label }
        });
        let related = related.filter(|related| related.place.frame.is_some()).collect();
        Diagnostic {
            code: finding.code,
            severity: finding.severity,
            message,
            kernel: finding.kernel.clone(),
            cores: finding.cores.clone(),
            count: finding.count,
            place,
            related,
            help: finding.help.clone(),
        }
    }

    /// See `UserCall::name_call`.
    fn name_call(&mut self, message: &mut String, from: usize, place: &Place) -> usize {
        let call = place.frame.as_ref().and_then(|frame| self.call_at(frame));
        call.zip(place.subject).map_or(from, |(call, subject)| call.name_call(message, from, &subject))
    }

    fn call_at(&mut self, frame: &Frame) -> Option<UserCall<'_>> {
        user_call(&self.sources.snippet(&frame.file, frame.line, CALL_LINES), frame)
    }

    /// Whether a comment allows it, at its line or at a call that leads there. One that is misspelt goes into the help.
    pub(crate) fn is_allowed(&mut self, diagnostic: &mut Diagnostic) -> bool {
        let Diagnostic { place, code, help, .. } = diagnostic;
        place.frame.iter().chain(&place.called_from).any(|frame| {
            let allowance = Allowance::at(frame, &mut self.sources);
            if let Some(word) = allowance.unknown.first() {
                *help =
                    Some(format!("the allow comment names `{word}`, which is no code; this one is `{}`", code.name()));
            }
            allowance.codes.contains(code)
        })
    }

    pub fn place(&mut self, site: Site, subject: Option<Subject>) -> Place {
        let mut frames = self.symbolizer.frames(site).into_iter();
        let frame = frames.next();
        let (name, excerpt) = frame.as_ref().and_then(|frame| self.read(frame, subject)).unzip();
        Place { frame, name: name.flatten(), called_from: frames.collect(), site, subject, excerpt }
    }

    /// The name of the subject, or of the object that is called, and the source to show.
    fn read(&mut self, frame: &Frame, subject: Option<Subject>) -> Option<(Option<String>, Excerpt)> {
        let snippet = self.sources.snippet(&frame.file, frame.line, CALL_LINES);
        let (text, statement, call) = (snippet.text, snippet.statement()?, user_call(&snippet, frame));
        let argument = call.as_ref().zip(subject).and_then(|(call, subject)| call.subject(&subject));
        // The object of a call such as `mm.IterateAll` is none of the tensors that its instructions touch.
        let is_object = subject.is_none_or(|subject| subject.pipe == Pipe::S);
        let named = argument.clone().or(call.as_ref().and_then(|call| call.receiver.clone()).filter(|_| is_object));
        let whole = call.map(|call| call.whole.start..call.whole.end.min(snippet.end_of_line(0)));
        let marked = argument.or(whole).unwrap_or(statement);

        let decode = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let name = named.map(|range| on_one_line(&text[range]));
        let [before, inside] = [&text[..marked.start], &text[marked.clone()]].map(decode);
        let marked_text = before.len()..before.len() + inside.len();
        Some((name, Excerpt { text: before + &inside + &decode(&text[marked.end..]), marked: marked_text }))
    }
}

/// `snippet` starts with the frame's line.
fn user_call<'a>(snippet: &Snippet<'a>, frame: &Frame) -> Option<UserCall<'a>> {
    let line = snippet.first_line();
    // A launch is compiled from rewritten text, whose columns are not the file's.
    let is_launch = (0..line.len()).any(|at| spells(line, at, "<<<"));
    let start = line.iter().position(|token| token.start + 1 == frame.column as usize).filter(|_| !is_launch)?;
    // The store of `tensor(i) = x` is placed at its operator.
    let assigned = || Call::at(&snippet.tokens, 0).filter(|call| call.whole.len() == start);
    UserCall::new(snippet.text, &Call::at(&snippet.tokens, start).or_else(assigned)?)
}
