//! `DataCopyPad`: rows of any length in global memory, each on blocks of its own in UB.

use asctwin_arch::{BLOCK_BYTES, Pipe, Space};
use asctwin_machine::{ApiName, Core, Memory, POISON, Step, Tensor, call};
use asctwin_model::{Access, Dim, Instruction, Operand, Region, Span};

use super::{MOST_BLOCKS, concerns, operands, skip_empty, transfer};

const LONGEST_ROW: i128 = (1 << 21) - 1;

/// A gap is in bytes in global memory, and in blocks of 32 bytes in UB. Paddings are in elements.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct PaddedCopy {
    pub api: ApiName,
    pub dst: Tensor,
    pub src: Tensor,
    pub rows: u32,
    pub row_bytes: u32,
    pub src_gap: u32,
    pub dst_gap: u32,
    pub left: u8,
    pub right: u8,
    pub has_value: bool,
    /// The bits of one element.
    pub value: u64,
}

/// What goes around the data of a row.
#[derive(Clone, Copy)]
enum Filler {
    Value(u64),
    /// When no padding was asked for, whatever the value.
    FirstElement,
    Arbitrary,
}

#[call(asctwin_set_pad_value, Any, no_site)]
pub fn set_pad_value(core: &mut Core, bits: u64) {
    core.set_pad_value(bits);
}

#[call(asctwin_copy_padded, Store)]
#[inline]
pub fn data_copy_pad(core: &mut Core, call: &PaddedCopy) -> Step {
    let (api, PaddedCopy { dst, src, .. }) = (call.api.get(), call);
    if !concerns(core, dst, src) {
        return Ok(());
    }
    let (name, local) = if dst.space == Space::Gm { ("src", src) } else { ("dst", dst) };
    core.require_space(api, name, local, &[Space::Ub])?;
    core.require_range(api, "blockCount", call.rows, 0..=MOST_BLOCKS)?;
    core.require_range(api, "blockLen", call.row_bytes, 0..=LONGEST_ROW)?;
    core.require_multiple(api, "blockLen", call.row_bytes, local.dtype.size())?;
    if call.has_value {
        core.require(dst.dtype.size() < 8 || call.value == 0, || {
            format!("`paddingValue` of `{api}` must be 0 for {}", dst.dtype)
        })?;
        set_pad_value(core, call.value);
    }
    if call.rows == 0 || call.row_bytes == 0 {
        skip_empty(core, api, call.rows);
        return Ok(());
    }
    if dst.space == Space::Gm {
        if call.left != 0 || call.right != 0 {
            return Err(core.unsupported(|| format!("padding in `{api}`, on the way out of UB")));
        }
        copy_out(core, call);
        return Ok(());
    }
    copy_in(core, call)
}

fn copy_out(core: &mut Core, call: &PaddedCopy) {
    let PaddedCopy { dst, src, rows, .. } = call;
    let run = u64::from(call.row_bytes);
    let pitch = run.next_multiple_of(BLOCK_BYTES) + u64::from(call.src_gap) * BLOCK_BYTES;
    let to = dst.strided(run, &[Dim::new(*rows, run + u64::from(call.dst_gap))]);
    let operands = operands(core, (dst, to), (src, src.strided(run, &[Dim::new(*rows, pitch)])), 1);
    transfer(core, call.api.get(), Pipe::Mte3, &operands);
}

fn copy_in(core: &mut Core, call: &PaddedCopy) -> Step {
    let (api, PaddedCopy { dst, src, rows, .. }) = (call.api.get(), call);
    let element = u64::from(dst.dtype.size());
    let most_padding = i128::from(BLOCK_BYTES / element);
    core.require_range(api, "leftPadding", call.left, 0..=most_padding)?;
    core.require_range(api, "rightPadding", call.right, 0..=most_padding)?;
    let (run, left) = (u64::from(call.row_bytes), u64::from(call.left) * element);
    let padded = (left + run + u64::from(call.right) * element).next_multiple_of(BLOCK_BYTES);
    let local_rows = [Dim::new(*rows, padded + u64::from(call.dst_gap) * BLOCK_BYTES)];
    let part = |offset: u64, len: u64| Region::strided(dst.address.wrapping_add(offset), len, &local_rows);
    let from = src.strided(run, &[Dim::new(*rows, run + u64::from(call.src_gap))]);
    let data = operands(core, (dst, part(left, run)), (src, from), 1);
    if padded == run {
        transfer(core, api, Pipe::Mte2, &data);
        return Ok(());
    }
    let filler = match core.registers.pad_value() {
        _ if call.left == 0 && call.right == 0 => Filler::FirstElement,
        Some(value) => Filler::Value(value),
        None => Filler::Arbitrary,
    };
    let access = if matches!(filler, Filler::Arbitrary) { Access::Spoil } else { Access::Write };
    let [to, from] = data;
    let after = dst.operand("dst", access, part(left + run, padded - left - run));
    let operands = [to, from, after, dst.operand("dst", access, part(0, left))];
    let operands = if left == 0 { &operands[..3] } else { &operands };
    core.issue(&Instruction::copy(api, Pipe::Mte2, operands), move |memory, operands| {
        memory.copy(&operands[0], &operands[1]);
        for padding in &operands[2..] {
            fill(memory, padding, filler, run);
        }
    });
    Ok(())
}

fn fill(memory: &mut Memory, padding: &Operand, filler: Filler, row_bytes: u64) {
    // Elements of 64 bits move as pairs of 32.
    let element = padding.dtype.size().min(4) as usize;
    padding.region.for_each_run(|run| {
        let mut pattern = [POISON; 8];
        match filler {
            Filler::Value(value) => pattern = value.to_le_bytes(),
            Filler::FirstElement => {
                let first = Span::at(run.start - row_bytes, element as u64);
                pattern[..element].copy_from_slice(memory.slice(Space::Ub, first));
            }
            Filler::Arbitrary => {}
        }
        let bytes = memory.slice_mut(Space::Ub, run);
        bytes.iter_mut().zip(pattern[..element].iter().cycle()).for_each(|(byte, &value)| *byte = value);
    });
}
