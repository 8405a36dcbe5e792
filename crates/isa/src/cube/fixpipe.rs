//! `Fixpipe`, and `DataCopy` from L0C: sums leave for global memory or L1, converted and laid out anew.

mod layout;

use asctwin_arch::{DType, Pipe, Space};
use asctwin_machine::{Core, Memory, Step, Tensor, TensorKind, call};
use asctwin_model::{Author, Cells, Flow, Instruction, Link, Math, MemoryView, Operand, Region, Span};
use asctwin_numeric::cube::{self, Conversion, Output};

use self::layout::{Layout, Strip};
use super::{FRACTAL_ROWS, SUM_ROW_BYTES, check_disjoint, set_quant_table, table_unit, unit_flag};
use crate::cube::CubeRegisters;
use crate::operands::require_some;

/// The chip's modes of `QuantMode_t`. Those that start with `Each` take a quantisation word for each column.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuantMode {
    None,
    F32ToF16,
    F32ToBf16,
    I32ToF16,
    EachI32ToF16,
    F32ToB8,
    EachF32ToB8,
    I32ToB8,
    EachI32ToB8,
    /// A mode of another chip.
    Other,
}

impl QuantMode {
    fn name(self) -> &'static str {
        const NAMES: &str = "NoQuant F322F16 F322BF16 DEQF16 VDEQF16 QF322B8_PRE VQF322B8_PRE REQ8 VREQ8";
        NAMES.split(' ').nth(self as usize).unwrap_or("a mode of another chip")
    }

    /// The modes that turn sums of one type into another.
    pub fn between(from: DType, to: DType) -> &'static [Self] {
        use DType::{Bf16, F16, F32, I8, I32, U8};
        match (from, to) {
            (F32, F32) | (I32, I32) => &[Self::None],
            (F32, F16) => &[Self::F32ToF16],
            (F32, Bf16) => &[Self::F32ToBf16],
            (I32, F16) => &[Self::I32ToF16, Self::EachI32ToF16],
            (F32, I8 | U8) => &[Self::F32ToB8, Self::EachF32ToB8],
            (I32, I8 | U8) => &[Self::I32ToB8, Self::EachI32ToB8],
            _ => &[],
        }
    }

    fn takes_scalar(self) -> bool {
        matches!(self, Self::I32ToF16 | Self::F32ToB8 | Self::I32ToB8)
    }

    pub fn takes_table(self) -> bool {
        matches!(self, Self::EachI32ToF16 | Self::EachF32ToB8 | Self::EachI32ToB8)
    }
}

/// Several matrices on the way from NZ to ND.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FixpipeBatch {
    pub matrices: u16,
    /// In fractals of 1024 bytes.
    pub src_stride: u16,
    /// In elements.
    pub dst_stride: u16,
}

