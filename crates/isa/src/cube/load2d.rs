//! Loads of whole fractals: `LoadData` in two dimensions, `LoadDataWithTranspose` and `LoadDataWithSparse`.

use asctwin_arch::{DType, Mover, Pipe, Space};
use asctwin_machine::{Core, Memory, Step, Tensor, call};
use asctwin_model::{Cells, Dim, Flow, Instruction, Link, MemoryView, Region, Span};
use asctwin_numeric::cube::{fractals_per_square, transpose_square};

use super::registers::sparse_index;
use super::{FRACTAL_BYTES, FRACTAL_ROWS, ROW_BYTES, check_disjoint};
use crate::routes::pipe_between;

/// The source is counted in fractals, or by `LoadDataWithTranspose` in squares. Gaps are in fractals.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Load2d {
    pub dst: Tensor,
    pub src: Tensor,
    pub start_index: u16,
    pub repeats: u8,
    pub src_stride: u16,
    pub dst_gap: u16,
    /// Between the fractals of one square.
    pub dst_fractal_gap: u16,
    pub transpose: bool,
    /// The source index counts down.
    pub descending: bool,
}

impl Load2d {
    fn source_of(&self, repeat: u64, unit: u64) -> u64 {
        let (start, step) = (u64::from(self.start_index), repeat * u64::from(self.src_stride));
        self.src.address.wrapping_add(if self.descending { start - step } else { start + step } * unit)
    }

    fn source(&self, core: &mut Core, api: &str, unit: u64) -> Step<Region> {
        let repeats = u64::from(self.repeats);
        if !self.descending {
            let stride = u64::from(self.src_stride) * unit;
            return Ok(Region::strided(self.source_of(0, unit), unit, &[Dim::new(repeats, stride)]));
        }
        let fall = (repeats - 1) * u64::from(self.src_stride);
        core.require(fall <= u64::from(self.start_index), || {
            format!("with `addrMode`, `{api}` counts down by {fall} from a `startIndex` of {}", self.start_index)
        })?;
        Ok(Region::List((0..repeats).map(|repeat| Span::at(self.source_of(repeat, unit), unit)).collect()))
    }

    fn dst_repeats(&self) -> Dim {
        Dim::new(self.repeats, (u64::from(self.dst_gap) + 1) * FRACTAL_BYTES)
    }
}

#[call(asctwin_load_data_2d, Cube)]
pub fn load_2d(core: &mut Core, args: &Load2d) -> Step {
    const API: &str = "LoadData";
    let Load2d { dst, src, .. } = args;
    let from_global = src.space == Space::Gm;
    let destinations = &[Space::L0A, Space::L0B, Space::L1][..if from_global { 3 } else { 2 }];
    core.require_space(API, "src", src, &[Space::L1, Space::Gm])?;
    core.require_space(API, "dst", dst, destinations)?;
    core.require(src.dtype.size() <= 4, || format!("`{API}` does not take {}", src.dtype))?;
    if args.repeats == 0 {
        return Ok(());
    }
    // On the way to L1 the flag means nothing.
    if args.transpose && dst.space != Space::L1 {
        core.require(!from_global, || format!("`{API}` can transpose only on the way from L1, not from GM"))?;
        core.require(src.dtype.bits() == 16, || {
            format!("`ifTranspose` of `{API}` takes 16-bit types only; {} needs `LoadDataWithTranspose`", src.dtype)
        })?;
        return load_squares(core, API, args);
    }
    let from = args.source(core, API, FRACTAL_BYTES)?;
    let operands = [dst.write("dst", dst.strided(FRACTAL_BYTES, &[args.dst_repeats()])), src.read("src", from)];
    let pipe = pipe_between(core, API, dst, src, &[Mover::Fractals, Mover::Blocks])?;
    core.issue(&Instruction::copy(API, pipe, &operands), Memory::copy_operand);
    Ok(())
}

#[call(asctwin_load_data_of_another_chip, Cube)]
pub fn load_2d_v2(core: &mut Core) -> Step {
    let chip = core.chip.name;
    core.require(false, || format!("`LoadData` does not take `LoadData2DParamsV2` on {chip}"))
}

#[call(asctwin_load_data_with_transpose, Cube)]
pub fn load_with_transpose(core: &mut Core, args: &Load2d) -> Step {
    use DType::I4;
    const API: &str = "LoadDataWithTranspose";
    core.require_space(API, "src", &args.src, &[Space::L1])?;
    core.require_dtype(API, args.src.dtype, core.chip.arch.types.load_transposed)?;
    core.require_space(API, "dst", &args.dst, &[Space::L0B, Space::L0A][..if args.src.dtype == I4 { 1 } else { 2 }])?;
    if args.repeats == 0 { Ok(()) } else { load_squares(core, API, args) }
}

