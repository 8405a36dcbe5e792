//! `Sort` and `TopK`.

mod plan;

use std::cmp::Reverse;

use asctwin_arch::{BLOCK_BYTES, DType, Pipe};
use asctwin_isa::sequence::Inner::{self, Barrier, Body, Flag, Piece, Scalar, ScalarPiece, Vector};
use asctwin_isa::sequence::{SCRATCH, Sequence};
use asctwin_isa::sort::{GroupSort, sort_runs};
use asctwin_machine::{Core, Register, Step, Tensor, call};
use asctwin_numeric::sort::rank_of;

pub(crate) use self::plan::RECORD;
pub use self::plan::{TopKPlan, TopKShape};
use super::Scratch;
use super::composite::{Composite, FLOATS, Grid, Spread, per_block};

/// Sorts all the groups of 32 into one list.
#[call(asctwin_sort_all, Vector)]
pub fn sort_all(core: &mut Core, call: &GroupSort, work: &Tensor) -> Step {
    core.require_range(call.api.get(), "repeatTime", call.repeats, 0..=255)?;
    sort_runs(core, call, call.repeats as u64 * 32, Some(work))?;
    core.leave_unspecified(Register::Merged, call.api.get());
    Ok(())
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct TopK {
    pub scratch: Scratch,
    pub values: Tensor,
    pub indexes: Tensor,
    pub src: Tensor,
    pub src_indexes: Tensor,
    /// A row that is marked gets the index `live` throughout.
    pub finished: Tensor,
    pub shape: TopKShape,
    pub plan: TopKPlan,
    /// `n`. The device sorts the padding after so many elements too.
    pub live: i32,
    pub has_finished: bool,
}

#[call(asctwin_top_k, Vector)]
pub fn top_k(core: &mut Core, args: &TopK) -> Step {
    const API: &str = "TopK";
    let shape = &args.shape;
    core.require_dtype(API, args.src.dtype, &FLOATS)?;
    core.require_range(API, "outter", shape.rows, 0..=i32::MAX.into())?;
    core.require_range(API, "inner", shape.columns, 32..=if shape.is_small { 32 } else { 4096 })?;
    core.require_multiple(API, "inner", shape.columns, 32)?;
    core.require_range(API, "n", args.live, 1..=shape.columns.into())?;
    core.require_range(API, "k", shape.k, 1..=args.live.into())?;
    core.require(!(shape.is_small && args.has_finished), || {
        format!("`{API}` has no `isHasfinish` in TOPK_NSMALL mode")
    })?;
    args.plan.check(core, shape, args.src.dtype.size())?;
    let [k, rows, columns, live] = [shape.k, shape.rows, shape.columns, args.live].map(|number| number as u32);
    let results = |tensor: Tensor| {
        Grid::new(tensor, rows, k, if shape.is_small { k } else { k.next_multiple_of(per_block(tensor.dtype)) })
    };
    let mut call = Composite::new(API);
    let (values, indexes) =
        (call.output("dstValueLocal", results(args.values)), call.output("dstIndexLocal", results(args.indexes)));
    let x = call.input("srcLocal", Grid::dense(args.src, rows, columns), Spread::Row(columns));
    let (index_rows, spread) =
        if shape.is_small { (rows, Spread::Row(columns)) } else { (1, Spread::All { only_first: false }) };
    let names = shape
        .has_indexes
        .then(|| call.input("srcIndexLocal", Grid::dense(args.src_indexes, index_rows, columns), spread));
    let finished = args
        .has_finished
        .then(|| call.input("finishLocal", Grid::dense(args.finished.viewed_as(DType::U8), rows, 1), Spread::Row(1)));
    call.check_apart(core, values, x);
    // Each round of sorting or merging takes 32 times as long as a plain pass.
    let rounds = 1 + (columns / 32).next_power_of_two().ilog2().div_ceil(2);
    let steps = args.steps();
    call.sequence = Sequence::of(&steps);
    call.run(core, (&args.scratch, args.plan.need(shape, args.src.dtype.size())), 32 * rounds, |inputs, outputs| {
        let (k, columns) = (k as usize, columns as usize);
        for (row, scores) in inputs[x].chunks(columns).enumerate() {
            let mut order: Vec<_> = (0..columns).collect();
            order.sort_by_key(|&at| Reverse(rank_of(if shape.largest { scores[at] } else { -scores[at] })));
            for (place, at) in (row * k..).zip(order.into_iter().take(k)) {
                outputs[values][place] = scores[at];
                outputs[indexes][place] = match names {
                    _ if finished.is_some_and(|finished| inputs[finished][row] != 0.0) => f32::from_bits(live),
                    Some(names) => inputs[names][row % index_rows as usize * columns + at],
                    None => f32::from_bits(at as u32),
                };
            }
        }
    })?;
    core.leave_unspecified(Register::Kept, API);
    if !shape.is_small && columns > 32 {
        core.leave_unspecified(Register::Merged, API);
    }
    Ok(())
}

impl TopK {
    fn steps(&self) -> Vec<Inner<'static>> {
        let (shape, size) = (&self.shape, self.src.dtype.size());
        let mut steps = match self.plan.own_indexes(shape, size) {
            Some(indexes) => vec![ScalarPiece(SCRATCH, indexes.start, BLOCK_BYTES), Flag(Pipe::S, Pipe::V)],
            None => {
                let part = self.plan.first_part(shape, size);
                let scores = if shape.largest { part.len() / 8 * u64::from(size) } else { part.len() };
                let indexes: &[_] = if shape.largest { &["srcIndexLocal"] } else { &[] };
                vec![Piece("srcLocal", 0, scores), Vector(indexes), Piece(SCRATCH, part.start, part.len())]
            }
        };
        steps.push(Barrier);
        if self.has_finished {
            steps.extend([Scalar(&["finishLocal"]), Flag(Pipe::S, Pipe::V)]);
        }
        steps.push(Body);
        if shape.is_small {
            steps.extend([Flag(Pipe::V, Pipe::S), Flag(Pipe::S, Pipe::V)]);
            steps.push(Vector(&["dstValueLocal", "dstIndexLocal", SCRATCH]));
        }
        steps.push(Barrier);
        // The smallest are the largest of the negated scores, negated again.
        steps.extend((!shape.largest).then_some(Vector(&["dstValueLocal"])));
        steps
    }
}
