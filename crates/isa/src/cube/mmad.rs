//! `Mmad` and `MmadWithSparse`.

use asctwin_arch::{DType, Pipe, Space};
use asctwin_machine::{Core, Register, Step, Tensor, TensorKind, call};
use asctwin_model::{
    Access, Author, Cells, Dim, Flow, Instruction, Link, Math, MemoryView, Operand, Region, Span, Work,
};
use asctwin_numeric::cube::{self, Input, Product, Start};

use super::matrices::{Fractals, KnownMatrices};
use super::registers::sparse_index;
use super::{FRACTAL_BYTES, FRACTAL_ROWS, ROW_BYTES, SUM_FRACTAL_BYTES, SUM_ROW_BYTES, unit_flag};
use crate::cube::CubeRegisters;

/// An `Mmad` of this many whole fractals of C is complete before the next one needs its result.
const SELF_ORDERING_FRACTALS: u16 = 10;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Mmad {
    pub dst: Tensor,
    pub a: Tensor,
    pub b: Tensor,
    /// Counts only with `has_bias`. Without it, `from_bias_table` means the start of the table.
    pub bias: Tensor,
    pub has_bias: bool,
    pub m: u16,
    pub n: u16,
    pub k: u16,
    pub unit_flag: u8,
    /// `cmatrixInitVal`, which overrides any bias.
    pub from_zero: bool,
    /// `cmatrixSource`.
    pub from_bias_table: bool,
    /// `kDirectionAlign`: a row of float fractals of A has room for a multiple of 16 columns.
    pub k_aligned: bool,
    pub sparse: bool,
}

impl Mmad {
    pub fn is_self_ordering(&self) -> bool {
        u32::from(self.m / 16) * u32::from(self.n / 16) >= SELF_ORDERING_FRACTALS.into()
    }
}

/// Where the operands' rows and columns lie.
struct Shape {
    is_vector: bool,
    row_fractals: u64,
    column_fractals: u64,
    /// The bytes of a row of A, and of a column of B, that hold whole elements of the product.
    a_bytes: u64,
    b_bytes: u64,
    a_fractals: u64,
    a_stride: u64,
    b_fractals: u64,
}

impl Shape {
    fn of(args: &Mmad) -> Self {
        let (dtype, k) = (args.a.dtype, u64::from(args.k));
        let b_rows = if args.sparse { k.div_ceil(4) * 2 } else { k };
        let fractals = |elements| dtype.bytes_of(elements).div_ceil(ROW_BYTES);
        Self {
            is_vector: args.m == 1 && !args.sparse,
            row_fractals: u64::from(args.m).div_ceil(FRACTAL_ROWS),
            column_fractals: u64::from(args.n).div_ceil(FRACTAL_ROWS),
            a_bytes: k * u64::from(dtype.bits()) / 8,
            b_bytes: b_rows * u64::from(dtype.bits()) / 8,
            a_fractals: fractals(k),
            a_stride: if args.sparse {
                2 * fractals(b_rows)
            } else {
                fractals(if args.k_aligned { k.next_multiple_of(16) } else { k })
            },
            b_fractals: fractals(b_rows),
        }
    }

    fn c_rows(&self) -> u64 {
        if self.is_vector { 1 } else { self.row_fractals * FRACTAL_ROWS }
    }

    fn c_columns(&self) -> Dim {
        Dim::new(self.column_fractals, self.row_fractals * SUM_FRACTAL_BYTES)
    }

    fn a(&self, start: u64) -> Region {
        if self.is_vector {
            return Region::at(start, self.a_fractals * ROW_BYTES);
        }
        let rows = Dim::new(self.row_fractals, self.a_stride * FRACTAL_BYTES);
        Region::strided(start, self.a_fractals * FRACTAL_BYTES, &[rows])
    }

    fn note(&self, args: &Mmad, matrices: &mut KnownMatrices) {
        let (m, n, depth) = (u64::from(args.m), u64::from(args.n), u64::from(args.k) * u64::from(args.a.dtype.bits()));
        let a = Fractals::by_rows(m, depth, self.a_stride);
        matrices.note(&args.a, if self.is_vector { Fractals { piece_stride: ROW_BYTES, ..a } } else { a });
        let b_bits = if args.sparse { self.b_bytes * 8 } else { depth };
        matrices.note(&args.b, Fractals::by_columns(n, b_bits, ROW_BYTES, self.column_fractals * FRACTAL_ROWS));
        matrices.note(&args.dst, Fractals::by_columns(m, n * 32, SUM_ROW_BYTES, self.row_fractals * FRACTAL_ROWS));
    }

