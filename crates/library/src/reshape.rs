//! Calls that only change a layout: `Broadcast`, `Pad`, `UnPad` and `TransData`.

use asctwin_arch::{BLOCK_BYTES, DType, REPEAT_BYTES, Space, VectorRate};
use asctwin_isa::operands::{check_apart, require_ub};
use asctwin_isa::rearrange::moves::{Move, MoveAxis, run_moves};
use asctwin_isa::sequence::{Inner, MaskAfter, SCRATCH, Sequence};
use asctwin_machine::{ApiName, Core, Step, Tensor, call};
use asctwin_model::{Flow, Instruction, Link, Math, MemoryView, Region, Work};

use super::composite::{MOST_ELEMENTS, per_block};
use super::planned::{FROM_SCALAR, TO_SCALAR, outline, require_agreement, require_work};
use super::tiling::reshape::{Conversion, FRACTAL, PAD_PAIR_BYTES, PadPlan, Spreading, broadcast_bytes};
use super::{Need, Scratch};

pub(super) const WORDS: [DType; 6] = [DType::I16, DType::U16, DType::F16, DType::I32, DType::U32, DType::F32];

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Reshape {
    pub api: ApiName,
    pub scratch: Scratch,
    pub dst: Tensor,
    pub src: Tensor,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Extents {
    pub rows: u32,
    pub columns: u32,
}

/// What the elements of the result hold that no move reaches.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gaps {
    None,
    Value(u64),
    Rubbish,
}

pub(super) struct Plan {
    /// The elements of the destination, and of the source.
    pub counts: [u64; 2],
    pub moves: Vec<Move>,
    pub gaps: Gaps,
    pub need: Need,
    pub steps: Vec<Inner<'static>>,
    pub mask: MaskAfter,
}

/// A first step that reads the start of the source, and writes the start of the scratch space.
pub(super) const INTO_SCRATCH: [Inner; 2] =
    [Inner::Piece("src", 0, BLOCK_BYTES), Inner::Piece(SCRATCH, 0, BLOCK_BYTES)];
const CLEARING: [Inner; 1] = [INTO_SCRATCH[1]];

impl Reshape {
    /// Keeps sizes so small that products of them fit.
    pub(super) fn require_fits(&self, core: &mut Core, sizes: &[u32]) -> Step {
        let elements = sizes.iter().fold(1u64, |product, &size| product.saturating_mul(size.max(1).into()));
        core.require(elements <= MOST_ELEMENTS, || {
            format!("the shape {sizes:?} of `{}` is larger than UB", self.api.get())
        })
    }

