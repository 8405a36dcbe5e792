//! Puts the user's words into a finding: the call that the line makes, and the arguments that it gives for tensors.

use std::ops::Range;

use asctwin_cxx::{Call, span_of};
use asctwin_model::Subject;

use crate::signatures::Signatures;

/// The names that most instructions have for their tensors. They mean nothing to someone who passed `x`.
const USUAL_TENSORS: [&str; 4] = ["dst", "src", "src0", "src1"];

/// A call in the user's source, as ranges of `text`.
pub struct UserCall<'a> {
    text: &'a [u8],
    name: Range<usize>,
    arguments: Vec<Range<usize>>,
    pub receiver: Option<Range<usize>>,
    pub whole: Range<usize>,
}

pub fn on_one_line(text: &[u8]) -> String {
    String::from_utf8_lossy(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

impl<'a> UserCall<'a> {
    pub fn new(text: &'a [u8], call: &Call) -> Option<Self> {
        let arguments = call.arguments.iter().copied().filter_map(span_of).collect();
        let receiver = call.receiver.and_then(span_of);
        Some(Self { text, name: call.name.span(), arguments, receiver, whole: span_of(call.whole)? })
    }

    fn name(&self) -> String {
        on_one_line(&self.text[self.name.clone()])
    }

    /// Whether it calls a function of ours, and not a macro or a tensor of the user's. `api` is known to be one.
    fn is_ours(&self, api: Option<&str>) -> bool {
        let name = self.name();
        api == Some(&name) || Signatures::ours().has(&name)
    }

    /// `tensor(i)`, which a finding knows by the name of the member call that does the same.
    fn is_subscript(&self, subject: &Subject) -> bool {
        subject.is_element && self.arguments.len() == 1 && !self.is_ours(Some(subject.api))
    }

    fn argument(&self, api: Option<&str>, parameter: &str) -> Option<Range<usize>> {
        let place =
            self.is_ours(api).then(|| Signatures::ours().place_of(&self.name(), self.arguments.len(), parameter))?;
        self.arguments.get(place?).cloned()
    }

    /// Where in the text it names the subject.
    pub fn subject(&self, subject: &Subject) -> Option<Range<usize>> {
        match subject.parameter {
            "" if self.is_subscript(subject) => Some(self.name.clone()),
            "" if subject.is_element => self.receiver.clone(),
            "" => None,
            parameter => self.argument(Some(subject.api), parameter),
        }
    }

    /// Puts the arguments for the parameters that hold tensors.
    pub fn name_tensors(&self, message: &str, subject: Option<Subject>) -> String {
        let name = self.name();
        let api = message.contains(&format!("`{name}`")).then_some(&*name);
        let is_tensor =
            |word| subject.is_some_and(|subject| subject.parameter == word) || USUAL_TENSORS.contains(&word);
        let parts = message.split('`').enumerate().map(|(index, part)| {
            let argument = (index % 2 == 1 && is_tensor(part)).then(|| self.argument(api, part)).flatten();
            argument.map_or_else(|| part.to_owned(), |range| on_one_line(&self.text[range]))
        });
        parts.collect::<Vec<_>>().join("`")
    }

    /// Puts this call for the first mention of the subject's instruction from `from` on, and gives the position after it.
    pub fn name_call(&self, message: &mut String, from: usize, subject: &Subject) -> usize {
        let Some(at) = message[from..].find(&format!("`{}`", subject.api)).map(|at| from + at + 1) else { return from };
        let name = match self.name() {
            _ if self.is_subscript(subject) => on_one_line(&self.text[self.whole.clone()]),
            name if self.is_ours(None) && !subject.api.ends_with(&format!("::{name}")) => name,
            _ => subject.api.to_owned(),
        };
        message.replace_range(at..at + subject.api.len(), &name);
        at + name.len() + 1
    }
}
