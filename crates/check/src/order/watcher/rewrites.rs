//! Races whose write changes no byte, so that either order gives the same result.
//!
//! The bytes are kept from before the write, and compared at the core's next event.

use asctwin_arch::Space;
use asctwin_model::{Access, Code, Context, Evidence, Instruction, Region, Span};

use super::{CoreWatcher, own_bytes};
use crate::order::access::{Effect, Origin};
use crate::order::memories::MemoryId;
use crate::order::wording::Race;

/// Past this many pieces, all of the write is compared.
const MOST_PIECES: usize = 256;

/// The one write of a call that races.
pub struct Rewrite<'a> {
    pub origin: Origin,
    pub memory: MemoryId,
    pub region: &'a Region,
    /// It writes a constant, or loads what the core has loaded before. Other data can equal the last tile's by chance,
    /// as that of a test with constant input does.
    pub repeats_itself: bool,
}

pub struct Suspects {
    races: Vec<Race>,
    space: Space,
    before: Vec<(Span, Vec<u8>)>,
}

impl CoreWatcher {
    #[cold]
    pub(super) fn report_races_of(&mut self, instruction: &Instruction, cx: &mut Context) {
        let mut written = instruction.operands.iter().filter(|operand| operand.access.writes());
        // The stages of a composite call are announced before any of it runs.
        let (Some(result), None, None) = (written.next(), written.next(), self.composite) else {
            return self.report_races(None, cx);
        };
        let repeats_itself = instruction.operands.iter().filter(|operand| operand.access.reads()).all(|source| {
            let bounds = source.region.bounds();
            let memory = self.memories.find(source.space, bounds.start, cx.memory);
            let mut reads = self.memories.all[memory].lanes.iter_mut().filter(|lane| lane.effect == Effect::Read);
            source.space == Space::Gm && reads.any(|lane| lane.history.latest(&source.region, bounds, 0).is_some())
        });
        let region = own_bytes(result);
        let rewrite = Rewrite {
            origin: Origin::of_operand(instruction, result, cx.site),
            memory: self.memories.find(result.space, region.bounds().start, cx.memory),
            region: &region,
            repeats_itself,
        };
        self.report_races((result.access == Access::Write).then_some(rewrite), cx);
    }

    #[cold]
    pub(super) fn report_races(&mut self, rewrite: Option<Rewrite>, cx: &mut Context) {
        let mut races = Vec::new();
        for race in std::mem::take(&mut self.races) {
            let may_be_equal =
                |rewrite: &Rewrite| race.code == Code::RaceWaw || race.code == Code::RaceWar && rewrite.repeats_itself;
            if rewrite.as_ref().is_some_and(may_be_equal) && cx.findings.known(race.code, race.this.site).is_none() {
                races.push(race);
            } else {
                race.report(cx.findings);
            }
        }
        if let Some(rewrite) = rewrite.filter(|_| !races.is_empty()) {
            let space = self.memories.all[rewrite.memory].place.space;
            let keep = |span| (span, cx.memory.bytes(space, span).unwrap_or_default().to_vec());
            let before =
                self.contested(&rewrite).unwrap_or_else(|| rewrite.region.runs()).into_iter().map(keep).collect();
            self.suspects = Some(Box::new(Suspects { races, space, before }));
        }
    }

    /// The bytes of the write that some earlier access may still be using.
    fn contested(&mut self, rewrite: &Rewrite) -> Option<Vec<Span>> {
        let space = self.memories.all[rewrite.memory].place.space;
        let horizon = self.horizon(rewrite.origin.pipe, space);
        let lanes = &mut self.memories.all[rewrite.memory].lanes;
        let (mut open, mut contested) = (rewrite.region.runs(), Vec::new());
        while let Some(run) = open.pop() {
            let region = Region::Span(run);
            let Some(hit) = lanes.iter_mut().find_map(|lane| lane.history.latest(&region, run, horizon[lane.pipe]))
            else {
                continue;
            };
            let rest = [Span { end: hit.shared.start, ..run }, Span { start: hit.shared.end, ..run }];
            open.extend(rest.into_iter().filter(|span| !span.is_empty()));
            contested.push(hit.shared);
            if contested.len() > MOST_PIECES {
                return None;
            }
        }
        Some(contested)
    }

    /// The write has been made by now.
    #[inline]
    pub(super) fn judge_suspects(&mut self, cx: &mut Context) {
        if let Some(suspects) = self.suspects.take() {
            suspects.judge(cx);
        }
    }
}

impl Suspects {
    #[cold]
    fn judge(self, cx: &mut Context) {
        let is_equal = self.before.iter().all(|(span, before)| cx.memory.bytes(self.space, *span) == Some(before));
        for race in self.races {
            let evidence = is_equal.then_some(Evidence::EqualBytes).or(race.evidence);
            Race { evidence, ..race }.report(cx.findings);
        }
    }
}
