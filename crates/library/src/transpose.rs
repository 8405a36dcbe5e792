//! The high-level `Transpose`, between the layouts of attention heads.

use asctwin_isa::rearrange::moves::Move;
use asctwin_isa::sequence::{Inner, MaskAfter};
use asctwin_machine::{Core, Step, call};
use asctwin_model::Dim;

use super::Need;
use super::composite::per_block;
use super::planned::{outline, require_agreement, require_work};
use super::reshape::{Gaps, INTO_SCRATCH, Plan, Reshape, WORDS, axis};
use super::tiling::reshape::{FRACTAL, TransposePlan};

/// Where a tensor of batches, heads, positions and features lies. Features, of a head or of all, are padded to 16.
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
                [positions * heads * width, head * FRACTAL + in_bands(feature, heads), heads * width]
            }
            Self::HeadRows => [heads * positions * width, head * positions * width + feature, width],
            Self::PositionRows => [positions * heads * width, head * width + feature, heads * width],
            Self::MergedRows => [positions * merged_width, merged, merged_width],
        }
    }
}

/// `kind` is a `TransposeType`. The last kind turns a matrix of H x W.
#[call(asctwin_transpose_heads, Vector)]
pub fn transpose(core: &mut Core, args: &Reshape, tiling: &TransposePlan, kind: u32) -> Step {
    use Arrangement::*;
    let (api, dtype) = (args.api.get(), args.src.dtype);
    core.require_dtype(api, dtype, &WORDS)?;
    core.require_range(api, "transposeType", kind, 1..=7)?;
    let (sizes @ [batches, heads, positions, features], bytes) = tiling.read(kind, dtype.size());
    args.require_fits(core, &sizes.map(|size| size.try_into().unwrap_or(u32::MAX)))?;
    require_work(core, api, !sizes[..if kind == 7 { 2 } else { 4 }].contains(&0))?;
    let due = TransposePlan::new(kind, sizes, dtype.size(), bytes);
    // A turn of halves does not read the size of a block.
    let read = usize::from(kind == 7 && dtype.size() == 2)..TransposePlan::fields_of(kind);
    let agree = due.is_some_and(|due| due.fields[read.clone()] == tiling.fields[read]);
    require_agreement(core, api, "the fields, the element's size and `transposeType`", agree)?;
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
            core.require_multiple(api, "W", columns, per_block(dtype))?;
            let moves = vec![Move::new([axis(columns, rows, 1), axis(rows, 1, columns)])];
            let (counts, steps) = ([rows * columns; 2], vec![Inner::Body]);
            return args
                .run(core, &Plan { counts, moves, gaps: Gaps::None, need: Need::NONE, steps, mask: MaskAfter::Kept });
        }
    };
    core.require(kind < 5 || heads * features >= FRACTAL, || {
        format!("on this chip `{api}` cannot merge heads into fewer than 16 features, but H is {}", heads * features)
    })?;
    let places = |head, feature| [to, from].map(|side| side.place([heads, positions, features], head, feature));
    let line = |at: u64| {
        let [to, from] = places(at / features, at % features);
        Move::new([axis(batches, to[0], from[0]), axis(positions, to[2], from[2])]).starting_at(to[1], from[1])
    };
    let counts = places(0, 0).map(|side| batches * side[0]);
    let gaps = if counts[0] == batches * heads * positions * features { Gaps::None } else { Gaps::Rubbish };
    // The first two kinds keep sixteen lines of positions in their buffer, at equal distances.
    let (stride, line_bytes) = (bytes / FRACTAL, if kind <= 2 { dtype.bytes_of(positions) } else { bytes });
    let need = Need::parts(bytes - stride.saturating_sub(line_bytes), Dim::new(FRACTAL, stride), line_bytes);
    let [batch, first, step] = places(heads - 1, features - 1)[0];
    let last = dtype.bytes_of((batches - 1) * batch + first + (positions - 1) * step);
    let steps = outline(&[Inner::Barrier, INTO_SCRATCH[0]], &[], &[Inner::Piece("dst", last, dtype.bytes_of(1))]);
    args.run(
        core,
        &Plan { counts, moves: (0..heads * features).map(line).collect(), gaps, need, steps, mask: MaskAfter::Kept },
    )
}
