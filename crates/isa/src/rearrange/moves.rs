//! A change of layout, as nested loops that each step through the source and the destination.

use asctwin_arch::Space;
use asctwin_machine::Memory;
use asctwin_model::{Dim, Link, Operand, Region, Span};

/// One loop. Steps are in elements.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct MoveAxis {
    pub count: u64,
    pub to: u64,
    pub from: u64,
}

impl MoveAxis {
    pub fn new(count: impl Into<u64>, to: impl Into<u64>, from: impl Into<u64>) -> Self {
        Self { count: count.into(), to: to.into(), from: from.into() }
    }
}

/// Elements that go from one operand to another.
#[derive(Clone, Debug)]
pub struct Move {
    /// The first element on each side.
    pub to: u64,
    pub from: u64,
    /// The outermost loop comes first.
    pub axes: Vec<MoveAxis>,
}

impl Move {
    pub fn new(axes: impl Into<Vec<MoveAxis>>) -> Self {
        Self { to: 0, from: 0, axes: axes.into() }
    }

    #[must_use]
    pub fn starting_at(self, to: u64, from: u64) -> Self {
        Self { to, from, ..self }
    }

    /// From the second operand to the first.
    pub fn link(&self, operands: &[Operand]) -> Link {
        let size = u64::from(operands[0].dtype.size());
        let side = |operand: usize, first: u64, step: fn(&MoveAxis) -> u64| {
            let dims: Vec<_> = self.axes.iter().rev().map(|axis| Dim::new(axis.count, step(axis) * size)).collect();
            (operand, Region::nested(operands[operand].address + first * size, size, &dims))
        };
        Link::copy(side(1, self.from, |axis| axis.from), side(0, self.to, |axis| axis.to))
    }
}

/// Runs the moves from the second operand, as it was before any of them, to the first.
///
/// Each must stay inside the bounds of both operands.
pub fn run_moves(memory: &mut Memory, operands: &[Operand], moves: &[Move], prepare: impl FnOnce(&mut Memory)) {
    let whole =
        |operand: &Operand| Span { start: operand.address, end: operand.region.bounds().end.max(operand.address) };
    let mut source = memory.borrow_buffer();
    source.extend_from_slice(memory.slice(Space::Ub, whole(&operands[1])));
    prepare(memory);
    let destination = memory.slice_mut(Space::Ub, whole(&operands[0]));
    let run = match operands[0].dtype.size() {
        1 => run::<1>,
        2 => run::<2>,
        4 => run::<4>,
        _ => run::<8>,
    };
    moves
        .iter()
        .filter(|step| step.axes.iter().all(|axis| axis.count > 0))
        .for_each(|step| run(destination, &source, step));
    memory.return_buffer(source);
}

fn run<const BYTES: usize>(to: &mut [u8], from: &[u8], step: &Move) {
    let (to, from) = (to.as_chunks_mut::<BYTES>().0, from.as_chunks::<BYTES>().0);
    walk(&mut to[step.to as usize..], &from[step.from as usize..], &step.axes);
}

fn walk<T: Copy>(to: &mut [T], from: &[T], axes: &[MoveAxis]) {
    let Some((axis, inner)) = axes.split_first() else { return to[0] = from[0] };
    let (count, to_step, from_step) = (axis.count as usize, axis.to as usize, axis.from as usize);
    match (inner.is_empty(), to_step, from_step) {
        (true, 1, 1) => to[..count].copy_from_slice(&from[..count]),
        (true, 1, 0) => to[..count].fill(from[0]),
        (true, ..) => (0..count).for_each(|index| to[index * to_step] = from[index * from_step]),
        _ => (0..count).for_each(|index| walk(&mut to[index * to_step..], &from[index * from_step..], inner)),
    }
}
