use asctwin_arch::CoreKind;
use asctwin_model::CoreId;

use super::{DTYPES, FIFO_HEADER_BYTES, FIFO_MAGIC, SHAPE_SLOTS, tag};
use crate::{Record, TensorDump, TimeStamp};

/// What a core's file starts with, if `length` bytes of records follow.
pub fn header(core: CoreId, blocks: u32, length: u64) -> Vec<u8> {
    let flag = u32::from(core.kind == CoreKind::Vector);
    let length = u32::try_from(length).unwrap_or(u32::MAX);
    let mut bytes = words(&[length, core.index.into(), blocks, 0, flag << 16 | u32::from(FIFO_MAGIC)]);
    bytes.resize(FIFO_HEADER_BYTES, 0);
    bytes
}

pub fn encode(record: &Record, block: u32) -> Vec<u8> {
    let (tag, value) = match record {
        Record::Text(text) | Record::CompilerText(text) => (tag::TEXT, text_value(text, block)),
        Record::Assertion(text) => (tag::ASSERTION, text_value(text, block)),
        Record::Tensor(tensor) => (tag::TENSOR, tensor_value(tensor, block)),
        &Record::TimeStamp(TimeStamp { id, cycle, pc, entry }) => {
            let numbers = [cycle, pc, entry, 0].map(u64::to_le_bytes).concat();
            (tag::TIME_STAMP, [words(&[id, block & 0xffff]), numbers].concat())
        }
    };
    [words(&[tag, value.len() as u32]), value].concat()
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// As the format `%s` and its argument, so that a reader shows what we did, whatever conversions it knows.
fn text_value(text: &[u8], block: u32) -> Vec<u8> {
    const FORMAT: &[u8] = b"%s\0";
    let offsets = [16, 8 + FORMAT.len() as u64].map(u64::to_le_bytes).concat();
    let mut value = [&words(&[block, 0]), &offsets, FORMAT, text].concat();
    value.resize((value.len() + 1).next_multiple_of(8), 0);
    value
}

fn tensor_value(tensor: &TensorDump, block: u32) -> Vec<u8> {
    const BYTES: u32 = 4;
    let dtype = DTYPES.iter().find(|(_, dtype)| *dtype == tensor.dtype).map_or(BYTES, |(number, _)| *number);
    let mut shape = tensor.shape.clone();
    shape.resize(SHAPE_SLOTS, 0);
    let head = [tensor.address, dtype, tensor.desc, 0, block << 16 | tensor.space as u32, tensor.shape.len() as u32];
    let mut value = [words(&head), words(&shape), words(&[0, tensor.bytes.len() as u32])].concat();
    value.extend(&tensor.bytes);
    value.resize(value.len().next_multiple_of(32), 0);
    value
}
