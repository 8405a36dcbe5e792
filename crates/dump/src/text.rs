//! Records as the device shows them on the terminal.

use std::fmt;

use asctwin_arch::CoreKind;
use asctwin_model::KernelType;

use crate::{Element, Record, TensorDump, TimeStamp};

/// A shape that needs more dashes than this is taken for a mistake, and the elements are listed flat.
const MOST_MISSING: usize = 1 << 16;

/// The lines that open the output of one block on one core.
pub struct DumpHead<'a> {
    pub kernel: &'a str,
    pub kernel_type: KernelType,
    pub kind: CoreKind,
    /// `GetBlockIdx`.
    pub index: u32,
    pub blocks: u32,
    /// What the block's records would take of the device's buffer.
    pub used_bytes: usize,
}

impl fmt::Display for DumpHead<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SPACE: usize = 1 << 20;
        let Self { kernel, kernel_type, kind, index, blocks, used_bytes } = *self;
        let [cubes, vectors] = [CoreKind::Cube, CoreKind::Vector].map(|kind| kernel_type.cores_per_block(kind));
        let kind = if kind == CoreKind::Cube { "AIC" } else { "AIV" };
        let core_type = if cubes > 0 && vectors > 0 { "MIX" } else { kind };
        let (total, remaining) = (blocks * (cubes + vectors), SPACE.saturating_sub(used_bytes));
        writeln!(
            f,
            "opType={kernel}, DumpHead: {kind}-{index}, CoreType={core_type}, block dim={blocks}, \
             total_block_num={total}, block_remain_len={remaining}, block_initial_space={SPACE}, rsv=0, magic=5aa5bccd"
        )?;
        writeln!(f, "CANN Version: asctwin, TimeStamp: 0")
    }
}

impl Record {
    pub fn to_text(&self) -> Vec<u8> {
        match self {
            Self::Text(text) | Self::CompilerText(text) | Self::Assertion(text) => text.clone(),
            Self::Tensor(tensor) => tensor.to_string().into_bytes(),
            Self::TimeStamp(TimeStamp { id, cycle, pc, entry }) => {
                format!("descId is {id}, rsv is 0, timeStamp is {cycle}, pcPtr is {pc}, entry is {entry}.\n").into()
            }
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(value) if value.is_nan() => f.write_str("nan"),
            Self::Float(value) => write!(f, "{value:.6}"),
        }
    }
}

impl fmt::Display for TensorDump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { desc, address, space, shape, .. } = self;
        let (dtype, count) = (self.dtype_name(), self.count());
        writeln!(
            f,
            "DumpTensor: desc={desc}, addr={address:#x}, data_type={dtype}, position={space}, dump_size={count}"
        )?;
        if !shape.is_empty() && self.shape_size() != count {
            let complaint =
                if self.shape_size() > count { "data is not enough" } else { "dumpSize is greater than shapeSize" };
            writeln!(f, "shape is {shape:?}, dumpSize is {count}, {complaint}.")?;
        }
        let words = || self.elements().map(|element| element.to_string());
        let flat = || format!("[{}]", words().collect::<Vec<_>>().join(", "));
        writeln!(f, "{}", self.in_shape(words()).unwrap_or_else(flat))
    }
}

impl TensorDump {
    fn shape_size(&self) -> usize {
        self.shape.iter().fold(1, |size, &length| size.saturating_mul(length as usize))
    }

    /// The words in nested brackets, a row on each line, with `-` for those that are missing. `None` without a shape.
    pub fn in_shape(&self, mut words: impl Iterator<Item = String>) -> Option<String> {
        let size = self.shape_size();
        if self.shape.is_empty() || size == 0 || size > self.count() + MOST_MISSING {
            return None;
        }
        let mut text = "[".repeat(self.shape.len());
        for done in 1..=size {
            text += words.next().as_deref().unwrap_or("-");
            let strides = self.shape.iter().rev().scan(1, |stride, &length| {
                *stride *= length as usize;
                Some(*stride)
            });
            let closed = strides.filter(|&stride| done.is_multiple_of(stride)).count();
            text += &"]".repeat(closed);
            if done < size {
                text += if closed > 0 { ",\n" } else { "," };
                text += &"[".repeat(closed);
            }
        }
        Some(text)
    }
}
