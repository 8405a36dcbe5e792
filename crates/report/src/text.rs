//! The report for people, in the style of rustc.

use std::collections::BTreeSet;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use asctwin_arch::Space;
use asctwin_model::{Code, CoreId, Severity};

use crate::{Diagnostic, Place, RelatedPlace, Report};

const MOST_CALLERS: usize = 4;
/// Wide enough that a line of source is seldom cut, and the same on every terminal.
const WIDTH: usize = 200;

impl Report {
    pub fn to_text(&self, coloured: bool) -> String {
        let mut groups = Vec::<Vec<&Diagnostic>>::new();
        for finding in &self.findings {
            match groups.iter_mut().find(|group| group[0].shares_cause_with(finding)) {
                Some(group) => group.push(finding),
                None => groups.push(vec![finding]),
            }
        }
        let mut text = String::new();
        for group in groups {
            text += &(group[0].to_text(coloured) + "\n");
            text.extend(group[1..].iter().map(|finding| finding.to_line() + "\n"));
            text.push('\n');
        }
        format!("{text}asctwin: {}\n", self.summary())
    }

    fn summary(&self) -> String {
        let counted = |(severity, noun)| match self.count(severity) {
            0 => None,
            1 => Some(format!("1 {noun}")),
            count => Some(format!("{count} {noun}s")),
        };
        let counts = [(Severity::Error, "error"), (Severity::Warning, "warning")].into_iter().filter_map(counted);
        counts.reduce(|errors, warnings| format!("{errors}, {warnings}")).unwrap_or_else(|| "no findings".to_owned())
    }
}

impl Diagnostic {
    pub fn to_text(&self, coloured: bool) -> String {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&self.message).id(self.code.name()));
        group = group.elements(show(&self.place, AnnotationKind::Primary, None));
        for related in &self.related {
            group = group.elements(show(&related.place, AnnotationKind::Context, Some(self.label_of(related))));
        }
        group = group.elements(self.notes().into_iter().map(|note| Level::NOTE.message(note)));
        group = group.elements(self.help.iter().map(|help| Level::HELP.message(help)));
        let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
        renderer.term_width(WIDTH).render(&[group])
    }

    /// One buffer that is too small or was never set up, or one missing flag, is at fault on every line that uses it.
    fn shares_cause_with(&self, other: &Self) -> bool {
        use Code::*;
        let cause = |finding: &Self| {
            let other_place = finding.related.first().and_then(|related| related.place.frame.clone());
            let is_on_chip = finding.place.subject.is_some_and(|subject| subject.space != Space::Gm);
            match finding.code {
                ReadOutOfBounds | WriteOutOfBounds if is_on_chip && other_place.is_some() => {
                    Some((ReadOutOfBounds, other_place))
                }
                RaceRaw | RaceWar | RaceWaw if other_place.is_some() && self.help == other.help => {
                    Some((finding.code, other_place))
                }
                BufferNotInitialized | PoolNotInitialized | TensorInvalid => Some((finding.code, None)),
                _ => None,
            }
        };
        cause(self).is_some() && cause(self) == cause(other) && self.severity == other.severity
    }

    fn to_line(&self) -> String {
        let place = self.place.line().map(|(file, line)| format!("{file}:{line}: ")).unwrap_or_default();
        let claim = self.message.split(": it spans").next().unwrap_or_default();
        format!("   = likewise: {place}{claim} [{}]", self.code.name())
    }

    /// A place in a helper of another file says little without its caller.
    fn label_of(&self, related: &RelatedPlace) -> String {
        let file = self.place.line().map(|(file, _)| file);
        let is_elsewhere = related.place.line().map(|(file, _)| file) != file;
        match related.place.called_from.iter().find(|caller| is_elsewhere && Some(&*caller.file) == file) {
            Some(caller) => format!("{}, called from {}:{}", related.label, caller.file, caller.line),
            None => related.label.clone(),
        }
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.place.frame.is_none() {
            notes.push("the line is not known; code that is built with `-g` has lines".to_owned());
        }
        let unshown = self.related.iter().filter(|related| related.place.excerpt.is_none());
        notes.extend(unshown.filter_map(|related| {
            related.place.line().map(|(file, line)| format!("{file}:{line}: {}", related.label))
        }));
        let callers = self.place.called_from.iter().take(MOST_CALLERS);
        notes.extend(
            callers.map(|caller| format!("called from {}:{} in `{}`", caller.file, caller.line, caller.function)),
        );
        let circumstances = [
            self.kernel.as_ref().map(|kernel| format!("in kernel `{kernel}`")),
            (!self.cores.is_empty()).then(|| format!("on {}", describe_cores(&self.cores))),
            (self.count > 1).then(|| format!("{} times", self.count)),
        ];
        notes.extend(circumstances.into_iter().flatten().reduce(|all, next| format!("{all}, {next}")));
        notes
    }
}

fn show(place: &Place, kind: AnnotationKind, label: Option<String>) -> Option<Element<'_>> {
    let frame = place.frame.as_ref()?;
    let Some(excerpt) = &place.excerpt else {
        return (kind == AnnotationKind::Primary).then(|| Origin::path(&frame.file).line(frame.line as usize).into());
    };
    let snippet = Snippet::source(&excerpt.text).line_start(frame.line as usize).path(&frame.file);
    Some(snippet.annotation(kind.span(excerpt.marked.clone()).label(label)).into())
}

/// Such as "aic0, aiv0-7, aiv9".
pub fn describe_cores(cores: &BTreeSet<CoreId>) -> String {
    let cores: Vec<_> = cores.iter().collect();
    let runs = cores.chunk_by(|one, next| one.kind == next.kind && one.index + 1 == next.index).map(|run| match run {
        [first, .., last] => format!("{first}-{}", last.index),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use asctwin_arch::CoreKind::{Cube, Vector};

    use super::*;

    #[test]
    fn neighbouring_cores_of_one_kind_form_a_range() {
        let cores = [(Cube, 0), (Vector, 1), (Vector, 2), (Vector, 3), (Vector, 9)];
        assert_eq!(describe_cores(&cores.map(|(kind, index)| CoreId { kind, index }).into()), "aic0, aiv1-3, aiv9");
    }
}
