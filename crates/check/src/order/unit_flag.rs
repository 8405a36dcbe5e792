//! `unitFlag`: a bit for each 512 bytes of L0C. `Mmad` waits for 0 and `Fixpipe` for 1, and either may then flip it.

use asctwin_arch::{Pipe, Space};
use asctwin_model::{Code, Context, Instruction, Operand, Site, UnitFlag};

use super::access::Origin;
use super::clock::{Clock, Pipeline, Tick};

const UNIT_BYTES: u64 = 512;

#[derive(Clone, Copy, Default)]
struct Unit {
    full: bool,
    /// What was complete with the `Mmad` that last filled it.
    filled: Clock,
    filled_at: Site,
    /// The `Fixpipe` that last emptied it.
    emptied: Tick,
}

#[derive(Default)]
pub struct UnitFlags {
    units: Vec<Unit>,
    /// What `Mmad` follows in L0C alone: a `Fixpipe` flips the bit when it has read, while its store is still under way.
    pub known_in_l0c: Clock,
}

impl UnitFlags {
    pub fn reset(&mut self) {
        self.units.clear();
    }

    /// Waits for the bits of an instruction, and flips them if it says so. Returns what its pipe learns.
    pub fn pass(&mut self, instruction: &Instruction, pipeline: &mut Pipeline, cx: &mut Context) -> Clock {
        let is_mmad = instruction.pipe == Pipe::M;
        let in_l0c = |operand: &&Operand| operand.space == Space::L0C && operand.access.writes() == is_mmad;
        let mut learnt = Clock::default();
        let Some(operand) = instruction.operands.iter().find(in_l0c) else { return learnt };
        let touched = self.touched_units(operand, is_mmad);
        // A `Fixpipe` of fewer rows leaves the second unit of a fractal full, and the next `Mmad` goes ahead even so.
        let blocks = |&index: &usize| match is_mmad {
            true => self.units[index].full && self.units[index ^ 1].full,
            false => !self.units[index].full,
        };
        if let Some(index) = touched.iter().copied().find(blocks) {
            self.report_hang(instruction, operand, index, cx);
        }
        let flips = instruction.unit_flag == UnitFlag::Flip;
        let drained = pipeline.drained(instruction.pipe);
        for index in touched {
            let unit = &mut self.units[index];
            if is_mmad {
                self.known_in_l0c[Pipe::Fix] = self.known_in_l0c[Pipe::Fix].max(unit.emptied);
                self.known_in_l0c[Pipe::M] = self.known_in_l0c[Pipe::M].max(unit.filled[Pipe::M]);
                if flips {
                    *unit = Unit { full: true, filled: drained, filled_at: cx.site, ..*unit };
                }
            } else {
                learnt.join(&unit.filled);
                if flips {
                    *unit = Unit { full: false, emptied: pipeline.now, ..*unit };
                }
            }
        }
        if flips {
            pipeline.export(&drained);
        }
        learnt
    }

    /// `Mmad` works on whole fractals of two units.
    fn touched_units(&mut self, operand: &Operand, whole_fractals: bool) -> Vec<usize> {
        let step = if whole_fractals { 2 } else { 1 };
        let mut touched = Vec::new();
        operand.region.for_each_run(|run| {
            let (first, end) = (run.start / (UNIT_BYTES * step), run.end.div_ceil(UNIT_BYTES * step));
            touched.extend((first * step) as usize..(end * step) as usize);
        });
        touched.sort_unstable();
        touched.dedup();
        let needed = touched.last().map_or(0, |last| (last | 1) + 1);
        self.units.resize(needed.max(self.units.len()), Unit::default());
        touched
    }

    #[cold]
    fn report_hang(&self, instruction: &Instruction, operand: &Operand, index: usize, cx: &mut Context) {
        let (name, offset) = (instruction.name, index as u64 * UNIT_BYTES);
        let is_mmad = instruction.pipe == Pipe::M;
        let message = || match is_mmad {
            true => format!(
                "`{name}` waits for the unit flag of L0C byte {offset} to clear, and nothing before it clears it"
            ),
            false => format!("`{name}` waits for the unit flag of L0C byte {offset}, and no `Mmad` before it sets it"),
        };
        let Some(finding) = cx.findings.report(Code::Deadlock, cx.site, message) else { return };
        finding.subject =
            Some(Origin::of_operand(instruction, operand, cx.site).subject(Space::L0C, operand.region.bounds()));
        if is_mmad {
            finding.related(self.units[index].filled_at, "set here, by `unitFlag` 3");
            finding.help(
                "use `unitFlag` 2 for every `Mmad` of a sum but the last, and copy the whole result out with `unitFlag` 3",
            );
        } else {
            finding.help(
                "give the last `Mmad` of the sum `unitFlag` 3, and every `Fixpipe` of the same bytes but the last 2",
            );
        }
    }

    pub fn report_left_set(&self, cx: &mut Context) {
        let Some(fractal) = self.units.chunks(2).find(|fractal| fractal.iter().all(|unit| unit.full)) else { return };
        let message = || "unit flags that this `Mmad` set are still set when the kernel ends".to_owned();
        if let Some(finding) = cx.findings.report(Code::StateNotReset, fractal[0].filled_at, message) {
            finding.help("copy the whole result out with `unitFlag` 3, or clear the flags with `SetFixPipeConfig`");
        }
    }
}