    pub(super) fn run(&self, core: &mut Core, plan: &Plan) -> Step {
        let (api, Self { dst, src, .. }) = (self.api.get(), self);
        if plan.counts.contains(&0) {
            return Ok(());
        }
        require_ub(core, api, &[("dst", dst), ("src", src)])?;
        core.require_same_width(api, dst, src)?;
        core.require(dst.dtype.bits() >= 8, || format!("`{api}` does not take {}", dst.dtype))?;
        let whole = dst.elements(plan.counts[0]);
        let mut operands = vec![dst.write("dst", whole.clone()), src.read("src", src.elements(plan.counts[1]))];
        operands.push(self.scratch.claim(core, api, plan.need.clone(), &operands));
        if plan.gaps == Gaps::Rubbish && core.memory.bytes(Space::Ub, whole.bounds()).is_some() {
            let [written, gaps] = split_by_moves(dst, plan);
            operands[0].region = written;
            operands.push(dst.spoiled("dst", gaps));
        }
        let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
            plan.moves.iter().for_each(|step| visit(step.link(&operands)))
        };
        let work = Work::VectorSequence { repeats: whole.bytes().div_ceil(REPEAT_BYTES), instructions: 2 };
        let instruction = Instruction::vector(api, &operands, 0, VectorRate::Full)
            .with_math(Math::Move)
            .with_flow(Flow::Links(&links));
        Sequence::of(&plan.steps).leaving(plan.mask).issue(core, &Instruction { work, ..instruction }, |memory| {
            run_moves(memory, &operands, &plan.moves, |memory| {
                if let Gaps::Value(bits) = plan.gaps {
                    memory.store(
                        &operands[0],
                        &bits.to_le_bytes()[..dst.dtype.size() as usize].repeat(plan.counts[0] as usize),
                    );
                }
            });
        });
        Ok(())
    }

    /// A last step that writes the end of a result of so many elements.
    fn last_block(&self, count: u64) -> Inner<'static> {
        Inner::Piece("dst", self.dst.dtype.bytes_of(count).saturating_sub(BLOCK_BYTES), BLOCK_BYTES)
    }

    /// Whether `Broadcast` is right though its operands overlap. The manual forbids that, yet the vendor's operators do it.
    fn spreads_in_place(&self, core: &mut Core, spreading: Spreading, [rows, columns]: [u64; 2], least: u64) -> bool {
        let dtype = self.src.dtype;
        match spreading {
            Spreading::Whole => true,
            // Bytes are widened into the scratch space first.
            _ if dtype.size() == 1 => true,
            // A source that is a row of the result is only overwritten with itself.
            Spreading::Rows => {
                let offset = self.src.address.checked_sub(self.dst.address);
                offset.is_some_and(|offset| offset.is_multiple_of(dtype.bytes_of(columns)))
            }
            // A round takes its part of the column into the scratch space, and `least` bytes hold one block of it.
            Spreading::Columns => {
                !core.chip.arch.library.broadcasts_whole_rows
                    && rows <= self.scratch.size(core) / least * u64::from(per_block(dtype))
            }
        }
    }

    fn check_apart(&self, core: &mut Core, [to, from]: [u64; 2]) {
        let (dst, src) = (self.dst.write("dst", self.dst.elements(to)), self.src.read("src", self.src.elements(from)));
        check_apart(core, self.api.get(), &dst, &src);
    }
}

/// The elements of the destination that the moves reach, and the others.
fn split_by_moves(dst: &Tensor, plan: &Plan) -> [Region; 2] {
    let mut reached = vec![false; plan.counts[0] as usize];
    for step in &plan.moves {
        let spread = |starts: Vec<u64>, axis: &MoveAxis| {
            starts.iter().flat_map(|start| (0..axis.count).map(move |index| start + index * axis.to)).collect()
        };
        step.axes.iter().fold(vec![step.to], spread).into_iter().for_each(|at| reached[at as usize] = true);
    }
    let size = u64::from(dst.dtype.size());
    [true, false].map(|wanted| {
        let chosen = (0..).zip(&reached).filter(|element| *element.1 == wanted);
        Region::listed(chosen.map(|(at, _)| dst.address + at * size), size)
    })
}

pub(super) fn axis(count: u64, to: u64, from: u64) -> MoveAxis {
    MoveAxis { count, to, from }
}

