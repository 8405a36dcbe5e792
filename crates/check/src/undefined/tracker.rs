//! Follows undefined bits through the instructions of one core.

use asctwin_arch::{Pipe, Space};
use asctwin_model::{
    Access, Context, Extent, Instruction, Link, Operand, Region, ScalarAccess, ScalarPath, Site, Span,
};

use super::global::{GlobalView, Store};
use super::links::{Hit, for_each_reached, tainted_cells};
use super::memories::Memories;
use super::origin::{Actor, Cause, FirstRead, Origins, Taint, Use};
use super::rewrites::Rewrites;
use super::shadow::{Bits, bits_of, bytes_of};
use super::tiles::{Tiles, accumulates};
use super::truncated::DroppedBytes;

/// Bits of a destination that an undefined source reaches.
struct Mark {
    operand: usize,
    bits: Bits,
    taint: Taint,
}

pub struct Tracker {
    pub(super) actor: Actor,
    pub(super) memories: Memories,
    pub(super) origins: Origins,
    pub(super) tiles: Tiles,
    pub(super) rewrites: Rewrites,
    pub(super) dropped: DroppedBytes,
}

impl Actor {
    pub(super) fn use_of(self, instruction: &Instruction, operand: &Operand, site: Site) -> Use {
        let Operand { name, space, dtype, .. } = *operand;
        let Instruction { name: api, pipe, .. } = *instruction;
        Use { actor: self, site, api, parameter: name, is_element: false, pipe, space, dtype }
    }

    pub(super) fn scalar_use(self, access: &ScalarAccess, site: Site) -> Use {
        let ScalarAccess { path, space, dtype, .. } = *access;
        let (api, is_element) = (crate::memory::scalar_api(access), path == ScalarPath::Tensor);
        Use { actor: self, site, api, parameter: "", is_element, pipe: Pipe::S, space, dtype }
    }
}

/// Remembers the answers of a function of taints, since the runs of one operand share a few.
fn remembering(mut derive: impl FnMut(Taint) -> Taint) -> impl FnMut(Taint) -> Taint {
    let mut known: Vec<(Taint, Taint)> = Vec::new();
    move |taint| match known.iter().rev().find(|(from, _)| *from == taint) {
        Some(&(_, to)) => to,
        None => {
            let to = derive(taint);
            known.push((taint, to));
            to
        }
    }
}

impl Tracker {
    pub(super) fn new(actor: Actor, global: GlobalView, origins: Origins, dropped: DroppedBytes) -> Self {
        Self {
            actor,
            memories: Memories::new(global),
            origins,
            tiles: Tiles::default(),
            rewrites: Rewrites::default(),
            dropped,
        }
    }

    pub fn block_begins(&mut self) {
        self.memories.forget_on_chip();
        self.tiles = Tiles::default();
        self.rewrites.forget();
    }

    pub fn pauses(&mut self) {
        self.memories.global.close();
    }

    /// The core is about to store what may be a flag. One that polls for it can go on to read at once.
    pub fn before_flag(&mut self) {
        self.memories.global.publish();
    }

    /// The bytes of `region` that have an undefined bit.
    pub fn undefined_in(&mut self, space: Space, region: &Region) -> Vec<Span> {
        let mut undefined = Vec::new();
        if !self.memories.is_region_defined(space, region) {
            self.memories.list_undefined(space, region, &mut undefined);
        }
        undefined.iter().map(|(bits, _)| bytes_of(bits)).collect()
    }

    #[inline]
    pub fn instruction(&mut self, instruction: &Instruction, cx: &mut Context) {
        let (mut has_sources, mut sources_defined) = (false, true);
        for operand in instruction.operands {
            if matches!(operand.access, Access::Read | Access::Update) {
                self.note_read(instruction, operand);
                has_sources = true;
                sources_defined &= self.memories.is_region_defined(operand.space, &operand.region);
            }
        }
        let marks = if sources_defined { Vec::new() } else { self.follow_links(instruction, cx) };
        self.follow_rewrites(instruction, has_sources, cx);

        // Work space may lie under a result, so it comes first.
        for operand in instruction.operands.iter().filter(|operand| operand.access == Access::Spoil) {
            let taint = self.origins.taint(Cause::Spoiled { api: instruction.name, site: cx.site });
            self.memories.taint_region(operand.space, &operand.region, taint);
        }
        for operand in instruction.operands {
            match operand.access {
                Access::Read | Access::Spoil => continue,
                Access::Write | Access::Update => self.memories.define_region(operand.space, &operand.region),
                Access::Atomic(_) => {
                    self.combine_with_unwritten(self.actor.use_of(instruction, operand, cx.site), &operand.region)
                }
            }
            if operand.space == Space::Gm {
                self.note_store(self.actor.use_of(instruction, operand, cx.site), operand.region.bounds());
            }
        }
        if instruction.pipe == Pipe::Mte2 || !has_sources {
            self.follow_tiles(instruction, cx);
        }
        if !marks.is_empty() {
            self.apply(instruction, marks, cx.site);
        }
    }

