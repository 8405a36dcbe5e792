//! Calls that only change a layout: `Broadcast`, `Pad`, `UnPad`, `TransData` and the high-level `Transpose`.

use asctwin_model::{
    BLOCK_BYTES, DType, Flow, Instruction, Link, Math, MemoryView, REPEAT_BYTES, Region, Space, VectorRate, Work,
};

use super::Scratch;
use super::composite::{MOST_ELEMENTS, claim_scratch, per_block};
use super::sequence::Sequence;
use crate::isa::operands::{check_apart, require_ub};
use crate::isa::rearrange::moves::{Move, MoveAxis, run_moves};
use crate::{ApiName, Core, Step, Tensor};

const FRACTAL: u64 = 16;
const WORDS: [DType; 6] = [DType::I16, DType::U16, DType::F16, DType::I32, DType::U32, DType::F32];

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Reshape {
    pub api: ApiName,
    pub scratch: Scratch,
    pub dst: Tensor,
    pub src: Tensor,
    /// Each call says what they are. Those that it does not use are 0.
    pub sizes: [u32; 5],
}

/// What the elements of the result hold that no move reaches.
#[derive(Clone, Copy, PartialEq)]
enum Gaps {
    None,
    Value(u64),
    Rubbish,
}

struct Plan {
    /// The elements of the destination, and of the source.
    counts: [u64; 2],
    moves: Vec<Move>,
    gaps: Gaps,
    needs_scratch: bool,
}

impl Reshape {
    /// Keeps sizes so small that products of them fit.
    fn require_fits(&self, core: &mut Core, sizes: &[u32]) -> Step {
        let elements = sizes.iter().fold(1u64, |product, &size| product.saturating_mul(size.max(1).into()));
        core.require(elements <= MOST_ELEMENTS, || {
            format!("the shape {sizes:?} of `{}` is larger than UB", self.api.get())
        })
    }

