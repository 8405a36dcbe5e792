//! The bytes that a truncated copy leaves out.
//!
//! They are marked in the destination, and followed like any undefined value. Whatever writes them makes up for the
//! loss, and so does their holding the right value already.

use std::sync::{Arc, Mutex};

use asctwin_arch::Space;
use asctwin_model::{Access, Context, Extent, MemoryView, Operand, Region, Sink, Span, TruncatedCopy, lock};
use rustc_hash::FxHashSet;

use super::global::GlobalShadow;
use super::origin::{Cause, Dropped, Origin, Taint, Use};
use super::shadow::bits_of;
use super::tracker::Tracker;
use super::wording::{self, Arrival};

/// Global bytes that were left out in this launch, with the values that they should have had.
type Wanted = Arc<Mutex<Vec<(Span, Vec<u8>)>>>;

#[derive(Default)]
pub(super) struct DroppedBytes {
    global: Wanted,
    on_chip: FxHashSet<(Space, Span)>,
}

impl DroppedBytes {
    pub fn share(&self) -> Self {
        Self { global: self.global.clone(), on_chip: FxHashSet::default() }
    }

    /// Another core may have stored the right values in the same round, before the bytes were marked.
    pub fn launch_ends(&self, global: &GlobalShadow, is_outdated: &mut dyn FnMut(Taint) -> bool, cx: &Context) {
        for (span, wanted) in lock(&self.global).drain(..) {
            if let Some(shadow) = global.holding(span.start)
                && cx.memory.bytes(Space::Gm, span) == Some(&wanted)
            {
                shadow.update(bits_of(span), |taint| if is_outdated(taint) { Taint::DEFINED } else { taint });
            }
        }
    }
}

/// The operand's bytes, unless they lie outside its tensor's home.
fn contents<'a>(operand: &Operand, memory: &'a dyn MemoryView) -> Option<&'a [u8]> {
    let span = operand.region.bounds();
    let home = match operand.extent {
        Extent::Placed(home) | Extent::Buffer(_, home) => home,
        Extent::Global { origin } => memory.allocation(origin)?.span,
        Extent::Memory => span,
        Extent::Invalid => return None,
    };
    memory.bytes(operand.space, span).filter(|_| home.contains(span))
}

impl Tracker {
    #[cold]
    pub fn truncated(&mut self, copy: &TruncatedCopy, cx: &mut Context) {
        let TruncatedCopy { api, pipe, count, ref dst, ref src } = *copy;
        let (space, span) = (dst.space, dst.region.bounds());
        let by = Use {
            actor: self.actor,
            site: cx.site,
            api,
            parameter: dst.name,
            is_element: false,
            pipe,
            space,
            dtype: src.dtype,
        };
        let dropped = Some(Dropped { by, count });
        let outdated = Origin { dropped, ..Cause::Outdated.into() };
        // A count that is too large on purpose, so as to be rounded down, leaves out nothing of value.
        let (Some(wanted), Some(present)) = (contents(src, cx.memory), contents(dst, cx.memory)) else { return };
        if !self.memories.has_defined(src.space, src.region.bounds()) {
            return;
        }
        let is_atomic = matches!(dst.access, Access::Atomic(_));
        if !is_atomic && wanted == present && self.memories.is_defined(space, span) {
            return;
        }
        if space != Space::Gm {
            self.dropped.on_chip.insert((space, span));
        } else if !is_atomic {
            lock(&self.dropped.global).push((span, wanted.to_vec()));
        }
        self.memories.update(space, bits_of(span), |old| match old == Taint::DEFINED || old.is_leftover() {
            true => self.origins.taint(outdated),
            false => self.origins.derive(old, |origin| origin.dropped = dropped),
        });
    }

    /// Reports the on-chip bytes that nothing has made up for.
    pub fn block_ends(&mut self, cx: &mut Context) {
        let mut places = Vec::from_iter(self.dropped.on_chip.drain());
        places.sort_unstable_by_key(|&(space, span)| (space as u8, span));
        let mut undefined = Vec::new();
        for (space, span) in places {
            self.memories.list_undefined(space, &Region::Span(span), &mut undefined);
            for &(_, taint) in &undefined {
                wording::report_dropped(Arrival::new(self.origins.origin(taint), Sink::Unread), None, cx);
            }
        }
    }
}
