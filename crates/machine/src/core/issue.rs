//! The one way in which an instruction goes through a core.

use asctwin_arch::Space;
use asctwin_model::{Access, Author, Code, Instruction, Operand, Span, Work};

use crate::memory::Reach;
use crate::scheduler::Wait;
use crate::{Core, Memory, Op};

/// Far more than UB holds, so only a count with a stride of 0 gets here. Its result could fill the host's memory.
const TOO_MANY_REPEATS: u64 = 1 << 16;

impl Core {
    /// Announces an instruction and has `op` run, at once or when the schedule likes. It may touch the bytes within its
    /// operands' bounds.
    ///
    /// Gives false if it will not run: it belongs to the other kind of core, or an operand leaves real memory.
    #[inline]
    pub fn issue(&mut self, instruction: &Instruction, op: impl Op) -> bool {
        if self.pipes.is_some() {
            return self.enqueue_op(instruction, Box::new(op));
        }
        self.run_in_order(instruction, |memory| op(memory, instruction.operands)).is_some()
    }

    /// As `issue`, for an instruction that reads its sources at once, since it gives a result or borrows from its
    /// caller. Only its stores can come late.
    #[inline]
    pub fn issue_at_once<R>(&mut self, instruction: &Instruction, execute: impl FnOnce(&mut Memory) -> R) -> Option<R> {
        if self.pipes.is_none() {
            return self.run_in_order(instruction, execute);
        }
        let before = self.start_at_once(instruction)?;
        let result = execute(&mut self.memory);
        self.hold_back_stores(instruction, before);
        Some(result)
    }

    /// Lets this core's own stores to these bytes take effect, for a look at them that is no access.
    pub fn settle(&mut self, space: Space, span: Span) {
        if let Some(pipes) = &mut self.pipes {
            pipes.complete_writers(space, span, &mut self.memory);
        }
        if space == Space::Gm && self.memory.deferred.touches(span) {
            self.end_turn(Wait::Nothing);
        }
    }

    #[inline]
    fn run_in_order<R>(&mut self, instruction: &Instruction, execute: impl FnOnce(&mut Memory) -> R) -> Option<R> {
        let (operands, renamed);
        let instruction = match self.software.operand_name {
            None => instruction,
            Some(name) => {
                operands =
                    Vec::from_iter(instruction.operands.iter().map(|operand| Operand { name, ..operand.clone() }));
                renamed = Instruction { operands: &operands, author: Author::Library, ..*instruction };
                &renamed
            }
        };
        if !self.admit(instruction) {
            return None;
        }
        let result = execute(&mut self.memory);
        if self.show_results {
            self.notify(|observer, cx| observer.executed(instruction, cx));
        }
        Some(result)
    }

    #[cold]
    fn enqueue_op(&mut self, instruction: &Instruction, op: Box<dyn Op>) -> bool {
        let is_admitted = self.admit(instruction);
        if let Some(pipes) = self.pipes.as_mut().filter(|_| is_admitted) {
            pipes.prepare(instruction, &mut self.memory);
            pipes.push(instruction, op, &mut self.memory);
        }
        is_admitted
    }

    /// Gives what each operand that will be written holds now.
    #[cold]
    fn start_at_once(&mut self, instruction: &Instruction) -> Option<Vec<Vec<u8>>> {
        let pipes = self.admit(instruction).then_some(self.pipes.as_mut())??;
        pipes.prepare(instruction, &mut self.memory);
        pipes.start(instruction.pipe, &mut self.memory);
        Some(stored(instruction.operands).map(|operand| self.memory.load(operand)).collect())
    }

    #[cold]
    fn hold_back_stores(&mut self, instruction: &Instruction, before: Vec<Vec<u8>>) {
        let store_all = |contents: Vec<Vec<u8>>, memory: &mut Memory, operands: &[Operand]| {
            stored(operands).zip(contents).for_each(|(operand, bytes)| memory.store(operand, &bytes));
        };
        let after = stored(instruction.operands).map(|operand| self.memory.load(operand)).collect();
        store_all(before, &mut self.memory, instruction.operands);
        if let Some(pipes) = &mut self.pipes {
            let op = move |memory: &mut Memory, operands: &[Operand]| store_all(after, memory, operands);
            pipes.push(instruction, Box::new(op), &mut self.memory);
        }
    }

    fn admit(&mut self, instruction: &Instruction) -> bool {
        if !self.has_pipe(instruction.pipe)
            || instruction.operands.iter().any(|operand| !self.has_memory(operand.space))
        {
            return false;
        }
        if let Some(lacks) = self.chip.arch.lacks {
            self.check_chip_has(lacks, instruction);
        }
        self.check_not_blocked(instruction.pipe);
        self.count_step();
        self.framework.referenced.clear();
        let (mut reach, mut is_global) = (Reach::Inside, false);
        for operand in instruction.operands {
            let bounds = operand.region.bounds();
            reach = reach.min(self.memory.reach(operand.space, operand.extent, bounds));
            if operand.space != Space::Gm {
                if operand.space != Space::Ub && operand.access.writes() {
                    self.parts.for_each(|part| part.overwrite(operand.space, bounds));
                }
                continue;
            }
            is_global = true;
            let must_settle = match operand.access {
                Access::Atomic(_) => self.memory.deferred.is_full(),
                _ => self.memory.deferred.touches(bounds),
            };
            if must_settle {
                self.end_turn(Wait::Nothing);
            }
            if operand.access.writes() {
                if self.memory.is_constant(bounds.start) {
                    return self.refuse_store_to_constant();
                }
                self.polling.note_progress();
                self.check_not_reserved(instruction.name, operand);
            } else {
                self.note_global_read(bounds.start);
            }
        }
        if let Work::Vector { repeats: repeats @ TOO_MANY_REPEATS.., .. } = instruction.work
            && reach != Reach::Nowhere
        {
            let api = instruction.name;
            self.error(Code::Unsupported, || {
                format!(
                    "`{api}` goes {repeats} times over the same bytes; the twin stops at {TOO_MANY_REPEATS} repeats"
                )
            });
            return false;
        }
        if is_global && reach != Reach::Nowhere {
            instruction.operands.iter().for_each(|operand| self.trace_global(operand));
        }
        self.notify(|observer, cx| observer.instruction(instruction, reach == Reach::Inside, cx));
        reach != Reach::Nowhere
    }

    #[inline]
    fn trace_global(&mut self, Operand { space, access, region, .. }: &Operand) {
        if *space != Space::Gm {
            return;
        }
        if access.writes() {
            self.save_before_store(region);
        }
        if !matches!(access, Access::Atomic(_)) {
            self.note_touched(region, access.writes());
        }
    }
}

/// An atomic store cannot be taken back, so it is never held back.
fn stored(operands: &[Operand]) -> impl Iterator<Item = &Operand> {
    operands.iter().filter(|operand| operand.access.writes() && !matches!(operand.access, Access::Atomic(_)))
}
