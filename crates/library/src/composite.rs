//! What the high-level calls on matrices share: their operands as grids of floats, and how values spread among them.

use std::cell::OnceCell;

use std::num::NonZeroU32;

use asctwin_arch::{BLOCK_BYTES, DType, REPEAT_BYTES, Rounding, Space, VectorRate};
use asctwin_isa::operands::check_apart;
use asctwin_isa::sequence::{Inner, Sequence};
use asctwin_machine::{Core, Memory, Step, Tensor};
use asctwin_model::{Access, Cells, Dim, Flow, Instruction, Link, Math, MemoryView, Operand, Region, Span, Work};
use asctwin_numeric::element::{Element, Overflow};
use asctwin_numeric::reduce::{Fold, Format};

use super::{Need, Scratch};

pub const FLOATS: [DType; 2] = [DType::F16, DType::F32];

/// Far more than UB holds. A shape beyond it is rubbish, and is refused before anything walks it.
pub const MOST_ELEMENTS: u64 = 1 << 24;

/// A matrix in UB. A row lies in bands of `width` elements, as one band unless the layout is NZ. Steps are in elements.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    tensor: Tensor,
    rows: u64,
    pitch: u64,
    width: u64,
    bands: Dim,
}

impl Grid {
    pub fn new(tensor: Tensor, rows: u32, columns: u32, pitch: u32) -> Self {
        Self { tensor, rows: rows.into(), pitch: pitch.into(), width: columns.into(), bands: Dim::ONCE }
    }

    pub fn dense(tensor: Tensor, rows: u32, columns: u32) -> Self {
        Self::new(tensor, rows, columns, columns)
    }

    /// Repeats each row's elements so far `count` times, `stride` apart.
    #[must_use]
    pub fn in_bands(self, count: u32, stride: u32) -> Self {
        Self { bands: Dim::new(count, stride), ..self }
    }

    fn columns(&self) -> u64 {
        self.width * self.bands.count
    }

    fn bytes(&self, elements: u64) -> u64 {
        self.tensor.dtype.bytes_of(elements)
    }

    pub fn region(&self) -> Region {
        let dims =
            [Dim::new(self.bands.count, self.bytes(self.bands.stride)), Dim::new(self.rows, self.bytes(self.pitch))];
        self.tensor.strided(self.bytes(self.width), &dims)
    }

    fn address(&self, row: u64, column: u64) -> u64 {
        self.tensor.address
            + self.bytes(row * self.pitch + column / self.width * self.bands.stride + column % self.width)
    }

    fn row(&self, row: u64, columns: u64) -> Region {
        let band = |first: u64| Span::at(self.address(row, first), self.bytes(self.width.min(columns - first)));
        Region::List((0..columns).step_by(self.width as usize).map(band).collect())
    }

    fn column(&self, column: u64) -> Region {
        Region::strided(self.address(0, column), self.bytes(1), &[Dim::new(self.rows, self.bytes(self.pitch))])
    }
}

pub fn per_block(dtype: DType) -> u32 {
    BLOCK_BYTES as u32 / dtype.size()
}

/// Which results an input bears on.
#[derive(Clone, Copy)]
pub enum Spread<'a> {
    /// The same element of each output of its shape.
    Lane,
    /// As `Lane`, for the elements marked true.
    Kept(&'a [bool]),
    /// Its elements are bytes, whose bits each bear on one element of the first output.
    Bits,
    /// That many of a row's first elements bear on the same row of each output; the padding after them is as `Lane`.
    Row(u32),
    /// The same column of each output with as many columns.
    Column,
    /// The rest of its row, or of its column, in the first output; and the same column of the others' one row.
    Onward { along_rows: bool },
    /// All of the first output, or of every output.
    All { only_first: bool },
}

/// An operand's values, row after row. An `int32_t` travels as the float with its bits.
pub struct Values(Vec<Vec<f32>>);

#[derive(Clone, Copy)]
pub struct Port(usize);

impl std::ops::Index<Port> for Values {
    type Output = [f32];

    fn index(&self, port: Port) -> &[f32] {
        &self.0[port.0]
    }
}

impl std::ops::IndexMut<Port> for Values {
    fn index_mut(&mut self, port: Port) -> &mut [f32] {
        &mut self.0[port.0]
    }
}

