//! How an instruction's results depend on its sources.
//!
//! Observers ask only when they need to know, as when some source byte is undefined. So describing a flow exactly costs
//! nothing on the usual path.

use crate::{Access, Instruction, MemoryView, Operand, Region};

/// Describes links by calling its second argument. It is called before the instruction runs, and may read memory.
pub type LinkSource<'a> = &'a dyn Fn(&dyn MemoryView, &mut dyn FnMut(Link));

/// A written bit that no link reaches is defined, and depends on nothing. `Access::Spoil` operands take no part.
#[derive(Clone, Copy)]
pub enum Flow<'a> {
    /// Bit `i` of the first operand depends on bit `i` of each operand that is read: copies, `And`, `Not`.
    Bitwise,
    /// Element `i` of the first operand depends on element `i` of each operand that is read.
    Lanewise,
    /// Every written bit depends on every bit that is read.
    Mixed,
    Links(LinkSource<'a>),
}

/// Part of an operand, seen as a row of cells: the runs of `region` laid end to end, less `skip_bits`, cut every `bits`.
#[derive(Clone, Debug)]
pub struct Cells {
    /// An index into the instruction's operands.
    pub operand: usize,
    pub region: Region,
    pub skip_bits: u64,
    pub bits: u64,
}

impl Cells {
    pub fn new(operand: usize, region: Region, bits: u64) -> Self {
        Self { operand, region, skip_bits: 0, bits }
    }

    /// All of `region` as one cell.
    pub fn whole(operand: usize, region: Region) -> Self {
        let bits = region.bytes() * 8;
        Self::new(operand, region, bits)
    }

    pub fn count(&self) -> u64 {
        (self.region.bytes() * 8).saturating_sub(self.skip_bits).checked_div(self.bits).unwrap_or(0)
    }
}

/// For each `i` below `count`, every bit of cell `i` of `to` depends on every bit of cell `i` of `from`.
///
/// A copy has cells of 1 bit. A reduction has wide cells in `from`, a broadcast wide cells in `to`.
#[derive(Clone, Debug)]
pub struct Link {
    pub from: Cells,
    pub to: Cells,
    pub count: u64,
}

impl Link {
    /// Links as many cells as both sides have.
    pub fn new(from: Cells, to: Cells) -> Self {
        Self { count: from.count().min(to.count()), from, to }
    }

    /// Each side is an operand's index and a part of its region.
    pub fn copy(from: (usize, Region), to: (usize, Region)) -> Self {
        Self::new(Cells::new(from.0, from.1, 1), Cells::new(to.0, to.1, 1))
    }

    /// All of `to` depends on all of `from`.
    pub fn mix(from: (usize, Region), to: (usize, Region)) -> Self {
        Self::new(Cells::whole(from.0, from.1), Cells::whole(to.0, to.1))
    }
}

/// Works a call out again in float, once it has run, and gives the values of its results, which are its first operands.
///
/// Its argument may first change the values of each operand that is read, which it gets by index.
pub type WholeMath<'a> = &'a dyn Fn(&dyn Fn(usize, &mut [f32])) -> Vec<Vec<f32>>;

/// The exact arithmetic along the links, for observers that follow values in a wider type.
#[derive(Clone, Copy)]
pub enum Math<'a> {
    /// Values arrive unchanged, or only converted to another type.
    Move,
    /// A function of one lane of each operand that is read, in operand order. Scalars are captured.
    Lane(&'a dyn Fn(&[f64]) -> f64),
    Whole(WholeMath<'a>),
    Sum,
    Max,
    Min,
    /// Nothing is known but the result.
    Opaque,
}

impl Instruction<'_> {
    /// Visits every dependency of a written cell on a read one.
    pub fn for_each_link(&self, memory: &dyn MemoryView, visit: &mut dyn FnMut(Link)) {
        let indexed = || self.operands.iter().enumerate();
        let sources = || indexed().filter(|(_, operand)| operand.access.reads());
        let cells = |index: usize, operand: &Operand| {
            let bits = if matches!(self.flow, Flow::Bitwise) { 1 } else { operand.dtype.bits() };
            Cells::new(index, operand.region.clone(), u64::from(bits))
        };
        match self.flow {
            Flow::Links(describe) => describe(memory, visit),
            Flow::Bitwise | Flow::Lanewise => {
                for (index, source) in sources() {
                    visit(Link::new(cells(index, source), cells(0, &self.operands[0])));
                }
            }
            Flow::Mixed => {
                for (to, result) in indexed().filter(|(_, o)| o.access.writes() && o.access != Access::Spoil) {
                    for (from, source) in sources() {
                        visit(Link::mix((from, source.region.clone()), (to, result.region.clone())));
                    }
                }
            }
        }
    }
}