/// The shapes are the result's and the source's. A vector is one row.
#[call(asctwin_broadcast_matrix, Vector)]
pub fn broadcast(core: &mut Core, args: &Reshape, to: Extents, from: Extents, along_rows: bool) -> Step {
    let shapes = [to, from];
    let [to, from] = shapes.map(|shape| [shape.rows, shape.columns]);
    let (api, dtype) = (args.api.get(), args.src.dtype);
    core.require(dtype.size() <= 4, || format!("`{api}` does not take {dtype} on this chip"))?;
    args.require_fits(core, &to)?;
    let (spread, kept) = (usize::from(along_rows), usize::from(!along_rows));
    let is_scalar = from == [1, 1];
    core.require(from == to || is_scalar || from[spread] == 1 && from[kept] == to[kept], || {
        format!("`{api}` cannot make the shape {to:?} from {from:?} along axis {spread}")
    })?;
    if !along_rows && !is_scalar && from != to {
        core.require_multiple(api, "srcShape[1]", from[1], per_block(dtype))?;
    }
    let ([rows, columns], [source_rows, source_columns]) = (to.map(u64::from), from.map(u64::from));
    let counts = [rows * columns, source_rows * source_columns];
    let down = if source_rows == 1 { 0 } else { source_columns };
    let moves = vec![Move::new([axis(rows, columns, down), axis(columns, 1, u64::from(source_columns != 1))])];
    let (spreading, steps) = match along_rows {
        _ if from == to => (Spreading::Whole, vec![Inner::Body, Inner::Barrier]),
        _ if is_scalar && dtype.size() == 1 => {
            (Spreading::Whole, outline(&INTO_SCRATCH, &[TO_SCALAR, FROM_SCALAR], &[]))
        }
        _ if is_scalar => {
            let steps = [TO_SCALAR, Inner::Scalar(&["src"]), FROM_SCALAR, Inner::Vector(&["dst"]), Inner::Barrier];
            (Spreading::Whole, steps.into())
        }
        true => (Spreading::Columns, outline(&INTO_SCRATCH, &[], &[])),
        false => (Spreading::Rows, outline(&CLEARING, &[], &[])),
    };
    let bytes = broadcast_bytes(spreading, [rows, columns], counts[1], dtype.size().into(), core.chip.arch);
    if !args.spreads_in_place(core, spreading, to.map(u64::from), bytes.least) {
        args.check_apart(core, counts);
    }
    let need = Need::first(bytes.least, bytes.most);
    args.run(core, &Plan { counts, moves, gaps: Gaps::None, need, steps, mask: MaskAfter::Reset })
}

/// Rows that do not fill whole blocks are widened to do so. In rows that do, `right` columns after the live ones
/// are overwritten.
#[call(asctwin_pad_rows, Vector)]
pub fn pad(core: &mut Core, args: &Reshape, tiling: &PadPlan, left: u32, right: u32, bits: u64) -> Step {
    let PadPlan { rows, columns, live, pairs, .. } = *tiling;
    let (api, dtype) = (args.api.get(), args.src.dtype);
    core.require_dtype(api, dtype, &WORDS)?;
    args.require_fits(core, &[rows, columns])?;
    let (pitch, bytes) = (columns.next_multiple_of(per_block(dtype)), u64::from(pairs) * PAD_PAIR_BYTES);
    let due = PadPlan::new([rows, columns, live], dtype.size(), bytes).unwrap_or_default();
    let counts = [pitch, columns].map(|width| u64::from(rows * width));
    let copy = |count: u32| Move::new([axis(rows.into(), pitch.into(), columns.into()), axis(count.into(), 1, 1)]);
    require_work(core, api, counts[1] > 0 && (pitch == columns || pairs > 0))?;
    let (moves, need, mut steps);
    if pitch == columns {
        core.require_range(api, "leftPad", left, 0..=0)?;
        core.require_range(api, "srcOriWidth", live, (columns - per_block(dtype)).into()..=columns.into())?;
        core.require_range(api, "rightPad", right, 0..=(columns - live).into())?;
        require_agreement(core, api, "the shape and the steps", tiling.aligned == due.aligned)?;
        let after = live + right;
        moves = vec![copy(live), copy(columns - after).starting_at(after.into(), after.into())];
        (need, steps) = (Need::NONE, vec![Inner::Body, Inner::Barrier]);
    } else {
        let padding = i128::from(pitch - columns);
        core.require_range(api, "leftPad + rightPad", u64::from(left) + u64::from(right), padding..=padding)?;
        core.require_multiple(api, "the number of source elements", rows * columns, per_block(dtype))?;
        require_agreement(core, api, "the shape and the steps", tiling.unaligned == due.unaligned)?;
        moves = vec![copy(columns).starting_at(left.into(), 0)];
        let pads_first = left > 0 || u64::from(columns) < FRACTAL * u64::from(pairs);
        let first = if pads_first { Inner::Piece(SCRATCH, bytes / 2, BLOCK_BYTES) } else { Inner::Barrier };
        (need, steps) = (Need::first(bytes, bytes), outline(&[first], &[], &[]));
    }
    steps.push(args.last_block(counts[0]));
    args.run(core, &Plan { counts, moves, gaps: Gaps::Value(bits), need, steps, mask: MaskAfter::Unspecified })
}