pub struct Composite<'a> {
    api: &'static str,
    outputs: Vec<(Grid, Operand)>,
    inputs: Vec<(Grid, Operand, Spread<'a>)>,
    reused: Vec<Port>,
    spoilt: Vec<Operand>,
    pub sequence: Sequence<'a>,
}

impl<'a> Composite<'a> {
    pub fn new(api: &'static str) -> Self {
        Self {
            api,
            outputs: Vec::new(),
            inputs: Vec::new(),
            reused: Vec::new(),
            spoilt: Vec::new(),
            sequence: Sequence::of(&[Inner::Body]),
        }
    }

    pub fn output(&mut self, name: &'static str, grid: Grid) -> Port {
        self.outputs.push((grid, grid.tensor.write(name, grid.region())));
        Port(self.outputs.len() - 1)
    }

    /// One value for each row, which the device may store with the scalar unit, and so at any element.
    pub fn scalars(&mut self, name: &'static str, tensor: Tensor, rows: u32) -> Port {
        let port = self.output(name, Grid::dense(tensor, rows, 1));
        self.outputs[port.0].1.alignment = NonZeroU32::new(tensor.dtype.size());
        port
    }

    pub fn input(&mut self, name: &'static str, grid: Grid, spread: Spread<'a>) -> Port {
        self.inputs.push((grid, grid.tensor.read(name, grid.region()), spread));
        Port(self.inputs.len() - 1)
    }

    /// With `isReuseSource`, the call works in the input's place.
    pub fn reuse_if(&mut self, reuses: bool, input: Port) {
        self.reused.extend(reuses.then_some(input));
    }

    /// Other bytes that the call leaves full of rubbish.
    pub fn spoil(&mut self, operand: Operand) {
        self.spoilt.extend((!operand.region.is_empty()).then_some(operand));
    }

    /// Reports an output that shares bytes with an input.
    pub fn check_apart(&self, core: &mut Core, output: Port, input: Port) {
        let (output, input) = (&self.outputs[output.0].1, &self.inputs[input.0].1);
        if output.region.bytes().max(input.region.bytes()) <= MOST_ELEMENTS {
            check_apart(core, self.api, output, input);
        }
    }

    /// Issues the call as `passes` instructions over its largest operand, with the work space that it needs.
    pub fn run(
        self,
        core: &mut Core,
        (scratch, need): (&Scratch, Need),
        passes: u32,
        compute: impl Fn(&Values, &mut Values),
    ) -> Step {
        let grids = || self.outputs.iter().map(|port| &port.0).chain(self.inputs.iter().map(|port| &port.0));
        let mut operands: Vec<_> = self.outputs.iter().map(|port| port.1.clone()).collect();
        operands.extend(self.inputs.iter().map(|port| port.1.clone()));
        for (grid, operand) in grids().zip(&operands) {
            core.require_space(self.api, operand.name, &grid.tensor, &[Space::Ub])?;
            core.require(operand.dtype.bits() >= 8, || format!("`{}` does not take {}", self.api, operand.dtype))?;
        }
        if operands[0].region.is_empty() {
            return Ok(());
        }
        let elements = grids().map(|grid| grid.rows.saturating_mul(grid.columns())).max().unwrap_or(0);
        core.require(elements <= MOST_ELEMENTS, || {
            format!("`{}` is given a shape of {elements} elements, more than UB holds", self.api)
        })?;
        let work_space = scratch.claim(core, self.api, need, &operands);
        for input in self.reused.iter().map(|port| &self.inputs[port.0].1) {
            if self.outputs.iter().all(|output| !output.1.region.touches(input.region.bounds())) {
                operands.push(Operand { access: Access::Spoil, ..input.clone() });
            }
        }
        operands.push(work_space);
        operands.extend(self.spoilt.iter().cloned());
        let work = Work::VectorSequence { repeats: elements.div_ceil(REPEAT_BYTES / 4), instructions: passes };
        let links = |_: &dyn MemoryView, visit: &mut dyn FnMut(Link)| {
            for (input, (from, _, spread)) in self.inputs.iter().enumerate() {
                for (output, (to, _)) in self.outputs.iter().enumerate() {
                    link((self.outputs.len() + input, from), (output, to), *spread, visit);
                }
            }
        };
        let work_out = |inputs: &Values| {
            let mut outputs =
                Values(self.outputs.iter().map(|(grid, _)| vec![0.0; (grid.rows * grid.columns()) as usize]).collect());
            compute(inputs, &mut outputs);
            outputs
        };
        let loaded = OnceCell::<Values>::new();
        let again = |change: &dyn Fn(usize, &mut [f32])| {
            let mut inputs = loaded.get().expect("the call has run").0.clone();
            (self.outputs.len()..).zip(&mut inputs).for_each(|(operand, values)| change(operand, values));
            work_out(&Values(inputs)).0
        };
        let instruction = Instruction::vector(self.api, &operands, 0, VectorRate::Full)
            .with_flow(Flow::Links(&links))
            .with_math(Math::Whole(&again));
        let overflow = core.overflow();
        self.sequence.issue(core, &Instruction { work, ..instruction }, |memory| {
            let inputs = loaded.get_or_init(|| Values(self.inputs.iter().map(|port| load(memory, &port.1)).collect()));
            let mut outputs = work_out(inputs);
            for ((_, operand), values) in self.outputs.iter().zip(&mut outputs.0) {
                store(memory, operand, values, overflow);
            }
        });
        Ok(())
    }
}