impl FixpipeBatch {
    pub const ONE: Self = Self { matrices: 1, src_stride: 0, dst_stride: 0 };
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Fixpipe {
    pub dst: Tensor,
    pub src: Tensor,
    pub n: u16,
    pub m: u16,
    /// Rows from one column of fractals to the next.
    pub src_stride: u16,
    /// ND: elements from row to row. NZ: blocks of 32 bytes from one column of fractals to the next.
    pub dst_stride: u32,
    pub quant: QuantMode,
    pub relu: bool,
    pub unit_flag: u8,
    pub to_nd: bool,
    pub channel_split: bool,
}

/// `Fixpipe` as a kernel calls it: with the library's barrier, and with the words passing through the Fixpipe buffer.
#[call(asctwin_fixpipe, Cube)]
pub fn fixpipe_call(core: &mut Core, args: &Fixpipe, batch: FixpipeBatch, scalar: u64, table: Option<&Tensor>) -> Step {
    core.require(table.is_none() || args.quant.takes_table(), || {
        format!(
            "`Fixpipe` with a `cbufWorkspace` moves nothing unless `quantPre` is a vector mode; it is {}",
            args.quant.name()
        )
    })?;
    if table.is_some() {
        let bytes = (u64::from(args.n) * 8).next_multiple_of(table_unit(Space::Fb));
        // More words than fit go through half of the buffer at a time.
        let room = core.memory.size_of(Space::Fb);
        let buffer = core.pointer(0, Space::Fb, DType::U64);
        let operands = [buffer.spoiled("quantPre", Region::at(0, if bytes > room { room / 2 } else { bytes }))];
        let instruction = Instruction::copy("Fixpipe", Pipe::Fix, &operands).with_flow(Flow::Mixed);
        core.barrier(Pipe::Fix, Author::Library);
        core.issue(&instruction, Memory::spoil_operands);
        set_quant_table(core, Some(&buffer), false);
    } else if args.dst.space == Space::Gm {
        core.barrier(Pipe::Fix, Author::Library);
    }
    fixpipe(core, args, batch, scalar, table)
}

/// `Fixpipe` sets the registers that it needs. `table` holds a quantisation word for each column, in L1.
pub fn fixpipe(core: &mut Core, args: &Fixpipe, batch: FixpipeBatch, scalar: u64, table: Option<&Tensor>) -> Step {
    const API: &str = "Fixpipe";
    if args.to_nd && args.dst.space == Space::Gm {
        core.part::<CubeRegisters>().batch = Some(batch);
    }
    if args.quant.takes_scalar() {
        core.part::<CubeRegisters>().quant_scalar = Some(scalar);
    }
    match table {
        Some(table) if args.quant.takes_table() => {
            core.require_space(API, "cbufWorkspace", table, &[Space::L1])?;
            move_out(core, API, args, Some(("cbufWorkspace", *table)))
        }
        _ => move_out(core, API, args, None),
    }
}

/// `DataCopy` finds its settings in the registers.
#[call(asctwin_fixpipe_copy, Cube)]
pub fn copy_from_l0c(core: &mut Core, args: &Fixpipe) -> Step {
    move_out(core, "DataCopy", args, None)
}

fn move_out(core: &mut Core, api: &'static str, args: &Fixpipe, table: Option<(&'static str, Tensor)>) -> Step {
    let Fixpipe { dst, src, quant, .. } = *args;
    let conversion = check_types(core, api, args)?;
    let unit_flag = unit_flag(core, api, args.unit_flag)?;
    let Some(layout) = Layout::checked(core, api, args)? else { return Ok(()) };
    let scalar = if quant.takes_scalar() { Some(scalar_word(core, api, quant)?) } else { None };
    let (table_name, table) = match table {
        None if quant.takes_table() => ("quantPre", configured_table(core, api, quant)?),
        table => table.unwrap_or(("", Tensor::INVALID)),
    };
    let operands = [
        core.store_operand("dst", &dst, layout.written()).aligned_to(if layout.is_nd() { 1 } else { 32 }),
        src.read("src", layout.read()),
        table.read(table_name, Region::at(table.address, u64::from(args.n) * 8)),
    ];
    let operands = &operands[..if quant.takes_table() { 3 } else { 2 }];
    core.use_atomic_mode(api, &operands[0], dst.dtype);
    check_disjoint(core, api, &operands[0].region, layout.stride_help());

    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        layout.for_each_strip(|strip| {
            let bits = u64::from(dst.dtype.bits());
            visit(Link::new(Cells::new(1, layout.sums_of(strip), 32), Cells::new(0, layout.rows_of(strip), bits)));
            if quant.takes_table() {
                let words = Cells::new(2, Region::at(table.address + strip.column * 8, strip.width * 8), 64);
                visit(Link::new(words, Cells::new(0, layout.columns_of(strip), bits * u64::from(args.m))));
            }
        });
    };
    let math = if args.relu || quant.takes_scalar() || quant.takes_table() { Math::Opaque } else { Math::Move };
    let instruction =
        Instruction { flow: Flow::Links(&links), math, unit_flag, ..Instruction::copy(api, Pipe::Fix, operands) };
    core.issue(&instruction, move |memory, operands| execute(memory, operands, &layout, conversion, scalar));
    if dst.space == Space::L1
        && let Some(fractals) = layout.fractals()
    {
        core.part::<CubeRegisters>().matrices.note(&dst, fractals);
    }
    Ok(())
}

