//! One launch of an operator's kernel, as the command hands it to the program that it built: in a file, as JSON.

use std::path::PathBuf;

use asctwin_arch::DType;
use serde::{Deserialize, Serialize};

use crate::tiling::TilingData;

/// The words that a kernel has for the shape of each output that it sizes itself: the rank, and eight dimensions.
pub const SHAPE_SLOT_WORDS: usize = 9;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Job {
    pub blocks: u32,
    #[serde(default)]
    pub deterministic: bool,
    pub buffers: Vec<Buffer>,
    pub arguments: Vec<Argument>,
    /// In the order in which they are read back.
    pub outputs: Vec<Output>,
    /// Inputs, which are read back after those if the kernel has changed them. If not, their files are left empty.
    #[serde(default)]
    pub updates: Vec<Output>,
    /// Where the kernel's prints and dumps are saved, in the device's format.
    pub dump_folder: Option<PathBuf>,
}

/// An allocation of global memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Buffer {
    pub name: String,
    pub dtype: DType,
    pub shape: Vec<usize>,
    /// The raw bytes that it starts with. Without them it starts undefined.
    pub contents: Option<PathBuf>,
}

/// Buffers are named by their place in the job.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Argument {
    /// The bits of a number; 0 is also the null pointer.
    Value(u64),
    Buffer(usize),
    List(Vec<usize>),
    Tiling(TilingData),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Output {
    pub buffer: usize,
    pub path: PathBuf,
    /// The buffer and the slot in it where the kernel writes this output's shape.
    pub shape_slot: Option<(usize, usize)>,
}

impl Buffer {
    pub fn bytes(&self) -> u64 {
        self.dtype.bytes_of(self.shape.iter().product::<usize>() as u64)
    }
}

/// The shape in one slot of what the kernel wrote; `None` if the slot holds no shape.
pub fn computed_shape(slots: &[u8], slot: usize) -> Option<Vec<usize>> {
    const WIDE_FLAG: usize = 1 << 31;
    let mut words = slots.as_chunks().0.iter().skip(slot * SHAPE_SLOT_WORDS).map(|word| usize::from_le_bytes(*word));
    let rank = words.next()? & !WIDE_FLAG;
    let shape: Vec<_> = words.take(rank).collect();
    let has_a_size = shape.iter().try_fold(1_usize, |count, &dim| count.checked_mul(dim)).is_some();
    (rank < SHAPE_SLOT_WORDS && has_a_size).then_some(shape)
}
