//! `DataCopy` from rows in global memory to fractals in L1 or UB.

use asctwin_arch::{Pipe, Space};
use asctwin_machine::{Core, Step, Tensor, call};
use asctwin_model::{Dim, Flow, Instruction, Link, MemoryView, Region};

use super::matrices::Fractals;
use super::{FRACTAL_ROWS, ROW_BYTES, check_disjoint};
use crate::copy::layouts::copy_fractals_in;
use crate::copy::to_l1::{self, L1Copy};
use crate::cube::CubeRegisters;

/// The fields are those of `Nd2NzParams`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct NdToNz {
    pub dst: Tensor,
    pub src: Tensor,
    pub matrices: u16,
    pub rows: u16,
    pub columns: u16,
    /// In elements.
    pub src_matrix_stride: u16,
    pub src_row_stride: u16,
    /// In blocks of 32 bytes: between the blocks of one row, and between rows.
    pub dst_block_stride: u16,
    pub dst_row_stride: u16,
    /// In elements.
    pub dst_matrix_stride: u16,
}

#[call(asctwin_copy_nd_to_nz, Store)]
pub fn nd_to_nz(core: &mut Core, args: &NdToNz) -> Step {
    const API: &str = "DataCopy";
    let NdToNz { dst, src, matrices, rows, .. } = *args;
    if dst.space == Space::L1 && !core.has_memory(Space::L1) && core.has_memory(src.space) {
        return to_l1::send(core, L1Copy::NdToNz(*args));
    }
    if !core.has_memory(dst.space) || !core.has_memory(src.space) {
        return Ok(());
    }
    core.require_space(API, "dst", &dst, &[Space::L1, Space::Ub])?;
    core.require_space(API, "src", &src, &[Space::Gm])?;
    core.require(src.dtype.size() <= 4, || format!("`{API}` with `Nd2NzParams` does not take {}", src.dtype))?;
    core.require_range(API, "ndNum", matrices, 0..=4095)?;
    core.require_range(API, "nValue", rows, 0..=16384)?;
    if matrices == 0 || rows == 0 || args.columns == 0 {
        return Ok(());
    }
    // The parameters of int4b_t count bytes.
    let bytes = |elements: u16| u64::from(elements) * u64::from(src.dtype.size());
    let row_bytes = bytes(args.columns);
    let blocks = row_bytes.div_ceil(ROW_BYTES);
    // A stride that is never taken is often left at 0.
    core.require_range(API, "srcDValue", args.src_row_stride, i128::from(rows > 1)..=65535)?;
    core.require_range(API, "dstNzC0Stride", args.dst_block_stride, i128::from(blocks > 1)..=16384)?;
    core.require_range(API, "dstNzNStride", args.dst_row_stride, i128::from(rows > 1)..=16384)?;
    if dst.space == Space::Ub {
        return copy_fractals_in(core, args);
    }

    let from = [Dim::new(rows, bytes(args.src_row_stride)), Dim::new(matrices, bytes(args.src_matrix_stride))];
    let to_row = Dim::new(rows, u64::from(args.dst_row_stride) * ROW_BYTES);
    let to_block = Dim::new(blocks, u64::from(args.dst_block_stride) * ROW_BYTES);
    let to_matrix = Dim::new(matrices, bytes(args.dst_matrix_stride));
    let operands = [
        dst.write("dst", dst.strided(ROW_BYTES, &[to_row, to_block, to_matrix])),
        src.read("src", src.strided(row_bytes, &from)),
    ];
    let help = "`dstNzC0Stride` is usually the rows rounded up to 16, and `dstNzMatrixStride` a matrix's elements";
    check_disjoint(core, API, &operands[0].region, help);

    // The zeros that fill up the last block of a row have no link, and so are defined.
    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        for block in 0..blocks {
            let run = ROW_BYTES.min(row_bytes - block * ROW_BYTES);
            let from = Region::strided(src.address + block * ROW_BYTES, run, &from);
            let to = Region::strided(dst.address + block * to_block.stride, run, &[to_row, to_matrix]);
            visit(Link::copy((1, from), (0, to)));
        }
    };
    core.issue(
        &Instruction::copy(API, Pipe::Mte2, &operands).with_flow(Flow::Links(&links)),
        move |memory, operands| {
            let [to_span, from_span] = [0, 1].map(|index| (operands[index].space, operands[index].region.bounds()));
            let Some((local, [global])) = memory.split(to_span, [from_span]) else { return };
            for matrix in 0..to_matrix.count {
                let source = |row: u64| {
                    &global[(matrix * from[1].stride + row * from[0].stride) as usize..][..row_bytes as usize]
                };
                for row in 0..to_row.count {
                    if row.is_multiple_of(FRACTAL_ROWS) {
                        warm((row..to_row.count.min(row + FRACTAL_ROWS)).map(source));
                    }
                    let first = (matrix * to_matrix.stride + row * to_row.stride) as usize;
                    spread_row(source(row), &mut local[first..], to_block.stride as usize);
                }
            }
        },
    );
    let layout = Fractals {
        lines: to_row.count,
        line_bits: row_bytes * 8,
        line_stride: to_row.stride,
        group_stride: FRACTAL_ROWS * to_row.stride,
        piece_bytes: ROW_BYTES,
        piece_stride: to_block.stride,
    };
    core.part::<CubeRegisters>().matrices.note(&dst, layout);
    Ok(())
}

/// Rows lie too far apart for the host to fetch ahead. Loads with no store between them at least miss its cache together.
#[inline]
fn warm<'a>(rows: impl Iterator<Item = &'a [u8]>) {
    std::hint::black_box(rows.flat_map(|row| row.iter().step_by(64)).fold(0, |all, byte| all ^ byte));
}

#[inline]
fn spread_row(row: &[u8], to: &mut [u8], stride: usize) {
    const BLOCK: usize = ROW_BYTES as usize;
    let (blocks, rest) = row.as_chunks::<BLOCK>();
    let mut at = 0;
    for block in blocks {
        to[at..at + BLOCK].copy_from_slice(block);
        at += stride;
    }
    if !rest.is_empty() {
        to[at..at + BLOCK].fill(0);
        to[at..at + rest.len()].copy_from_slice(rest);
    }
}