    /// A row of A reaches a row of C, and a column of B or of the bias a column of C. Padding along K reaches nothing.
    fn link(&self, args: &Mmad, bias: Option<&Tensor>, visit: &mut dyn FnMut(Link)) {
        let (c, columns) = (args.dst.address, self.c_columns());
        if self.is_vector {
            let row = Region::strided(c, SUM_ROW_BYTES, &[columns]);
            visit(Link::mix((1, Region::at(args.a.address, self.a_bytes)), (0, row)));
        }
        for fractal in (0..self.row_fractals).filter(|_| !self.is_vector) {
            let dims = [columns, Dim::new(FRACTAL_ROWS, SUM_ROW_BYTES)];
            let rows = Region::strided(c + fractal * SUM_FRACTAL_BYTES, SUM_ROW_BYTES, &dims);
            let to = Cells::new(0, rows, columns.count * SUM_ROW_BYTES * 8);
            link_lines(
                1,
                args.a.address + fractal * self.a_stride * FRACTAL_BYTES,
                self.a_bytes,
                FRACTAL_BYTES,
                &to,
                visit,
            );
        }
        for fractal in 0..columns.count {
            let dims = [Dim::new(self.c_rows(), SUM_ROW_BYTES), Dim::new(FRACTAL_ROWS, 4u64)];
            let to = Cells::new(0, Region::strided(c + fractal * columns.stride, 4, &dims), self.c_rows() * 32);
            link_lines(
                2,
                args.b.address + fractal * FRACTAL_BYTES,
                self.b_bytes,
                columns.count * FRACTAL_BYTES,
                &to,
                visit,
            );
            if let Some(bias) = bias {
                visit(Link::new(
                    Cells::new(3, Region::at(bias.address + fractal * SUM_ROW_BYTES, SUM_ROW_BYTES), 32),
                    to,
                ));
            }
        }
    }
}

/// Links each of 16 lines of `bytes`, which run through fractals `stride` apart, to a cell of `to`.
fn link_lines(operand: usize, start: u64, bytes: u64, stride: u64, to: &Cells, visit: &mut dyn FnMut(Link)) {
    let (whole, rest) = (bytes / ROW_BYTES, bytes % ROW_BYTES);
    for (start, run, fractals) in [(start, ROW_BYTES, whole), (start + whole * stride, rest, 1)] {
        if run * fractals > 0 {
            let lines = Region::strided(start, run, &[Dim::new(fractals, stride), Dim::new(FRACTAL_ROWS, ROW_BYTES)]);
            visit(Link::new(Cells::new(operand, lines, run * fractals * 8), to.clone()));
        }
    }
}

