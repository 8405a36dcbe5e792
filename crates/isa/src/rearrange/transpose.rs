//! `Transpose` and `TransDataTo5HD`.

use asctwin_arch::{BLOCK_BYTES, DType, Pipe, REPEAT_BYTES, Space, VectorRate};
use asctwin_machine::{ApiName, Core, Memory, Step, Tensor, TensorKind, call};
use asctwin_model::{Access, Author, Dim, Flow, Instruction, Link, MemoryView, Operand, Region, Span, Work};

use super::moves::{Move, MoveAxis, run_moves};
use super::moving;
use crate::operands::{check_apart, read_ahead, require_ub, staged};

const SIDE: u64 = 16;

/// A square of 16 x 16 elements, which may be turned in place.
#[call(asctwin_transpose_square, Vector)]
pub fn transpose_square(core: &mut Core, api: ApiName, dst: &Tensor, src: &Tensor) -> Step {
    let api = api.get();
    require_ub(core, api, &[("dst", dst), ("src", src)])?;
    core.require_dtype(api, src.dtype, core.chip.arch.types.transpose_square)?;
    core.require_same_width(api, dst, src)?;
    let operands = [dst.write("dst", dst.elements(SIDE * SIDE)), src.read("src", src.elements(SIDE * SIDE))];
    turn(core, api, &operands, [1, SIDE, SIDE], Work::Vector { repeats: 2, rate: VectorRate::Full });
    Ok(())
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ChannelTranspose {
    pub dst: Tensor,
    pub src: Tensor,
    pub work: Tensor,
    pub batches: u16,
    pub channels: u16,
    pub height: u16,
    pub width: u16,
    pub kind: ChannelOrder,
}

/// What a `TransposeType` asks of this call.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelOrder {
    Unchanged,
    Square,
    ToNhwc,
    ToNchw,
    /// A type of the high-level call.
    Other,
}

#[call(asctwin_transpose_channels, Vector)]
pub fn transpose_channels(core: &mut Core, call: &ChannelTranspose) -> Step {
    const API: &str = "Transpose";
    let ChannelTranspose { dst, src, work, .. } = call;
    match call.kind {
        ChannelOrder::Unchanged => return Ok(()),
        ChannelOrder::Square => {
            let (height, width) = (call.height, call.width);
            core.require((height, width) == (16, 16), || {
                format!("`hSize` and `wSize` of `{API}` are {height} and {width}; unless both are 16, the device does nothing")
            })?;
            return transpose_square(core, ApiName::new(API), dst, src);
        }
        kind => core.require(matches!(kind, ChannelOrder::ToNhwc | ChannelOrder::ToNchw), || {
            "`transposeType` of `Transpose` must be TRANSPOSE_ND2ND_B16, _NCHW2NHWC or _NHWC2NCHW".to_owned()
        })?,
    }
    let (channels_last, pixels) = (call.kind == ChannelOrder::ToNhwc, u64::from(call.height) * u64::from(call.width));
    require_ub(core, API, &[("dst", dst), ("src", src), ("sharedTmpBuffer", work)])?;
    core.require_dtype(API, src.dtype, core.chip.arch.types.transpose_blocks)?;
    core.require_same_width(API, dst, src)?;
    // On the way to NHWC the channels are the repeats of one instruction, which has 8 bits for them.
    core.require_range(API, "cSize", call.channels, 0..=if channels_last { 255 } else { 4095 })?;
    core.require_range(API, "hSize * wSize", pixels, 0..=4095)?;
    core.require_multiple(API, "hSize * wSize", pixels, BLOCK_BYTES as u32 / src.dtype.size())?;
    let (batches, channels) = (u64::from(call.batches), u64::from(call.channels));
    let count = batches * channels * pixels;
    if count == 0 {
        return Ok(());
    }
    let tile = if src.dtype.size() == 1 { 32 } else { SIDE } * BLOCK_BYTES;
    let tiles = if channels_last { channels + 2 } else { channels * 2 + 1 };
    let operands = [
        dst.write("dst", dst.elements(count)),
        src.read("src", src.elements(count)),
        work.spoiled("sharedTmpBuffer", Region::at(work.address, tiles * tile)),
    ];
    check_apart(core, API, &operands[0], &operands[1]);
    let shape = if channels_last { [batches, channels, pixels] } else { [batches, pixels, channels] };
    let repeats = src.dtype.bytes_of(count).div_ceil(REPEAT_BYTES);
    if channels == 1 {
        // It is one copy.
        turn(core, API, &operands[..2], shape, Work::Vector { repeats, rate: VectorRate::Full });
    } else {
        turn(core, API, &operands, shape, Work::VectorSequence { repeats, instructions: 3 });
        core.barrier(Pipe::V, Author::Library);
    }
    Ok(())
}