    /// The instruction has been reported, and may not run. Its results count as defined, so that one fault gives one finding.
    #[cold]
    pub fn skipped(&mut self, instruction: &Instruction, cx: &mut Context) {
        for operand in instruction.operands.iter().filter(|operand| operand.access.writes()) {
            let bounds = operand.region.bounds();
            let limit = match operand.extent {
                Extent::Placed(span) | Extent::Buffer(_, span) => Some(span),
                Extent::Global { origin } => cx.memory.allocation(origin).map(|allocation| allocation.span),
                Extent::Memory => Some(bounds),
                Extent::Invalid => None,
            };
            let inside = limit.and_then(|limit| limit.intersection(bounds));
            if let Some(inside) = inside.filter(|&inside| cx.memory.bytes(operand.space, inside).is_some()) {
                self.memories.define(operand.space, inside);
            }
        }
    }

    pub fn is_defined(&mut self, space: Space, span: Span) -> bool {
        self.memories.is_defined(space, span)
    }

    /// Says whether the access reads a value that is now reported as an error.
    #[inline]
    pub fn scalar(&mut self, access: &ScalarAccess, cx: &mut Context) -> bool {
        let ScalarAccess { space, span, .. } = *access;
        if space == Space::Gm {
            let Some(window) = self.memories.global.window(span.start) else { return false };
            if access.write {
                window.define(span);
                let by = self.actor.scalar_use(access, cx.site);
                window.note_store(Store { by, hull: span });
                return false;
            }
            window.note_read((!access.dtype.is_float()).then_some(span));
            if window.is_defined(span) {
                return false;
            }
        } else if access.write {
            self.memories.define(space, span);
            if space == Space::Ub {
                self.rewrites.note_scalar_store(span);
            }
            return false;
        } else if self.memories.is_defined(space, span) {
            return false;
        }
        self.report_scalar_read(access, cx)
    }

    #[inline]
    fn note_read(&mut self, instruction: &Instruction, operand: &Operand) {
        if operand.space == Space::Gm
            && let Some(window) = self.memories.global.window(operand.address)
        {
            let may_be_list = !operand.dtype.is_float() && instruction.operands[0].space == Space::Ub;
            window.note_read(may_be_list.then(|| operand.region.bounds()));
        }
    }

    fn note_store(&mut self, by: Use, hull: Span) {
        if let Some(window) = self.memories.global.window(hull.start) {
            window.note_store(Store { by, hull });
        }
    }

    /// The undefined bits of one source, with this call as their first reader if they had none.
    fn read_undefined(&mut self, instruction: &Instruction, operand: &Operand, cx: &Context) -> Vec<(Bits, Taint)> {
        let mut undefined = Vec::new();
        if !matches!(operand.access, Access::Read | Access::Update) {
            return undefined;
        }
        self.memories.list_undefined(operand.space, &operand.region, &mut undefined);
        self.sort_leftovers(operand.space, operand.extent, &mut undefined, cx.memory);
        let mut derived: Vec<(Taint, Taint)> = Vec::new();
        for (bits, taint) in undefined.iter_mut().filter(|(_, taint)| !taint.was_read()) {
            if let Some(&(_, known)) = derived.iter().find(|(from, _)| from == taint) {
                *taint = known;
                continue;
            }
            let place = (operand.space != Space::Gm).then(|| (operand.address, bytes_of(bits)));
            let first_read = Some(FirstRead { by: self.actor.use_of(instruction, operand, cx.site), place });
            let read = self.origins.derive(*taint, |origin| origin.first_read = first_read);
            derived.push((std::mem::replace(taint, read), read));
        }
        undefined
    }

