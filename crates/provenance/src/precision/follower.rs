//! Carries the shadows through the instructions of one core.

use std::sync::{Arc, Mutex, MutexGuard};

use asctwin_arch::{DType, Space};
use asctwin_model::{Access, Context, CoreObserver, Instruction, Math, Operand, Region, ScalarAccess, Site, lock};

use super::shadow::{Shadowed, Shadows};
use super::tally::Tally;
use super::{AtomicStore, Global, whole};
use crate::elements::{Before, Element, Window, addresses, is_float, is_result};
use crate::rounds::Outbox;

type Ends = Outbox<(Site, &'static str, Tally)>;

pub(super) struct Follower {
    global: Arc<Mutex<Global>>,
    on_chip: Shadows,
    running: Option<Before>,
    atomics: Outbox<AtomicStore>,
    ends: Ends,
}

/// The shadows that one event touches.
struct Reach<'a> {
    on_chip: &'a mut Shadows,
    global: Option<MutexGuard<'a, Global>>,
}

impl<'a> Reach<'a> {
    fn new(on_chip: &'a mut Shadows, global: &'a Mutex<Global>, touches_global: bool) -> Self {
        Self { on_chip, global: touches_global.then(|| lock(global)) }
    }

    fn of(&mut self, space: Space) -> &mut Shadows {
        match &mut self.global {
            Some(global) if space == Space::Gm => &mut global.shadows,
            _ => self.on_chip,
        }
    }

    fn read(&mut self, operand: &Operand, window: &Window, address: u64) -> Shadowed {
        self.of(operand.space).get(operand.space, operand.dtype, address, window.float(operand.dtype, address))
    }

    fn overwrite(&mut self, space: Space, dtype: DType, region: &Region, cx: &Context) {
        region.for_each_run(|run| self.of(space).clear(space, run));
        if let Some(global) = self.global.as_mut().filter(|_| space == Space::Gm && is_float(dtype)) {
            global.dtypes.extend(cx.memory.allocation(region.bounds().start).map(|home| (home.span.start, dtype)));
        }
    }
}

fn tally_of<'a>(ends: &'a mut Ends, site: Site, api: &'static str, dtype: DType) -> &'a mut Tally {
    let index = ends.items.iter().position(|end| end.0 == site).unwrap_or_else(|| {
        ends.items.push((site, api, Tally::new(dtype)));
        ends.items.len() - 1
    });
    &mut ends.items[index].2
}

impl Follower {
    pub fn new(global: Arc<Mutex<Global>>, atomics: Outbox<AtomicStore>, ends: Ends) -> Self {
        Self { global, on_chip: Shadows::default(), running: None, atomics, ends }
    }
}

impl CoreObserver for Follower {
    fn block_begins(&mut self, _: u32) {
        self.on_chip = Shadows::default();
    }

    fn instruction(&mut self, instruction: &Instruction, fits: bool, cx: &mut Context) {
        self.running = fits.then(|| Before::of(instruction, cx.memory));
    }

    fn wants_results(&self) -> bool {
        true
    }

    fn executed(&mut self, instruction: &Instruction, cx: &mut Context) {
        let Some(before) = self.running.take() else { return };
        let Instruction { operands, math, .. } = *instruction;
        let mut reach = Reach::new(&mut self.on_chip, &self.global, operands.iter().any(|one| one.space == Space::Gm));
        let old = before.sources(instruction, cx.memory);
        let read_operands = || operands.iter().zip(&old).filter(|(operand, _)| operand.access.reads());
        let has_float_results = operands.iter().any(|operand| is_result(operand) && is_float(operand.dtype));
        let arity = read_operands().count();

        let mut results = Vec::<(Element, Shadowed)>::new();
        let new = || Vec::from_iter(operands.iter().map(|one| Window::of(one.space, &one.region, cx.memory)));
        if let (Math::Whole(math), true) = (math, has_float_results) {
            let shadows =
                |(operand, window): (&Operand, &Window)| match operand.access.reads() && is_float(operand.dtype) {
                    true => addresses(&operand.region, operand.dtype)
                        .into_iter()
                        .map(|at| reach.read(operand, window, at))
                        .collect(),
                    false => Vec::new(),
                };
            let sources: Vec<_> = operands.iter().zip(&old).map(shadows).collect();
            results = whole::follow(math, operands, &sources, &new(), cx.site);
        } else if has_float_results && !matches!(math, Math::Opaque) {
            let new = new();
            let mut sources = Vec::new();
            before.for_each_result(operands, |result, inputs| {
                let (Operand { access, dtype, .. }, address) = (&operands[result.operand], result.address);
                sources.clear();
                if let Access::Atomic(op) = *access {
                    let Some(input) = inputs.filter(|input| input.operand != result.operand).last() else { return };
                    let [old, operand] =
                        [result, input].map(|at| reach.read(&operands[at.operand], &old[at.operand], at.address));
                    return self.atomics.items.push(AtomicStore {
                        address,
                        dtype: *dtype,
                        op,
                        site: cx.site,
                        old,
                        operand,
                    });
                }
                sources.extend(
                    inputs.map(|input| reach.read(&operands[input.operand], &old[input.operand], input.address)),
                );
                // A function of lanes takes integer lanes too, and those have no shadow.
                let math = if matches!(math, Math::Lane(_)) && sources.len() != arity { Math::Max } else { math };
                let actual = new[result.operand].float(*dtype, address);
                results.extend(Shadowed::computed(actual, &math, &sources, cx.site).map(|value| (result, value)));
            });
        } else {
            for (operand, window) in read_operands().filter(|(operand, _)| is_float(operand.dtype)) {
                let tally = tally_of(&mut self.ends, cx.site, instruction.name, operand.dtype);
                for address in addresses(&operand.region, operand.dtype) {
                    tally.add(&reach.read(operand, window, address));
                }
            }
        }

        for operand in operands.iter().filter(|operand| operand.access.writes()) {
            let is_atomic = matches!(operand.access, Access::Atomic(_));
            let region = if is_atomic { &Region::at(operand.address, 0) } else { &operand.region };
            reach.overwrite(operand.space, operand.dtype, region, cx);
        }
        for (Element { operand, address }, value) in results {
            let Operand { space, dtype, .. } = operands[operand];
            reach.of(space).set(space, dtype, address, value);
        }
    }

    fn scalar(&mut self, access: &ScalarAccess, fits: bool, cx: &mut Context) {
        let ScalarAccess { write, space, dtype, span, .. } = *access;
        let mut reach = Reach::new(&mut self.on_chip, &self.global, space == Space::Gm);
        if fits && write {
            reach.overwrite(space, dtype, &Region::Span(span), cx);
        } else if fits && is_float(dtype) {
            let actual = Window::of(space, &Region::Span(span), cx.memory).float(dtype, span.start);
            tally_of(&mut self.ends, cx.site, "GetValue", dtype)
                .add(&reach.of(space).get(space, dtype, span.start, actual));
        }
    }

    fn pauses(&mut self, _: &mut Context) {
        self.atomics.post();
    }
}