fn turn(core: &mut Core, api: &'static str, operands: &[Operand], [batches, rows, columns]: [u64; 3], work: Work) {
    let plane = rows * columns;
    let turn = Move::new([
        MoveAxis::new(batches, plane, plane),
        MoveAxis::new(columns, rows, 1u64),
        MoveAxis::new(rows, 1u64, columns),
    ]);
    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| visit(turn.link(operands));
    let instruction = Instruction { work, ..moving(api, operands, 0, VectorRate::Full).with_flow(Flow::Links(&links)) };
    let stages = (operands.len() > 2).then(|| staged(operands, &[1, 2]));
    core.issue_at_once(
        &Instruction { stages: stages.as_ref().map_or(&[], |stages| stages), ..instruction },
        |memory| {
            run_moves(memory, operands, std::slice::from_ref(&turn), |memory| {
                operands[2..].iter().for_each(|work| memory.spoil(work));
            });
        },
    );
}

/// The 16 blocks on one side of `TransDataTo5HD`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BlockList {
    /// The tensor that all of them lie in, or one that stands for the whole of UB.
    pub tensor: Tensor,
    /// The low 32 bits of each address.
    pub starts: [u32; 16],
    /// In blocks.
    pub repeat_stride: u16,
    /// For elements of 8 bits, which half of each block takes part.
    pub high_half: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct BlockTranspose {
    pub api: ApiName,
    pub dst: BlockList,
    pub src: BlockList,
    pub repeats: u8,
}

impl BlockList {
    /// The bytes of a block that take part.
    fn piece(&self) -> u64 {
        if self.tensor.dtype.size() == 1 { BLOCK_BYTES / 2 } else { BLOCK_BYTES }
    }

    /// A lone repeat starts one stride on.
    fn piece_starts(&self, repeat: u8, repeats: u8) -> [u64; 16] {
        let steps = if repeats == 1 { 1 } else { u64::from(repeat) };
        let half = if self.high_half { BLOCK_BYTES - self.piece() } else { 0 };
        self.starts.map(|start| u64::from(start) + steps * u64::from(self.repeat_stride) * BLOCK_BYTES + half)
    }

    fn operand(&self, name: &'static str, access: Access, repeats: u8) -> Operand {
        let starts = self.piece_starts(0, repeats);
        let along = Dim::new(repeats, u64::from(self.repeat_stride) * BLOCK_BYTES);
        let step = starts[1].wrapping_sub(starts[0]);
        let region = match starts[1] >= starts[0] && starts.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step)
        {
            true if step == self.piece() => Region::strided(starts[0], self.piece(), &[Dim::new(SIDE, step), along]),
            true => Region::strided(starts[0], self.piece(), &[along, Dim::new(SIDE, step)]),
            false => Region::listed((0..repeats).flat_map(|repeat| self.piece_starts(repeat, repeats)), self.piece()),
        };
        let misaligned = self.starts.iter().find(|&&start| u64::from(start) % BLOCK_BYTES != 0);
        Operand {
            address: (*misaligned.unwrap_or(&self.starts[0])).into(),
            ..self.tensor.operand(name, access, region)
        }
    }
}

