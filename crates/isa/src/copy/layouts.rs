//! Copies that change the layout: slices of many dimensions, and ND in global memory to and from NZ in UB.

use asctwin_arch::{BLOCK_BYTES, DType, Mover, Pipe, Space};
use asctwin_machine::{ApiName, Core, Step, Tensor, call};
use asctwin_model::{Dim, Region};

use super::padded::{PaddedCopy, data_copy_pad};
use super::{MOST_BLOCKS, concerns, operands, transfer};
use crate::cube::NdToNz;
use crate::routes::pipe_between;

const API: &str = "DataCopy";
const MOST_DIMENSIONS: usize = 8;
/// The library lists the rows of a slice in an array of this length.
const MOST_SLICE_ROWS: u64 = 1536;

/// One dimension of a slice, the innermost first. There a burst is in blocks; further out it is one row.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct SliceAxis {
    pub start: u32,
    pub end: u32,
    pub gap: u32,
    pub burst: u32,
    pub length: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct SliceCopy {
    pub dst: Tensor,
    pub src: Tensor,
    pub dst_axes: [SliceAxis; 8],
    pub src_axes: [SliceAxis; 8],
    pub rank: u32,
}

#[call(asctwin_copy_slices, Store)]
pub fn copy_slices(core: &mut Core, call: &SliceCopy) -> Step {
    let SliceCopy { dst, src, .. } = call;
    if !concerns(core, dst, src) {
        return Ok(());
    }
    let pipe = pipe_between(core, API, dst, src, &[Mover::Blocks])?;
    core.require_range(API, "dimValue", call.rank, 1..=MOST_DIMENSIONS as i128)?;
    let (dst_axes, src_axes) = (&call.dst_axes[..call.rank as usize], &call.src_axes[..call.rank as usize]);
    core.require(dst_axes.iter().zip(src_axes).all(|(to, from)| to.burst == from.burst), || {
        "`dstSliceInfo` and `srcSliceInfo` of `DataCopy` must have the same `burstLen`".to_owned()
    })?;
    let (to, to_bursts) = slice_region(core, "dstSliceInfo", dst, dst_axes)?;
    let (from, from_bursts) = slice_region(core, "srcSliceInfo", src, src_axes)?;
    core.require(to.bytes() == from.bytes(), || {
        format!("the slices of `DataCopy` differ in size: {} bytes of `src`, {} of `dst`", from.bytes(), to.bytes())
    })?;
    core.require(to_bursts == from_bursts, || {
        format!(
            "the slices of `DataCopy` differ in shape: {from_bursts} bursts in a row of `src`, {to_bursts} of `dst`"
        )
    })?;
    let operands = operands(core, (dst, to), (src, from), 1);
    transfer(core, API, pipe, &operands);
    Ok(())
}

