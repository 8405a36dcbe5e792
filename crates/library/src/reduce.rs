//! Reductions and running sums along one axis of a matrix.

use asctwin_arch::{BLOCK_BYTES, DType, REPEAT_BYTES};
use asctwin_isa::sequence::{Inner, MaskAfter, SCRATCH, Sequence};
use asctwin_machine::{ApiName, Core, Step, Tensor, call};
use asctwin_model::Span;
use asctwin_numeric::reduce::{Fold, Format};

use super::composite::{Composite, FLOATS, Grid, Spread, per_block, require_rows};
use super::planned::{FROM_SCALAR, TO_SCALAR, outline};
use super::tiling::reduce::{PatternForm, running_sum_bytes, xor_buffers};
use super::{Need, Scratch};

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AxisFold {
    Sum,
    Mean,
    Product,
    Max,
    Min,
    Any,
    All,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct AxisReduction {
    pub api: ApiName,
    pub scratch: Scratch,
    pub dst: Tensor,
    pub src: Tensor,
    pub fold: AxisFold,
    pub rows: u32,
    pub columns: u32,
    /// It gives a result for each row, and not for each column.
    pub along_rows: bool,
    pub reuses_source: bool,
}

const RESULT: Inner = Inner::Vector(&["dstTensor"]);

/// The calls that take a `pattern`. Rows start on blocks.
#[call(asctwin_reduce_pattern, Vector)]
pub fn reduce_pattern(core: &mut Core, args: &AxisReduction) -> Step {
    let AxisReduction { fold, rows, columns, along_rows, reuses_source, .. } = *args;
    let (dtype, shape) = (args.src.dtype, [rows, columns].map(u64::from));
    let form = PatternForm { fold, dtype, along_rows, reuses_source };
    core.require_dtype(args.api.get(), dtype, form.dtypes())?;
    core.require_range(args.api.get(), "the number of elements", shape[0] * shape[1], 0..=u32::MAX.into())?;
    core.require(!(along_rows && dtype == DType::U8 && (17..32).contains(&columns)), || {
        format!("on this chip `{}` looks at only the first 16 of 17 to 31 bytes in a row", args.api.get())
    })?;
    let bytes = form.bytes_used(shape);
    // What needs no scratch space goes straight into the result, and leaves the source as it was.
    let is_direct = PatternForm { reuses_source: false, ..form }.bytes_used(shape) == 0;
    let spoils_source = reuses_source && !is_direct && !(along_rows && dtype == DType::U8);
    let row = dtype.bytes_of(shape[1]);
    let first = [Inner::Piece("srcTensor", 0, BLOCK_BYTES), Inner::Piece(SCRATCH, 0, BLOCK_BYTES)];
    let steps = match fold {
        AxisFold::Sum | AxisFold::Mean if is_direct => vec![Inner::Body, Inner::Barrier],
        _ if is_direct && along_rows && (row == BLOCK_BYTES || rows > 8 && rows % 8 != 0) => vec![Inner::Body],
        _ if is_direct => vec![Inner::Body, Inner::Barrier],
        AxisFold::Sum | AxisFold::Mean => outline(&first, &[], &[]),
        _ if !along_rows || dtype == DType::U8 || dtype == DType::F16 && row >= REPEAT_BYTES => {
            outline(&first, &[], &[])
        }
        _ => outline(&first, &[], &[RESULT]),
    };
    let pitch = columns.div_ceil(per_block(dtype)).saturating_mul(per_block(dtype));
    let args = AxisReduction { reuses_source: spoils_source, ..*args };
    reduce(core, &args, pitch, Format::Float, Need::first(bytes, bytes), Sequence::of(&steps))
}

/// `Sum` and `Mean`, which add in the type `accumulator`.
#[call(asctwin_reduce_rows, Vector)]
pub fn reduce_rows(core: &mut Core, args: &AxisReduction, pitch: u32, accumulator: DType) -> Step {
    let (api, dtype) = (args.api.get(), args.src.dtype);
    core.require_dtype(api, dtype, &FLOATS)?;
    core.require(accumulator.size() >= dtype.size(), || format!("`accType` of `{api}` is narrower than `T`"))?;
    require_rows(core, api, dtype, ("inner", pitch), ("n", args.columns))?;
    let format = asctwin_isa::reduce::format_of(core, api, accumulator)?;
    let (repeats, widens) = (u64::from(args.columns).div_ceil(format.lanes() as u64), accumulator != dtype);
    let is_direct = repeats == 1 && !widens;
    let bytes = if is_direct { 0 } else { accumulator.bytes_of(repeats + u64::from(widens) * u64::from(pitch)) };
    let first = [Inner::Piece("srcTensor", 0, dtype.bytes_of(pitch.into())), Inner::Piece(SCRATCH, 0, bytes)];
    let last_row = Inner::Piece("dstTensor", dtype.bytes_of(args.rows.saturating_sub(1).into()), dtype.bytes_of(1));
    let steps = match args.fold {
        AxisFold::Sum if is_direct => vec![Inner::Body],
        AxisFold::Sum => outline(&first, &[], &[]),
        _ if is_direct => vec![Inner::Body, Inner::Barrier, RESULT],
        _ => outline(&first, &[], &[if widens { last_row } else { RESULT }]),
    };
    let mask = if is_direct || widens { MaskAfter::Reset } else { MaskAfter::Unspecified };
    reduce(core, args, pitch, format, Need::first(bytes, bytes), Sequence::of(&steps).leaving(mask))
}

fn reduce(core: &mut Core, args: &AxisReduction, pitch: u32, format: Format, need: Need, sequence: Sequence) -> Step {
    let AxisReduction { dst, rows, columns, .. } = *args;
    if rows == 0 || columns == 0 {
        return Ok(());
    }
    let mut call = Composite::new(args.api.get());
    call.sequence = sequence;
    let (y, spread) = match args.along_rows {
        true => (call.scalars("dstTensor", dst, rows), Spread::Row(columns)),
        false => (call.output("dstTensor", Grid::dense(dst, 1, columns)), Spread::Column),
    };
    let x = call.input("srcTensor", Grid::new(args.src, rows, columns, pitch), spread);
    call.reuse_if(args.reuses_source, x);
    // A result that starts where its source does never overtakes it.
    if dst.address != args.src.address {
        call.check_apart(core, y, x);
    }
    call.run(core, (&args.scratch, need), 2, |inputs, outputs| {
        let (rows, columns) = (rows as usize, columns as usize);
        let (count, step, next) = if args.along_rows { (columns, 1, columns) } else { (rows, columns, 1) };
        let is_bitwise = !args.along_rows && dst.dtype == DType::U8;
        for (index, result) in outputs[y].iter_mut().enumerate() {
            let values = inputs[x][index * next..].iter().step_by(step).take(count).copied();
            *result = match args.fold {
                AxisFold::Sum => Fold::Sum.all(format, values),
                AxisFold::Mean => Fold::Sum.all(format, values) * format.round(1.0 / count as f32),
                AxisFold::Product => values.product(),
                // Columns of bytes are folded bit by bit.
                AxisFold::Any if is_bitwise => values.fold(0, |bits, value| bits | value as u8).into(),
                AxisFold::All if is_bitwise => values.fold(u8::MAX, |bits, value| bits & value as u8).into(),
                AxisFold::Max | AxisFold::Any => Fold::Max.all(format, values),
                AxisFold::Min | AxisFold::All => Fold::Min.all(format, values),
            };
        }
    })
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct XorSum {
    pub scratch: Scratch,
    pub dst: Tensor,
    pub sources: [Tensor; 2],
    pub count: u32,
    pub reuses_sources: bool,
}

#[call(asctwin_xor_sum, Vector)]
pub fn xor_sum(core: &mut Core, args: &XorSum) -> Step {
    const API: &str = "ReduceXorSum";
    core.require_dtype(API, args.dst.dtype, &[DType::I16])?;
    // Each part of the scratch space is a whole number of pairs of blocks, and holds all the elements.
    let (parts, bytes, unit) = (xor_buffers(args.reuses_sources), 2 * u64::from(args.count), 2 * BLOCK_BYTES);
    let part = args.scratch.size(core) / (parts * unit) * unit;
    let need =
        Need::at(parts * bytes.next_multiple_of(unit), vec![Span::at(0, part.min(2 * bytes)), Span::at(part, bytes)]);
    let steps = outline(&[Inner::Vector(&["src0Tensor", "src1Tensor"])], &[TO_SCALAR, FROM_SCALAR], &[]);
    let mut call = Composite::new(API);
    call.sequence = Sequence::of(&steps);
    let y = call.scalars("dstTensor", args.dst, 1);
    let [a, b] = [("src0Tensor", args.sources[0]), ("src1Tensor", args.sources[1])].map(|(name, tensor)| {
        let port = call.input(name, Grid::dense(tensor, 1, args.count), Spread::All { only_first: true });
        call.check_apart(core, y, port);
        port
    });

    call.run(core, (&args.scratch, need), 7, |inputs, outputs| {
        let total: i64 = inputs[a].iter().zip(&inputs[b]).map(|(&a, &b)| i64::from(a as i16 ^ b as i16)).sum();
        outputs[y][0] = total.clamp(i16::MIN.into(), i16::MAX.into()) as f32;
    })
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RunningSum {
    pub scratch: Scratch,
    pub dst: Tensor,
    pub last_row: Tensor,
    pub src: Tensor,
    pub rows: u32,
    pub columns: u32,
    pub along_rows: bool,
    pub gives_last_row: bool,
}

#[call(asctwin_running_sum, Vector)]
pub fn running_sum(core: &mut Core, args: &RunningSum) -> Step {
    const API: &str = "CumSum";
    let RunningSum { rows, columns, along_rows, .. } = *args;
    core.require_dtype(API, args.src.dtype, &FLOATS)?;
    core.require_range(API, "outter", rows, 1..=u32::MAX.into())?;
    require_rows(core, API, args.src.dtype, ("inner", columns), ("inner", columns))?;
    core.require_range(API, "outter * inner", u64::from(rows) * u64::from(columns), 0..=u32::MAX.into())?;
    let is_half = args.src.dtype == DType::F16;
    let bytes = running_sum_bytes([rows, columns].map(u64::from), is_half, along_rows);
    let fitting = args.scratch.size(core).checked_div(bytes.least).unwrap_or(0) * bytes.least;
    let row = args.src.dtype.bytes_of(columns.into());
    let target = if bytes.least > 0 { SCRATCH } else { "dstTensor" };
    let steps = outline(&[Inner::Piece("srcTensor", 0, row), Inner::Piece(target, 0, BLOCK_BYTES)], &[], &[]);
    let mut call = Composite::new(API);
    call.sequence = Sequence::of(&steps);
    let y = call.output("dstTensor", Grid::dense(args.dst, rows, columns));
    let last_row = args.gives_last_row.then(|| call.output("lastRowTensor", Grid::dense(args.last_row, 1, columns)));
    let x = call.input("srcTensor", Grid::dense(args.src, rows, columns), Spread::Onward { along_rows });
    let need = Need::first(bytes.least, bytes.most.min(fitting));
    call.run(core, (&args.scratch, need), if along_rows { 5 } else { 1 }, |inputs, outputs| {
        let (mut sums, columns) = (inputs[x].to_vec(), columns as usize);
        let back = if along_rows { 1 } else { columns };
        for at in (back..sums.len()).filter(|at| !along_rows || at % columns != 0) {
            sums[at] += sums[at - back];
        }
        outputs[y].copy_from_slice(&sums);
        if let Some(last_row) = last_row {
            outputs[last_row].copy_from_slice(&sums[sums.len() - columns..]);
        }
    })?;
    if is_half && !along_rows && !args.gives_last_row {
        // This form does not switch the counter off.
        core.set_mask_counter(true);
        core.set_mask((rows * columns).into());
    }
    Ok(())
}