#[call(asctwin_unpad_rows, Vector)]
pub fn unpad(core: &mut Core, args: &Reshape, shape: Extents, right: u16) -> Step {
    let Extents { rows, columns } = shape;
    let (api, dtype) = (args.api.get(), args.src.dtype);
    core.require_dtype(api, dtype, &WORDS)?;
    args.require_fits(core, &[rows, columns])?;
    require_work(core, api, rows > 0 && columns > 0)?;
    core.require_multiple(api, "the width", columns, per_block(dtype))?;
    core.require_range(api, "rightPad", right, 1..=i128::from(per_block(dtype)) - 1)?;
    let (rows, columns) = (u64::from(rows), u64::from(columns));
    let kept = columns.saturating_sub(right.into());
    let moves = vec![Move::new([axis(rows, kept, columns), axis(kept, 1, 1)])];
    let (counts, steps) = ([rows * kept, rows * columns], vec![Inner::Body]);
    args.run(core, &Plan { counts, moves, gaps: Gaps::None, need: Need::NONE, steps, mask: MaskAfter::Reset })
}

/// Between NCDHW, whose planes fill whole blocks, and NDC1HWC0 or FRACTAL_Z_3D, whose padding is 0.
///
/// The sizes are N, C, D, H and W.
#[call(asctwin_convert_format, Vector)]
pub fn convert_format(core: &mut Core, args: &Reshape, sizes: &[u32; 5], conversion: Conversion) -> Step {
    let sizes = *sizes;
    let Conversion { is_fractal, from_plain } = conversion;
    core.require_dtype(args.api.get(), args.src.dtype, &[DType::I16, DType::U16, DType::F16, DType::Bf16])?;
    args.require_fits(core, &sizes)?;
    let sizes @ [samples, channels, depth, height, width] = sizes.map(u64::from);
    let (pixels, bands) = (height * width, channels.div_ceil(FRACTAL));
    let plane = pixels.next_multiple_of(FRACTAL);
    // The steps of a sample and of a pixel in the packed format.
    let (sample_step, pixel_step) = if is_fractal {
        (FRACTAL, samples.next_multiple_of(FRACTAL) * FRACTAL)
    } else {
        (depth * bands * pixels * FRACTAL, FRACTAL)
    };
    let band_step = pixels * pixel_step;
    let packed_count = depth * bands * band_step * if is_fractal { 1 } else { samples };
    let sides = |packed: u64, plain: u64| if from_plain { [packed, plain] } else { [plain, packed] };
    let along = |count, packed, plain| {
        let [to, from] = sides(packed, plain);
        axis(count, to, from)
    };
    let band = |band: u64| {
        let [to, from] = sides(band * band_step, band * FRACTAL * depth * plane);
        Move::new([
            along(samples, sample_step, channels * depth * plane),
            along(depth, bands * band_step, plane),
            along(FRACTAL.min(channels - band * FRACTAL), 1, depth * plane),
            along(pixels, pixel_step, 1),
        ])
        .starting_at(to, from)
    };
    let counts = sides(packed_count, samples * channels * depth * plane);
    args.check_apart(core, counts);
    let gaps = if from_plain { Gaps::Value(0) } else { Gaps::Rubbish };
    // All but one start by clearing a buffer, which resets the mask.
    let (first, mask) = match (is_fractal, from_plain) {
        (false, false) => (&INTO_SCRATCH[..1], MaskAfter::Kept),
        (true, false) if (samples | channels) % FRACTAL == 0 => (&[Inner::Vector(&["dst"])][..], MaskAfter::Reset),
        _ => (&CLEARING[..], MaskAfter::Reset),
    };
    let (bytes, steps) = (conversion.bytes(sizes), outline(first, &[], &[]));
    args.run(
        core,
        &Plan { counts, moves: (0..bands).map(band).collect(), gaps, need: Need::first(bytes, bytes), steps, mask },
    )
}