/// The bytes of a slice, and the bursts in each of its rows.
fn slice_region(core: &mut Core, name: &str, tensor: &Tensor, axes: &[SliceAxis]) -> Step<(Region, u64)> {
    let element = u64::from(tensor.dtype.size());
    let run = u64::from(axes[0].burst) * BLOCK_BYTES;
    let (mut start, mut unit, mut dims) = (tensor.address, element, Vec::new());
    for (index, axis) in axes.iter().enumerate() {
        core.require_range(
            API,
            &format!("{name}[{index}].burstLen"),
            axis.burst,
            1..=if index == 0 { 65535 } else { 1 },
        )?;
        core.require_range(
            API,
            &format!("{name}[{index}].endIndex"),
            axis.end,
            axis.start.into()..=axis.length.into(),
        )?;
        let step = if index == 0 { run / element } else { 1 } + u64::from(axis.gap);
        let covered = u64::from(axis.end - axis.start) + 1 + u64::from(axis.gap);
        core.require(covered % step == 0, || {
            format!("`{name}[{index}]` of `DataCopy` does not end with a whole burst at `endIndex` {}", axis.end)
        })?;
        start = start.wrapping_add(unit.wrapping_mul(axis.start.into()));
        dims.push(Dim::new(covered / step, step.saturating_mul(unit)));
        unit = unit.saturating_mul(axis.length.into());
    }
    let bytes = dims.iter().fold(run, |bytes, dim| bytes.saturating_mul(dim.count));
    let capacity = core.chip.size_of(Space::Ub);
    core.require(bytes <= capacity, || format!("`{name}` of `DataCopy` selects {bytes} bytes, and UB has {capacity}"))?;
    let (bursts, rows) = (dims[0].count, bytes / run / dims[0].count);
    core.require(rows <= MOST_SLICE_ROWS, || {
        format!("`{name}` of `DataCopy` selects {rows} rows, and the device takes at most {MOST_SLICE_ROWS}")
    })?;
    if tensor.space == Space::Ub && bursts > 1 {
        core.require_multiple(API, &format!("{name}[0].stride"), axes[0].gap, (BLOCK_BYTES / element) as u32)?;
    }
    Ok((Region::nested(start, run, &dims), bursts))
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FractalsOut {
    pub dst: Tensor,
    pub src: Tensor,
    pub matrices: u16,
    pub rows: u16,
    pub columns: u16,
    /// In fractals of 16 x 16 elements.
    pub src_matrix_stride: u16,
    /// From one band of 16 columns to the next, in rows of a fractal.
    pub src_band_stride: u16,
    /// In elements.
    pub dst_row_stride: u16,
    pub dst_matrix_stride: u16,
}

/// The fractals are 16 elements wide whatever their type, as results of the cube are.
#[call(asctwin_copy_fractals_out, Store)]
pub fn copy_fractals_out(core: &mut Core, call: &FractalsOut) -> Step {
    const WIDTH: u16 = 16;
    let FractalsOut { dst, src, matrices, rows, .. } = call;
    if !concerns(core, dst, src) {
        return Ok(());
    }
    core.require_space(API, "src", src, &[Space::Ub])?;
    core.require_dtype(API, src.dtype, core.chip.arch.types.copy_nz_to_nd)?;
    core.require_range(API, "ndNum", *matrices, 0..=MOST_BLOCKS)?;
    core.require_range(API, "nValue", *rows, 1..=8192)?;
    core.require_range(API, "dValue", call.columns, 1..=8192)?;
    core.require_multiple(API, "dValue", call.columns, WIDTH.into())?;
    core.require_range(API, "srcNStride", call.src_band_stride, 0..=4096)?;
    core.require_range(API, "dstDStride", call.dst_row_stride, 1..=65535)?;
    match matrices {
        0 => return Ok(()),
        1 => {}
        _ => core.require_range(API, "srcNdMatrixStride", call.src_matrix_stride, 1..=512)?,
    }
    let element = u64::from(src.dtype.size());
    let (run, bands) = (u64::from(WIDTH) * element, call.columns / WIDTH);
    let from = [
        Dim::new(*rows, run),
        Dim::new(bands, u64::from(call.src_band_stride) * run),
        Dim::new(*matrices, u64::from(call.src_matrix_stride) * u64::from(WIDTH) * run),
    ];
    let to = [
        Dim::new(*rows, u64::from(call.dst_row_stride) * element),
        Dim::new(bands, run),
        Dim::new(*matrices, u64::from(call.dst_matrix_stride) * element),
    ];
    let operands = operands(core, (dst, dst.strided(run, &to)), (src, src.strided(run, &from)), 1);
    transfer(core, API, Pipe::Mte3, &operands);
    Ok(())
}

/// ND to NZ in UB. It is no instruction, but a padded copy for each band, and does less than the manual says.
pub(crate) fn copy_fractals_in(core: &mut Core, call: &NdToNz) -> Step {
    let NdToNz { dst, src, rows, columns, .. } = *call;
    let element = src.dtype.size();
    // Bands of float are as wide as the cube's results.
    let band_blocks = if src.dtype == DType::F32 { 2 } else { 1 };
    let band = band_blocks * BLOCK_BYTES as u32 / element;
    let (bands, row_blocks) = (u32::from(columns).div_ceil(band), u32::from(call.dst_row_stride));
    let is_short = rows <= 255;
    let may_spread = is_short && band_blocks == 2 && u32::from(columns) % band == 0 && row_blocks > band_blocks;
    let last_band = u64::from(bands - 1) * u64::from(call.dst_block_stride) * BLOCK_BYTES / u64::from(element);
    for (holds, needed) in [
        (call.matrices == 1, "an `ndNum` of 1"),
        (call.src_matrix_stride == 0 && call.dst_matrix_stride == 0, "matrix strides of 0"),
        (rows == 1 || row_blocks == band_blocks || may_spread, "a `dstNzNStride` of 1, or of 2 for float"),
        (is_short || call.src_row_stride == columns, "at most 255 rows, or a `srcDValue` that equals `dValue`"),
        (last_band <= u16::MAX.into(), "bands that start within 65535 elements"),
    ] {
        core.require(holds, || {
            format!("on the way to UB, `{API}` puts data where `Nd2NzParams` says only with {needed}")
        })?;
    }
    (0..bands).try_for_each(|index| {
        let row_bytes = band.min(u32::from(columns) - index * band) * element;
        let copy = PaddedCopy {
            api: ApiName::new(API),
            dst: dst.advanced(u64::from(index) * u64::from(call.dst_block_stride) * BLOCK_BYTES),
            src: src.advanced((index * band * element).into()),
            rows: rows.into(),
            row_bytes,
            src_gap: (u32::from(call.src_row_stride) * element).wrapping_sub(row_bytes),
            dst_gap: row_blocks.saturating_sub(row_bytes.div_ceil(BLOCK_BYTES as u32)),
            left: 0,
            right: 0,
            has_value: false,
            value: 0,
        };
        data_copy_pad(core, &copy)
    })
}