fn execute(memory: &mut Memory, operands: &[Operand], layout: &Layout, conversion: Conversion, scalar: Option<u64>) {
    let (mut staged, mut converted) = (memory.borrow_buffer(), memory.borrow_buffer());
    staged.resize(operands[0].region.bytes() as usize, 0);
    let table = operands.get(2).map(|table| memory.slice(table.space, table.region.bounds()).as_chunks().0);
    layout.for_each_strip(|strip: Strip| {
        let first_column = (strip.column - strip.column % FRACTAL_ROWS) as usize;
        let word = |table: &[[u8; 8]], i| table.get(first_column + i).map_or(0, |&word| u64::from_le_bytes(word));
        let words = table.map(|table| std::array::from_fn(|i| word(table, i))).or(scalar.map(|word| [word; 16]));
        converted.clear();
        let sums = memory.slice(Space::L0C, Span::at(strip.fractals, layout.rows * SUM_ROW_BYTES));
        cube::convert_rows(conversion, sums, words, &mut converted);
        layout.stage(strip, &converted, &mut staged);
    });
    memory.store(&operands[0], &staged);
    memory.return_buffer(converted);
    memory.return_buffer(staged);
}

fn check_types(core: &mut Core, api: &str, args: &Fixpipe) -> Step<Conversion> {
    let (from, to) = (args.src.dtype, args.dst.dtype);
    core.require_space(api, "src", &args.src, &[Space::L0C])?;
    core.require_space(api, "dst", &args.dst, &[Space::Gm, Space::L1])?;
    let modes = QuantMode::between(from, to);
    core.require(!modes.is_empty(), || format!("`{api}` cannot turn {from} in L0C into {to}"))?;
    core.require(modes.contains(&args.quant), || {
        let names: Vec<_> = modes.iter().map(|mode| mode.name()).collect();
        format!("`quantPre` of `{api}` is {}, but {from} to {to} needs {}", args.quant.name(), names.join(" or "))
    })?;
    core.require(args.dst.space != Space::L1 || from != to, || {
        format!("`{api}` cannot write {to} to L1, only narrower types")
    })?;
    let output = match to {
        DType::F16 => Output::F16,
        DType::Bf16 => Output::Bf16,
        DType::I8 | DType::U8 => Output::B8,
        _ => Output::Same,
    };
    Ok(Conversion {
        from_integers: from == DType::I32,
        output,
        relu: args.relu,
        saturate: core.registers.overflow.saturate,
    })
}

fn scalar_word(core: &mut Core, api: &str, quant: QuantMode) -> Step<u64> {
    let word = core.part::<CubeRegisters>().quant_scalar;
    let word =
        require_some(core, word, || format!("`{api}` with {} needs `SetFixpipePreQuantFlag` first", quant.name()))?;
    core.require(cube::is_valid_scale(word), || {
        format!("the scale of `{api}` is {:e}, but must not be inf, NaN or subnormal", f32::from_bits(word as u32))
    })?;
    Ok(word)
}

fn configured_table(core: &mut Core, api: &str, quant: QuantMode) -> Step<Tensor> {
    let table = core
        .part::<CubeRegisters>()
        .quant_table
        .filter(|table| table.space == Space::Fb && table.kind != TensorKind::Invalid);
    let table = require_some(core, table, || {
        format!("`{api}` with {} needs `SetFixPipeConfig` with a tensor in C2PIPE2GM first", quant.name())
    })?;
    // The register holds only an address: the tensor may have gone back to its queue.
    Ok(Tensor { kind: TensorKind::Pointer, extent: 0, ..table })
}
