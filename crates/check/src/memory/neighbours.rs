//! Overruns of tensors that are placed by hand in the cube core's memories.
//!
//! Cube instructions move whole fractals, and programs often give a tensor a size that leaves some padding out. The device
//! ignores the size, so such an overrun does harm only where it reaches another tensor, whichever is used first.

use asctwin_arch::Space;
use asctwin_model::{Code, Context, Site, Span, Subject};
use rustc_hash::FxHashSet;

use super::buffers::Buffers;

struct Overrun {
    home: Span,
    subject: Subject,
    site: Site,
}

#[derive(Default)]
pub struct Neighbours {
    used: FxHashSet<(Space, Span)>,
    /// Those that have reached no tensor so far: the widest of each call and tensor.
    overruns: Vec<Overrun>,
}

pub fn is_cube_memory(space: Space) -> bool {
    !matches!(space, Space::Gm | Space::Ub)
}

/// A tensor that shares bytes with `home` is another view of it.
fn reaches(subject: &Subject, home: Span, other: Span) -> bool {
    other.overlaps(subject.span) && !other.overlaps(home)
}

impl Neighbours {
    /// Notes the use of a tensor, and reports the earlier overruns that reach it.
    pub fn note_use(&mut self, space: Space, span: Span, cx: &mut Context) {
        if !self.used.insert((space, span)) {
            return;
        }
        let hits =
            |overrun: &mut Overrun| overrun.subject.space == space && reaches(&overrun.subject, overrun.home, span);
        for Overrun { subject, site, .. } in self.overruns.extract_if(.., hits) {
            let Subject { api, parameter, write, .. } = subject;
            let (code, verb) =
                if write { (Code::WriteOutOfBounds, "writes") } else { (Code::ReadOutOfBounds, "reads") };
            let message = || {
                format!("`{api}` {verb} `{parameter}` outside the tensor, into another at {space} byte {}", span.start)
            };
            if let Some(finding) = cx.findings.report(code, site, message) {
                finding.subject = Some(subject);
                finding.related(cx.site, "the other tensor is used here");
            }
        }
    }

    /// Whether an access that leaves `home` reaches no other tensor, so far.
    pub fn is_harmless(&mut self, subject: Subject, home: Span, buffers: &Buffers, site: Site) -> bool {
        let space = subject.space;
        let used = self.used.iter().filter(|used| used.0 == space).map(|used| used.1);
        let mut others = used.chain(buffers.placed(space)).chain(buffers.current(space).map(|buffer| buffer.span));
        if others.any(|other| reaches(&subject, home, other)) {
            return false;
        }
        match self
            .overruns
            .iter_mut()
            .find(|known| (known.site, known.home, known.subject.space) == (site, home, space))
        {
            Some(known) => known.subject.span = known.subject.span.hull(subject.span),
            None => self.overruns.push(Overrun { home, subject, site }),
        }
        true
    }
}