    fn run(&self, core: &mut Core, plan: &Plan) -> Step {
        let (api, Self { dst, src, .. }) = (self.api.get(), self);
        if !core.has_memory(Space::Ub) || plan.counts.contains(&0) {
            return Ok(());
        }
        require_ub(core, api, &[("dst", dst), ("src", src)])?;
        core.require_same_width(api, dst, src)?;
        core.require(dst.dtype.bits() >= 8, || format!("`{api}` does not take {}", dst.dtype))?;
        let whole = dst.elements(plan.counts[0]);
        let mut operands = vec![dst.write("dst", whole.clone()), src.read("src", src.elements(plan.counts[1]))];
        operands.push(claim_scratch(
            core,
            api,
            &self.scratch,
            if plan.needs_scratch { REPEAT_BYTES } else { 0 },
            &operands,
        ));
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
        Sequence::FENCED.issue(core, &Instruction { work, ..instruction }, |memory| {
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

fn axis(count: u64, to: u64, from: u64) -> MoveAxis {
    MoveAxis { count, to, from }
}

/// The sizes are the rows and columns of the result, then of the source. A vector is one row.
pub fn broadcast(core: &mut Core, args: &Reshape, along_rows: bool) -> Step {
    let (to, from) = ([args.sizes[0], args.sizes[1]], [args.sizes[2], args.sizes[3]]);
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
    if from != to && !is_scalar {
        args.check_apart(core, counts);
    }
    let down = if source_rows == 1 { 0 } else { source_columns };
    let moves = vec![Move::new([axis(rows, columns, down), axis(columns, 1, u64::from(source_columns != 1))])];
    let needs_scratch = along_rows && !is_scalar && dtype.bytes_of(columns) > BLOCK_BYTES && from != to;
    args.run(core, &Plan { counts, moves, gaps: Gaps::None, needs_scratch })
}

/// Rows that do not fill whole blocks are widened to do so; in rows that do, the last `right` columns are overwritten.
pub fn pad(core: &mut Core, args: &Reshape, left: u16, right: u16, bits: u64) -> Step {
    let [rows, columns, ..] = args.sizes;
    let (api, dtype) = (args.api.get(), args.src.dtype);
    core.require_dtype(api, dtype, &WORDS)?;
    args.require_fits(core, &[rows, columns])?;
    let pitch = columns.next_multiple_of(per_block(dtype));
    let kept = if pitch == columns {
        core.require_range(api, "leftPad", left, 0..=0)?;
        core.require_range(api, "rightPad", right, 0..=columns.into())?;
        columns - u32::from(right)
    } else {
        core.require_range(
            api,
            "leftPad + rightPad",
            u32::from(left) + u32::from(right),
            0..=(pitch - columns).into(),
        )?;
        core.require_multiple(api, "the number of source elements", rows * columns, per_block(dtype))?;
        columns
    };
    let [rows, columns, pitch, kept] = [rows, columns, pitch, kept].map(u64::from);
    let moves = vec![Move::new([axis(rows, pitch, columns), axis(kept, 1, 1)]).starting_at(left.into(), 0)];
    args.run(
        core,
        &Plan {
            counts: [rows * pitch, rows * columns],
            moves,
            gaps: Gaps::Value(bits),
            needs_scratch: pitch != columns,
        },
    )
}

pub fn unpad(core: &mut Core, args: &Reshape, right: u16) -> Step {
    let [rows, columns, ..] = args.sizes;
    let (api, dtype) = (args.api.get(), args.src.dtype);
    core.require_dtype(api, dtype, &WORDS)?;
    args.require_fits(core, &[rows, columns])?;
    core.require_multiple(api, "the width", columns, per_block(dtype))?;
    core.require_range(api, "rightPad", right, 1..=i128::from(per_block(dtype)) - 1)?;
    let (rows, columns) = (u64::from(rows), u64::from(columns));
    let kept = columns.saturating_sub(right.into());
    let moves = vec![Move::new([axis(rows, kept, columns), axis(kept, 1, 1)])];
    args.run(core, &Plan { counts: [rows * kept, rows * columns], moves, gaps: Gaps::None, needs_scratch: false })
}

/// Between NCDHW, whose planes fill whole blocks, and NDC1HWC0 or FRACTAL_Z_3D, whose padding is 0.
///
/// The sizes are N, C, D, H and W.
pub fn convert_format(core: &mut Core, args: &Reshape, is_fractal: bool, from_plain: bool) -> Step {
    core.require_dtype(args.api.get(), args.src.dtype, &[DType::I16, DType::U16, DType::F16, DType::Bf16])?;
    args.require_fits(core, &args.sizes)?;
    let [samples, channels, depth, height, width] = args.sizes.map(u64::from);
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
    args.run(core, &Plan { counts, moves: (0..bands).map(band).collect(), gaps, needs_scratch: true })
}

/// Where a tensor of batches, heads, positions and features lies. Features, heads and both together are padded to 16.
#[derive(Clone, Copy)]
enum Arrangement {
    /// NZ of positions by features, for each head.
    HeadFractals,
    /// NZ of positions by the features of all heads.
    MergedFractals,
    /// NZ of heads by features, for each position.
    PositionFractals,
    HeadRows,
    PositionRows,
    MergedRows,
}

impl Arrangement {
    /// The elements of a batch, the place of a head's feature at position 0, and the step to the next position.
    fn place(self, [heads, positions, features]: [u64; 3], head: u64, feature: u64) -> [u64; 3] {
        let padded = |count: u64| count.next_multiple_of(FRACTAL);
        let in_bands = |column: u64, rows: u64| column / FRACTAL * rows * FRACTAL + column % FRACTAL;
        let (width, merged_width, merged) = (padded(features), padded(heads * features), head * features + feature);
        match self {
            Self::HeadFractals => {
                [heads * positions * width, head * positions * width + in_bands(feature, positions), FRACTAL]
            }
            Self::MergedFractals => [positions * merged_width, in_bands(merged, positions), FRACTAL],
            Self::PositionFractals => {
                let matrix = padded(heads) * width;
                [positions * matrix, head * FRACTAL + in_bands(feature, padded(heads)), matrix]
            }
            Self::HeadRows => [heads * positions * width, head * positions * width + feature, width],
            Self::PositionRows => [positions * heads * width, head * width + feature, heads * width],
            Self::MergedRows => [positions * merged_width, merged, merged_width],
        }
    }
}

/// `kind` is a `TransposeType`. The sizes are B, N, S and H/N; but the last kind turns a matrix of H x W.
pub fn transpose(core: &mut Core, args: &Reshape, kind: u8) -> Step {
    use Arrangement::*;
    let api = args.api.get();
    core.require_dtype(api, args.src.dtype, &WORDS)?;
    core.require_range(api, "transposeType", kind, 1..=7)?;
    args.require_fits(core, &args.sizes)?;
    let [batches, heads, positions, features, _] = args.sizes.map(u64::from);
    let (from, to) = match kind {
        1 => (HeadFractals, PositionRows),
        2 => (HeadFractals, PositionFractals),
        3 => (MergedFractals, HeadFractals),
        4 => (MergedFractals, HeadRows),
        5 => (HeadFractals, MergedRows),
        6 => (HeadFractals, MergedFractals),
        _ => {
            let (rows, columns) = (batches, heads);
            core.require_multiple(api, "H", rows, FRACTAL as u32)?;
            core.require_multiple(api, "W", columns, FRACTAL as u32)?;
            let moves = vec![Move::new([axis(columns, rows, 1), axis(rows, 1, columns)])];
            return args
                .run(core, &Plan { counts: [rows * columns; 2], moves, gaps: Gaps::None, needs_scratch: false });
        }
    };
    core.require_multiple(api, "S", positions, FRACTAL as u32)?;
    if batches * positions == 0 {
        return Ok(());
    }
    let places = |head, feature| [to, from].map(|side| side.place([heads, positions, features], head, feature));
    let line = |at: u64| {
        let [to, from] = places(at / features, at % features);
        Move::new([axis(batches, to[0], from[0]), axis(positions, to[2], from[2])]).starting_at(to[1], from[1])
    };
    let counts = places(0, 0).map(|side| batches * side[0]);
    let gaps = if counts[0] == batches * heads * positions * features { Gaps::None } else { Gaps::Rubbish };
    args.run(core, &Plan { counts, moves: (0..heads * features).map(line).collect(), gaps, needs_scratch: true })
}
