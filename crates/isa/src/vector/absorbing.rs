//! The flow of `And` and of an integer `Mul`, with which kernels clear padding: a zero makes the other lane count for nothing.

use asctwin_model::{Cells, Link, MemoryView, Operand, Region, Span};

fn lanes(operand: &Operand) -> Vec<Span> {
    let size = u64::from(operand.dtype.size());
    let runs = operand.region.runs().into_iter();
    runs.flat_map(|run| (run.start..run.end).step_by(size as usize).map(move |start| Span::at(start, size))).collect()
}

/// `operands` are the destination and the tensor sources. Without a second of those, `scalar_is_zero` speaks for it.
pub fn link_unabsorbed(
    operands: &[Operand],
    scalar_is_zero: bool,
    cell_bits: u64,
    memory: &dyn MemoryView,
    visit: &mut dyn FnMut(Link),
) {
    let all: Vec<_> = operands.iter().map(lanes).collect();
    let is_zero = |source: usize, lane: usize| match operands.get(source) {
        Some(operand) => {
            memory.bytes(operand.space, all[source][lane]).is_some_and(|bytes| bytes.iter().all(|&byte| byte == 0))
        }
        None => scalar_is_zero,
    };
    for source in 1..operands.len() {
        let counts = |&lane: &usize| !is_zero(3 - source, lane);
        let kept: Vec<_> = (0..all[source].len().min(all[0].len())).filter(counts).collect();
        let cells = |operand: usize| {
            Cells::new(operand, Region::List(kept.iter().map(|&lane| all[operand][lane]).collect()), cell_bits)
        };
        visit(Link::new(cells(source), cells(0)));
    }
}