fn load_squares(core: &mut Core, api: &'static str, args: &Load2d) -> Step {
    let Load2d { dst, src, .. } = args;
    let bits = src.dtype.bits();
    let parts = Dim::new(fractals_per_square(bits) as u64, (u64::from(args.dst_fractal_gap) + 1) * FRACTAL_BYTES);
    let (unit, repeats) = (parts.count * FRACTAL_BYTES, args.dst_repeats());
    let from = args.source(core, api, unit)?;
    let operands = [dst.write("dst", dst.strided(FRACTAL_BYTES, &[parts, repeats])), src.read("src", from)];
    let help =
        format!("a square of {} is {} fractals: leave room with `dstGap` or `dstFracGap`", src.dtype, parts.count);
    check_disjoint(core, api, &operands[0].region, &help);

    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        for repeat in 0..repeats.count {
            let (from, to) = (args.source_of(repeat, unit), dst.address + repeat * repeats.stride);
            for part in 0..parts.count {
                link_square_part(src.dtype, from, part, to + part * parts.stride, visit);
            }
        }
    };
    let args = *args;
    core.issue(
        &Instruction::copy(api, Pipe::Mte1, &operands).with_flow(Flow::Links(&links)),
        move |memory, operands| {
            let [to_span, from_span] = [0, 1].map(|index| (operands[index].space, operands[index].region.bounds()));
            let Some((l0, [l1])) = memory.split(to_span, [from_span]) else { return };
            for repeat in 0..repeats.count {
                let square = &l1[(args.source_of(repeat, unit) - from_span.1.start) as usize..];
                transpose_square(bits, square, &mut l0[(repeat * repeats.stride) as usize..], parts.stride as usize);
            }
        },
    );
    Ok(())
}

/// Links the square at `from` to fractal `part` of its transpose, which is at `to`.
fn link_square_part(dtype: DType, from: u64, part: u64, to: u64, visit: &mut dyn FnMut(Link)) {
    match dtype.bits() {
        // Regions hold whole bytes, so two rows by two columns move as one cell.
        4 => {
            let from = Region::strided(from + part * 8, 1, &[Dim::new(64u64, ROW_BYTES), Dim::new(8u64, 1u64)]);
            let dims = [Dim::new(2u64, ROW_BYTES), Dim::new(ROW_BYTES, 1u64), Dim::new(8u64, 2 * ROW_BYTES)];
            visit(Link::new(Cells::new(1, from, 16), Cells::new(0, Region::strided(to, 1, &dims), 16)));
        }
        32 => {
            for side in 0..2 {
                let quarter = from + side * FRACTAL_BYTES + part * FRACTAL_BYTES / 2;
                visit(transposing_link(4, quarter, (8, 8), to + side * FRACTAL_BYTES / 2));
            }
        }
        _ => {
            let size = u64::from(dtype.size());
            visit(transposing_link(size, from + part * FRACTAL_ROWS, (ROW_BYTES / size, FRACTAL_ROWS), to));
        }
    }
}

/// Links a block of operand 1 to its transpose in operand 0. The rows of both are 32 bytes apart.
pub(super) fn transposing_link(size: u64, from: u64, (rows, columns): (u64, u64), to: u64) -> Link {
    let from = Region::strided(from, size, &[Dim::new(rows, ROW_BYTES), Dim::new(columns, size)]);
    Link::copy((1, from), (0, Region::strided(to, rows * size, &[Dim::new(columns, ROW_BYTES)])))
}

/// Loads adjacent fractals of a 4:2 sparse B, and their indices for `MmadWithSparse`.
#[call(asctwin_load_data_sparse, Cube)]
pub fn load_sparse(core: &mut Core, args: &Load2d, index: &Tensor) -> Step {
    const API: &str = "LoadDataWithSparse";
    let Load2d { dst, src, .. } = args;
    core.require_space(API, "dst", dst, &[Space::L0B])?;
    core.require_space(API, "src", src, &[Space::L1])?;
    core.require_space(API, "idx", index, &[Space::L1])?;
    if args.repeats == 0 {
        return Ok(());
    }
    let (skipped, bytes) = (u64::from(args.start_index) * FRACTAL_BYTES, u64::from(args.repeats) * FRACTAL_BYTES);
    let operands = [
        dst.write("dst", Region::at(dst.address, bytes)),
        src.read("src", Region::at(src.address.wrapping_add(skipped), bytes)),
        index.read("idx", Region::at(index.address.wrapping_add(skipped / 4), bytes / 4)),
    ];
    // No observer sees the index buffer, so an undefined index spoils the element that it belongs to.
    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        let cells = |operand: usize, bits| Cells::new(operand, operands[operand].region.clone(), bits);
        visit(Link::new(cells(1, 1), cells(0, 1)));
        visit(Link::new(cells(2, 2), cells(0, 8)));
    };
    let indices =
        core.issue_at_once(&Instruction::copy(API, Pipe::Mte1, &operands).with_flow(Flow::Links(&links)), |memory| {
            memory.copy(&operands[0], &operands[1]);
            memory.load(&operands[2])
        });
    if let Some(indices) = indices {
        sparse_index(core)[dst.address as usize / 4..][..indices.len()].copy_from_slice(&indices);
        core.memory.return_buffer(indices);
    }
    Ok(())
}