#[call(asctwin_mmad, Cube)]
pub fn mmad(core: &mut Core, args: &Mmad) -> Step {
    let Mmad { dst, a, b, m, n, k, .. } = *args;
    let api = if args.sparse { "MmadWithSparse" } else { "Mmad" };
    let input = check_arguments(core, api, args)?;
    let unit_flag = unit_flag(core, api, args.unit_flag)?;
    if m == 0 || n == 0 || k == 0 {
        return Ok(());
    }

    let shape = Shape::of(args);
    let bias = bias_of(args);
    let accumulates = !args.from_zero && bias.is_none();
    let sums = dst.strided(shape.c_rows() * SUM_ROW_BYTES, &[shape.c_columns()]);
    let table = bias.unwrap_or(Tensor::INVALID);
    let operands = [
        dst.operand("dst", if accumulates { Access::Update } else { Access::Write }, sums)
            .aligned_to(core.chip.arch.memory(Space::L0C).strictest_alignment),
        a.read("fm", shape.a(a.address)),
        b.read("filter", Region::at(b.address, shape.b_fractals * shape.column_fractals * FRACTAL_BYTES)),
        table.read("bias", Region::at(table.address, shape.column_fractals * SUM_ROW_BYTES)),
    ];
    let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
        if accumulates {
            let sums = || Cells::new(0, operands[0].region.clone(), 32);
            visit(Link::new(sums(), sums()));
        }
        shape.link(args, bias.as_ref(), visit);
    };
    let instruction = Instruction {
        name: api,
        pipe: Pipe::M,
        stages: &[],
        operands: &operands[..if bias.is_some() { 4 } else { 3 }],
        flow: Flow::Links(&links),
        math: Math::Opaque,
        picks_extreme: false,
        is_estimate: false,
        author: Author::User,
        work: Work::Matrix {
            m: m.into(),
            n: n.into(),
            k: k.into(),
            input: a.dtype,
            hf32: matches!(input, Input::Hf32(_)),
        },
        unit_flag,
        self_ordering: args.is_self_ordering(),
        takes_scalar: false,
    };

    let saturate = core.registers.overflow.saturate;
    let index = args.sparse.then(|| sparse_index(core).clone());
    let (rows, a_stride) = (shape.c_rows() as usize, shape.a_stride as usize);
    core.issue(&instruction, move |memory, operands| {
        let place = |operand: &Operand| (operand.space, operand.region.bounds());
        let [to, left, right] = [0, 1, 2].map(|index| place(&operands[index]));
        let table = operands.get(3).map_or((Space::Bt, Span::default()), place);
        let Some((c, [a, b, table])) = memory.split(to, [left, right, table]) else { return };
        let product = Product {
            input,
            m: rows,
            n: n.into(),
            k: k.into(),
            a,
            a_stride,
            b,
            sparse_index: index.as_ref().map(|index| &index[right.1.start as usize / 4..]),
            start: match (bias, accumulates) {
                (Some(_), _) => Start::Bias(table),
                (None, true) => Start::Sum,
                (None, false) => Start::Zero,
            },
            saturate,
        };
        cube::multiply(&product, c);
    });
    shape.note(args, &mut core.part::<CubeRegisters>().matrices);
    Ok(())
}

/// The row of the bias table that C starts from. A bias in L0C only says to add to what C holds.
fn bias_of(args: &Mmad) -> Option<Tensor> {
    let whole_table = Tensor { space: Space::Bt, dtype: args.dst.dtype, kind: TensorKind::Pointer, ..Tensor::INVALID };
    match (args.from_zero, args.has_bias) {
        (true, _) => None,
        (false, true) => (args.bias.space != Space::L0C).then_some(args.bias),
        (false, false) => args.from_bias_table.then_some(whole_table),
    }
}

fn check_arguments(core: &mut Core, api: &str, args: &Mmad) -> Step<Input> {
    use DType::{Bf16, F16, F32, I4, I8, I32};
    let Mmad { dst, a, b, bias, .. } = args;
    core.require_space(api, "dst", dst, &[Space::L0C])?;
    core.require_space(api, "fm", a, &[Space::L0A])?;
    core.require_space(api, "filter", b, &[Space::L0B])?;
    for (name, value) in [("m", args.m), ("n", args.n), ("k", args.k)] {
        core.require_range(api, name, value, 0..=4095)?;
    }
    let types = &core.chip.arch.types;
    core.require_dtype(api, a.dtype, if args.sparse { types.sparse_mmad } else { types.mmad })?;
    let sum = if a.dtype.is_float() { F32 } else { I32 };
    core.require(b.dtype == a.dtype && dst.dtype == sum, || {
        let (left, right, result) = (a.dtype, b.dtype, dst.dtype);
        format!(
            "`{api}` is given {left} x {right} = {result}, but with {left} it computes only {left} x {left} = {sum}"
        )
    })?;
    if args.has_bias {
        core.require_space(api, "bias", bias, &[Space::Bt, Space::L0C])?;
        core.require(bias.dtype == sum, || format!("`bias` of `{api}` is {}, but must be {sum}", bias.dtype))?;
    }
    if a.dtype == F32 && core.part::<CubeRegisters>().hf32 {
        core.use_register(Register::Hf32, api);
    }
    let registers = core.part::<CubeRegisters>();
    Ok(match a.dtype {
        I4 => Input::I4,
        I8 => Input::I8,
        F16 => Input::F16,
        Bf16 => Input::Bf16,
        _ if registers.hf32 => Input::Hf32(registers.hf32_rounding),
        _ => Input::F32,
    })
}
