//! An instruction seen element by element: the values of its operands, and which results come from which sources.

use std::borrow::Cow;
use std::ops::Range;

use asctwin_arch::{DType, Space};
use asctwin_compare::{Shape, Tensor};
use asctwin_model::{Access, Cells, Instruction, Link, Math, MemoryView, Operand, Region};
use half::{bf16, f16};

/// The bytes within an operand's bounds.
#[derive(Clone, Default)]
pub struct Window<'a> {
    start: u64,
    bytes: Cow<'a, [u8]>,
}

impl<'a> Window<'a> {
    pub fn of(space: Space, region: &Region, memory: &'a dyn MemoryView) -> Self {
        let bounds = region.bounds();
        Self { start: bounds.start, bytes: memory.bytes(space, bounds).unwrap_or_default().into() }
    }

    pub fn keep(self) -> Window<'static> {
        Window { start: self.start, bytes: self.bytes.into_owned().into() }
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn slice(&self, address: u64, len: u64) -> Option<&[u8]> {
        self.bytes.get(address.checked_sub(self.start)? as usize..)?.get(..len as usize)
    }

    /// NaN outside the window.
    #[inline]
    pub fn float(&self, dtype: DType, address: u64) -> f32 {
        match (self.slice(address, dtype.size().into()), dtype) {
            (Some(&[a, b]), DType::F16) => f16::from_le_bytes([a, b]).to_f32(),
            (Some(&[a, b]), DType::Bf16) => bf16::from_le_bytes([a, b]).to_f32(),
            (Some(&[a, b, c, d]), DType::F32) => f32::from_le_bytes([a, b, c, d]),
            _ => f32::NAN,
        }
    }

    /// The element at a bit address, as a tensor of one.
    pub fn element(&self, dtype: DType, bit: u64) -> Option<Tensor> {
        let mut bytes = self.slice(bit / 8, dtype.size().into())?.to_vec();
        if dtype == DType::I4 {
            bytes[0] = bytes[0] >> (bit % 8) & 15;
        }
        Tensor::new(dtype, Shape(vec![1]), bytes).ok()
    }
}

/// The float types of the vector and cube units.
pub fn is_float(dtype: DType) -> bool {
    matches!(dtype, DType::F16 | DType::Bf16 | DType::F32)
}

/// Written with values that mean something.
pub fn is_result(operand: &Operand) -> bool {
    operand.access.writes() && operand.access != Access::Spoil
}

/// Whether its results have the very bits of their sources.
pub fn is_copy(instruction: &Instruction) -> bool {
    let keeps_bits = |operand: &Operand| {
        operand.dtype == instruction.operands[0].dtype && !matches!(operand.access, Access::Atomic(_) | Access::Update)
    };
    let sources = instruction.operands.iter().filter(|operand| operand.access.reads());
    matches!(instruction.math, Math::Move) && sources.count() == 1 && instruction.operands.iter().all(keeps_bits)
}

pub fn addresses(region: &Region, dtype: DType) -> Vec<u64> {
    let size = u64::from(dtype.size());
    let mut addresses = Vec::with_capacity((region.bytes() / size) as usize);
    region.for_each_run(|run| addresses.extend((0..run.len() / size).map(|index| run.start + index * size)));
    addresses
}

/// What has to be taken from an instruction before it runs.
pub struct Before {
    links: Vec<Link>,
    /// For each operand, its old bytes if it is a source that the instruction overwrites.
    overwritten: Vec<Option<Window<'static>>>,
}

/// One element of an operand.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Element {
    pub operand: usize,
    pub address: u64,
}

impl Before {
    pub fn of(instruction: &Instruction, memory: &dyn MemoryView) -> Self {
        let operands = instruction.operands;
        let keep_if_overwritten = |source: &Operand| {
            let overwrites = |other: &Operand| {
                other.access.writes()
                    && other.space == source.space
                    && other.region.bounds().overlaps(source.region.bounds())
            };
            // An atomic store lands later, so global memory stays as it is.
            (source.access.reads() && source.space != Space::Gm && operands.iter().any(overwrites))
                .then(|| Window::of(source.space, &source.region, memory).keep())
        };
        let mut links = Vec::new();
        instruction.for_each_link(memory, &mut |link| links.push(link));
        Self { links, overwritten: operands.iter().map(keep_if_overwritten).collect() }
    }

    /// Each operand as the instruction found it.
    pub fn sources<'a>(&'a self, instruction: &Instruction, memory: &'a dyn MemoryView) -> Vec<Window<'a>> {
        let window = |(operand, kept): (&Operand, &'a Option<Window>)| match kept {
            Some(kept) => Window { start: kept.start, bytes: Cow::Borrowed(&kept.bytes) },
            None => Window::of(operand.space, &operand.region, memory),
        };
        instruction.operands.iter().zip(&self.overwritten).map(window).collect()
    }

    /// Visits each float result that depends on something, with its float sources in the order of the links.
    pub fn for_each_result(
        &self,
        operands: &[Operand],
        mut visit: impl FnMut(Element, &mut dyn Iterator<Item = Element>),
    ) {
        let mut sources = Vec::new();
        let mut edges = Vec::<(Element, Range<usize>)>::new();
        for link in &self.links {
            let (from, to) = (&operands[link.from.operand], &operands[link.to.operand]);
            if !is_float(to.dtype) || !is_result(to) {
                continue;
            }
            let (results, per_result) = cut(&link.to, to.dtype);
            let (read, per_source) = if is_float(from.dtype) { cut(&link.from, from.dtype) } else { (Vec::new(), 0) };
            let count = link.count * link.to.bits / (per_result as u64 * u64::from(to.dtype.bits()));
            let first = sources.len();
            sources.extend(read.into_iter().map(|address| Element { operand: link.from.operand, address }));
            for (cell, results) in results.chunks(per_result).take(count as usize).enumerate() {
                let [start, end] = [cell, cell + 1].map(|cell| (first + cell * per_source).min(sources.len()));
                edges
                    .extend(results.iter().map(|&address| (Element { operand: link.to.operand, address }, start..end)));
            }
        }
        edges.sort_by_key(|(result, _)| *result);
        for edges in edges.chunk_by(|one, next| one.0 == next.0) {
            visit(edges[0].0, &mut edges.iter().flat_map(|(_, range)| &sources[range.clone()]).copied());
        }
    }
}

/// The addresses of the elements, and how many make a cell. The one-bit cells of a copy are taken an element at a time.
fn cut(cells: &Cells, dtype: DType) -> (Vec<u64>, usize) {
    let bits = u64::from(dtype.bits());
    let mut all = addresses(&cells.region, dtype);
    all.drain(..((cells.skip_bits / bits) as usize).min(all.len()));
    (all, (cells.bits / bits).max(1) as usize)
}