    #[cold]
    fn follow_links(&mut self, instruction: &Instruction, cx: &Context) -> Vec<Mark> {
        let operands = instruction.operands;
        let undefined: Vec<_> = operands.iter().map(|source| self.read_undefined(instruction, source, cx)).collect();
        let (mut hits, mut marks) = (Vec::<Hit>::new(), Vec::new());
        instruction.for_each_link(cx.memory, &mut |link: Link| {
            let (source, undefined) = (&operands[link.from.operand], &undefined[link.from.operand]);
            let bounds = bits_of(link.from.region.bounds());
            let first = undefined.partition_point(|(bits, _)| bits.end <= bounds.start);
            let is_clean = undefined.get(first).is_none_or(|(bits, _)| bits.start >= bounds.end);
            if is_clean || matches!(operands[link.to.operand].access, Access::Read | Access::Spoil) {
                return;
            }
            tainted_cells(&link, &undefined[first..], &mut hits);
            let accumulates =
                || hits.iter().any(|hit| hit.taint.is_leftover()) && accumulates(instruction, link.from.operand);
            if link.from.bits > u64::from(source.dtype.bits()) || accumulates() {
                let mixed = Some(self.actor.use_of(instruction, source, cx.site));
                let mut mix = remembering(|taint| {
                    let step = (mixed, instruction.picks_extreme && taint.is_leftover());
                    self.origins.derive(taint, |origin| (origin.mixed, origin.in_running_extreme) = step)
                });
                hits.iter_mut().filter(|hit| !hit.taint.was_mixed()).for_each(|hit| hit.taint = mix(hit.taint));
            }
            if !hits.is_empty() {
                for_each_reached(&link, &hits, |bits, taint| {
                    marks.push(Mark { operand: link.to.operand, bits, taint })
                });
            }
        });
        marks
    }

    /// Where marks overlap the first stands, unless it is milder.
    #[cold]
    fn apply(&mut self, instruction: &Instruction, mut marks: Vec<Mark>, site: Site) {
        marks.sort_by_key(|mark| mark.taint.mildness());
        for (index, operand) in instruction.operands.iter().enumerate() {
            let is_atomic = matches!(operand.access, Access::Atomic(_));
            let mut own: Vec<_> = marks.iter_mut().filter(|mark| mark.operand == index).collect();
            if operand.space == Space::Gm {
                let step = (Some(self.actor.use_of(instruction, operand, site)), is_atomic.then_some(self.actor.core));
                let mut store =
                    remembering(|taint| self.origins.derive(taint, |origin| (origin.stored, origin.atomic) = step));
                own.iter_mut().for_each(|mark| mark.taint = store(mark.taint));
            }
            if is_atomic {
                own.iter().for_each(|mark| self.combine(mark.bits.clone(), mark.taint));
            } else {
                own.iter().rev().for_each(|mark| self.memories.taint(operand.space, mark.bits.clone(), mark.taint));
            }
        }
    }

    /// An atomic store reads its destination, and leaves it as undefined as it was.
    fn combine_with_unwritten(&mut self, by: Use, region: &Region) {
        if self.memories.is_region_defined(Space::Gm, region) {
            return;
        }
        let mut undefined = Vec::new();
        self.memories.list_undefined(Space::Gm, region, &mut undefined);
        for (bits, taint) in undefined {
            let mut origin = self.origins.origin(taint);
            if origin.cause == Cause::Outdated && origin.first_read.is_none() {
                // It makes up for the end of a truncated atomic store.
                self.memories.taint(Space::Gm, bits, Taint::DEFINED);
            } else if origin.first_read.is_none()
                || origin.atomic.is_some() && origin.first_read.map(|r| r.by) == origin.stored
            {
                origin.first_read = Some(FirstRead { by, place: None });
                (origin.stored, origin.atomic) = (Some(by), Some(self.actor.core));
                let taint = self.origins.taint(origin);
                self.combine(bits, taint);
            }
        }
    }

    /// Cores make atomic stores in any order, so the taint that stands must not depend on it: the lowest core's does.
    fn combine(&mut self, bits: Bits, new: Taint) {
        let origins = &mut self.origins;
        let mut rank = |taint: Taint| {
            let origin = origins.origin(taint);
            let is_from_destination = origin.first_read.map(|read| read.by) == origin.stored;
            (taint.mildness(), !taint.was_read(), !is_from_destination, origin.atomic)
        };
        let new_rank = rank(new);
        self.memories.update(
            Space::Gm,
            bits,
            |old| if old == Taint::DEFINED || new_rank < rank(old) { new } else { old },
        );
    }
}
