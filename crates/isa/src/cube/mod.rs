//! The cube core: loads into L1 and L0, `Mmad`, and `Fixpipe` out of L0C.
//!
//! Matrices lie in fractals of 16 rows of 32 bytes. The padding of a fractal is often undefined, so each instruction's
//! links say exactly which results a byte reaches.

mod fill;
mod fixpipe;
mod im2col;
mod load2d;
mod load3d;
mod matrices;
mod mmad;
mod nd_to_nz;
mod registers;
mod tables;

use asctwin_machine::{Core, Step};
use asctwin_model::{Code, Region, UnitFlag};
use asctwin_numeric::cube;

pub use self::fill::{CubeFill, fill};
pub use self::fixpipe::{Fixpipe, FixpipeBatch, QuantMode, copy_from_l0c, fixpipe, fixpipe_call};
pub use self::im2col::{FeatureMap, FilterWindow};
pub use self::load2d::{Load2d, load_2d, load_2d_v2, load_sparse, load_with_transpose};
pub use self::load3d::{Load3d, Load3dRepeat, load_3d, load_matrix};
pub use self::matrices::{Matrix, matrix_at};
pub use self::mmad::{Mmad, mmad};
pub use self::nd_to_nz::{NdToNz, nd_to_nz};
pub use self::registers::*;
pub use self::tables::{copy_to_table, table_unit};

const FRACTAL_ROWS: u64 = cube::FRACTAL_ROWS as u64;
const ROW_BYTES: u64 = cube::ROW_BYTES as u64;
const FRACTAL_BYTES: u64 = cube::FRACTAL_BYTES as u64;
const SUM_ROW_BYTES: u64 = cube::SUM_ROW_BYTES as u64;
const SUM_FRACTAL_BYTES: u64 = FRACTAL_ROWS * SUM_ROW_BYTES;

fn unit_flag(core: &mut Core, api: &str, value: u8) -> Step<UnitFlag> {
    core.require(matches!(value, 0 | 2 | 3), || format!("`unitFlag` of `{api}` is {value}, but must be 0, 2 or 3"))?;
    Ok(match value {
        0 => UnitFlag::Off,
        2 => UnitFlag::Keep,
        _ => UnitFlag::Flip,
    })
}

/// The device writes the parts of one instruction in any order, so they must not overlap.
fn check_disjoint(core: &mut Core, api: &str, destination: &Region, help: &str) {
    if overlaps_itself(destination)
        && let Some(finding) = core.error(Code::BadArgument, || {
            format!("`{api}` writes some bytes of `dst` more than once, and the device does so in no set order")
        })
    {
        finding.help(help);
    }
}

fn overlaps_itself(region: &Region) -> bool {
    /// No instruction that fits its on-chip operand writes more.
    const MOST_BYTES: u64 = 1 << 20;
    if let Region::Strided { run, mut dims, .. } = *region {
        dims.sort_by_key(|dim| dim.stride);
        let nests = dims.iter().filter(|dim| dim.count > 1).try_fold(run, |inner, dim| {
            (dim.stride >= inner).then(|| inner.saturating_add(dim.stride.saturating_mul(dim.count - 1)))
        });
        if nests.is_some() {
            return false;
        }
    }
    if region.as_span().is_some() || region.bytes() > MOST_BYTES {
        return false;
    }
    let mut runs = region.runs();
    runs.sort_unstable();
    runs.windows(2).any(|pair| pair[0].overlaps(pair[1]))
}