fn link((source, from): (usize, &Grid), (result, to): (usize, &Grid), spread: Spread, visit: &mut dyn FnMut(Link)) {
    let bits = |grid: &Grid| u64::from(grid.tensor.dtype.bits());
    let mut mix = |from: Region, to: Region| visit(Link::mix((source, from), (result, to)));
    let element =
        |grid: &Grid, at: u64| Region::at(grid.address(at / grid.columns(), at % grid.columns()), grid.bytes(1));
    let columns = from.columns();
    if columns == 0 || to.columns() == 0 {
        return;
    }
    match spread {
        Spread::Kept(kept) => {
            (0..).zip(kept).filter(|lane| *lane.1).for_each(|(at, _)| mix(element(from, at), element(to, at)))
        }
        Spread::Row(live) if from.rows == to.rows => {
            (0..from.rows).for_each(|row| mix(from.row(row, live.into()), to.row(row, to.columns())));
        }
        Spread::Column if columns == to.columns() => (0..columns).for_each(|at| mix(from.column(at), to.column(at))),
        Spread::Onward { along_rows } => {
            let skipped = from.rows - to.rows;
            for at in if along_rows { skipped * columns } else { 0 }..from.rows * columns {
                let (row, column) = ((at / columns).saturating_sub(skipped), at % columns);
                let later =
                    if along_rows { Dim::new(columns - column, 1u64) } else { Dim::new(to.rows - row, to.pitch) };
                let later = Dim::new(later.count, to.bytes(later.stride));
                mix(element(from, at), Region::strided(to.address(row, column), to.bytes(1), &[later]));
            }
        }
        Spread::All { only_first } if result == 0 || !only_first => mix(from.region(), to.region()),
        _ => {}
    }
    let cell_bits = match spread {
        Spread::Bits => 1,
        Spread::Lane | Spread::Row(_) if (from.rows, columns) == (to.rows, to.columns()) => bits(from),
        _ => return,
    };
    visit(Link::new(Cells::new(source, from.region(), cell_bits), Cells::new(result, to.region(), bits(to))));
}

fn carrier(dtype: DType) -> DType {
    match dtype {
        DType::I32 | DType::U32 => DType::F32,
        other => other,
    }
}

fn load(memory: &mut Memory, operand: &Operand) -> Vec<f32> {
    let bytes = memory.load(operand);
    let mut values = vec![0.0; bytes.len() / operand.dtype.size() as usize];
    carrier(operand.dtype).read_floats(&bytes, &mut values);
    memory.return_buffer(bytes);
    values
}

fn store(memory: &mut Memory, operand: &Operand, values: &mut [f32], overflow: Overflow) {
    let mut bytes = memory.borrow_buffer();
    bytes.resize(operand.region.bytes() as usize, 0);
    carrier(operand.dtype).write_floats(values, &mut bytes, Rounding::Rint, overflow);
    memory.store(operand, &bytes);
    memory.return_buffer(bytes);
}

pub fn sum(values: impl IntoIterator<Item = f32>) -> f32 {
    Fold::Sum.all(Format::Float, values)
}

/// Checks that rows of `length` elements fill whole blocks, and that their first `live` are the ones that count.
pub fn require_rows(core: &mut Core, api: &str, dtype: DType, length: (&str, u32), live: (&str, u32)) -> Step {
    core.require_multiple(api, length.0, length.1, per_block(dtype))?;
    core.require_range(api, live.0, live.1, 1..=length.1.max(1).into())
}
