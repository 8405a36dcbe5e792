//! `DataCopy` from L1 to the bias table and to the Fixpipe buffer.

use asctwin_arch::{DType, Mover, Pipe, Space};
use asctwin_machine::{Core, Step};
use asctwin_model::{Dim, Flow, Instruction};
use half::f16;

use super::ROW_BYTES;
use crate::copy::blocks::BlockCopy;
use crate::routes::pipe_between;

/// The unit of `burst_len` and `dst_gap`. The length is that of the source, and `src_gap` is in 32 bytes.
pub fn table_unit(table: Space) -> u64 {
    if table == Space::Bt { 64 } else { 128 }
}

pub fn copy_to_table(core: &mut Core, args: &BlockCopy) -> Step {
    let (api, BlockCopy { dst, src, bursts: blocks, .. }) = (args.api.get(), *args);
    if !core.has_pipe(Pipe::M) {
        return Ok(());
    }
    core.require_space(api, "dst", &dst, &[Space::Bt, Space::Fb])?;
    core.require_space(api, "src", &src, &[Space::L1])?;
    core.require_range(api, "blockCount", blocks, 0..=4095)?;
    let is_bias = dst.space == Space::Bt;
    let widens = is_bias && (src.dtype, dst.dtype) == (DType::F16, DType::F32);
    let is_copy = src.dtype == dst.dtype && (!is_bias || matches!(dst.dtype, DType::F32 | DType::I32));
    core.require(widens || is_copy, || {
        let takes = if is_bias { "float or int32_t unchanged, or half as float" } else { "data unchanged" };
        format!("`{api}` cannot move {} to {} in {}, which takes {takes}", src.dtype, dst.dtype, dst.space)
    })?;
    if blocks == 0 || args.burst_len == 0 {
        return Ok(());
    }

    let unit = table_unit(dst.space);
    let read = u64::from(args.burst_len) * unit;
    let written = if widens { 2 * read } else { read };
    let to = dst.strided(written, &[Dim::new(blocks, written + u64::from(args.dst_gap) * unit)]);
    let from = src.strided(read, &[Dim::new(blocks, read + u64::from(args.src_gap) * ROW_BYTES)]);
    let operands = [dst.write("dst", to).aligned_to(unit as u32), src.read("src", from)];
    let instruction = Instruction::copy(api, pipe_between(core, api, &dst, &src, &[Mover::Table])?, &operands);
    core.issue(&instruction.with_flow(if widens { Flow::Lanewise } else { Flow::Bitwise }), move |memory, operands| {
        if !widens {
            return memory.copy(&operands[0], &operands[1]);
        }
        let halves = memory.load(&operands[1]);
        let floats: Vec<f32> = halves.as_chunks().0.iter().map(|&half| f16::from_le_bytes(half).to_f32()).collect();
        memory.store(&operands[0], bytemuck::cast_slice(&floats));
        memory.return_buffer(halves);
    });
    Ok(())
}