/// The form whose two lists of addresses lie in UB.
#[call(asctwin_transpose_listed_blocks, Vector)]
pub fn transpose_listed_blocks(core: &mut Core, call: &BlockTranspose, dst_list: &Tensor, src_list: &Tensor) -> Step {
    require_ub(core, call.api.get(), &[("dst", dst_list), ("src", src_list)])?;
    let mut call = *call;
    for (side, list) in [(&mut call.dst, dst_list), (&mut call.src, src_list)] {
        for (start, address) in side.starts.iter_mut().zip(read_ahead(core, &list.elements(SIDE)).as_chunks().0) {
            *start = u64::from_le_bytes(*address) as u32;
        }
    }
    let lists = [dst_list.read("dst", dst_list.elements(SIDE)), src_list.read("src", src_list.elements(SIDE))];
    for (side, list) in [&call.dst, &call.src].into_iter().zip(&lists) {
        let is_wild =
            |&start: &u32| u64::from(start) % BLOCK_BYTES != 0 || u64::from(start) >= core.memory.size_of(Space::Ub);
        if side.starts.iter().any(is_wild) && core.are_offsets_undefined(call.api.get(), list) {
            return Err(asctwin_machine::Rejected);
        }
    }
    // The scalar unit packs each list into its own first block, from where the vector unit loads it.
    let packed = [("dst", dst_list), ("src", src_list)]
        .map(|(name, list)| list.spoiled(name, Region::at(list.address, BLOCK_BYTES)));
    let packing = [packed.clone(), lists].concat();
    core.issue(&Instruction::copy(call.api.get(), Pipe::S, &packing).with_flow(Flow::Mixed), Memory::spoil_operands);
    core.handoff(Pipe::S, Pipe::V);
    transpose_blocks_from(core, &call, &packed.map(|list| Operand { access: Access::Read, ..list }))
}

/// Each repeat reads 16 rows of one block, and lays their columns end to end over the 16 destinations.
#[call(asctwin_transpose_blocks, Vector)]
pub fn transpose_blocks(core: &mut Core, call: &BlockTranspose) -> Step {
    transpose_blocks_from(core, call, &[])
}

fn transpose_blocks_from(core: &mut Core, call: &BlockTranspose, lists: &[Operand]) -> Step {
    let (api, BlockTranspose { dst, src, repeats, .. }) = (call.api.get(), *call);
    if repeats == 0 {
        return Ok(());
    }
    require_ub(core, api, &[("dstList", &dst.tensor), ("srcList", &src.tensor)])?;
    core.require_dtype(api, src.tensor.dtype, core.chip.arch.types.transpose_blocks)?;
    let mut operands =
        vec![dst.operand("dstList", Access::Write, repeats), src.operand("srcList", Access::Read, repeats)];
    operands.extend_from_slice(lists);
    let (size, piece) = (u64::from(src.tensor.dtype.size()), src.piece());
    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        for repeat in 0..repeats {
            let (rows, results) = (src.piece_starts(repeat, repeats), dst.piece_starts(repeat, repeats));
            for (index, &result) in results.iter().enumerate() {
                // Where one block is named twice, the later result stands.
                if !results[index + 1..].contains(&result) {
                    let elements = (0..piece / size).map(|element| index as u64 * piece / size + element);
                    let from = Region::listed(elements.map(|at| rows[(at % SIDE) as usize] + at / SIDE * size), size);
                    visit(Link::copy((1, from), (0, Region::at(result, piece))));
                }
            }
        }
    };
    let instruction = moving(api, &operands, 2 * u64::from(repeats), VectorRate::Full).with_flow(Flow::Links(&links));
    core.issue(&instruction, move |memory, _| {
        let ub = memory.slice_mut(Space::Ub, Span::at(0, memory.size_of(Space::Ub)));
        let turn = match size {
            1 => turn_blocks::<1, 16>,
            2 => turn_blocks::<2, 32>,
            _ => turn_blocks::<4, 32>,
        };
        for repeat in 0..repeats {
            turn(ub, dst.piece_starts(repeat, repeats), src.piece_starts(repeat, repeats));
        }
    });
    Ok(())
}

fn turn_blocks<const SIZE: usize, const PIECE: usize>(ub: &mut [u8], results: [u64; 16], rows: [u64; 16]) {
    let mut turned = [[0; PIECE]; 16];
    let elements = turned.as_flattened_mut().as_chunks_mut::<SIZE>().0;
    for (row, start) in rows.into_iter().enumerate() {
        for (column, element) in ub[start as usize..][..PIECE].as_chunks::<SIZE>().0.iter().enumerate() {
            elements[column * 16 + row] = *element;
        }
    }
    for (start, piece) in results.into_iter().zip(&turned) {
        ub[start as usize..][..PIECE].copy_from_slice(piece);
    }
}

/// What stands for addresses that come with no tensor. Automatic synchronisation sees it unless it is `raw`.
#[call(asctwin_anywhere_in_ub, Any)]
pub fn anywhere_in_ub(dtype: DType, raw: bool) -> Tensor {
    Tensor { dtype, kind: if raw { TensorKind::Pointer } else { TensorKind::Global }, ..Tensor::INVALID }
}
