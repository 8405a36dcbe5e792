use asctwin_arch::CoreKind;

use super::{DTYPES, FIFO_HEADER_BYTES, FIFO_MAGIC, POSITIONS, SHAPE_SLOTS, tag};
use crate::printf::{self, Dialect, Value, Wanted};
use crate::{Record, TensorDump, TimeStamp};

const BLOCK_MAGIC: u32 = 0x5aa5_bccd;
const BLOCK_HEADER_BYTES: usize = 32;
const BLOCK_BYTES: usize = 1 << 20;
const OVERFLOWED: u32 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Fifo(CoreKind),
    Blocks,
}

#[derive(Debug)]
pub struct CoreDump {
    pub form: Form,
    pub core: u32,
    pub records: Vec<Record>,
    /// What could not be read. All else is in `records`.
    pub problems: Vec<String>,
}

/// The error says why this is no dump file.
pub fn read(bytes: &[u8]) -> Result<Vec<CoreDump>, String> {
    let magic = Reader(bytes).words::<5>().map(|header| header[4]).ok_or("it is too short for a header")?;
    if magic == BLOCK_MAGIC {
        return Ok(read_blocks(bytes));
    }
    let kind = match (magic as u16, magic >> 16) {
        (FIFO_MAGIC, 0) => CoreKind::Cube,
        (FIFO_MAGIC, 1) => CoreKind::Vector,
        (FIFO_MAGIC, _) => return Err("it comes from SIMT code, which asctwin does not know".to_owned()),
        _ => return Err(format!("its magic number is {magic:#x}, not {FIFO_MAGIC:#x} or {BLOCK_MAGIC:#x}")),
    };
    let (header, records) = bytes.split_at_checked(FIFO_HEADER_BYTES).ok_or("its header is cut short")?;
    let [_, core] = Reader(header).words().unwrap_or_default();
    Ok(vec![read_core(Form::Fifo(kind), core, records)])
}

/// The blocks of cores that printed nothing have no header.
fn read_blocks(mut bytes: &[u8]) -> Vec<CoreDump> {
    let mut cores = Vec::new();
    let mut pitch = BLOCK_BYTES;
    while let Some([size, core, _, remaining, magic, state]) = Reader(bytes).words() {
        if magic == BLOCK_MAGIC {
            pitch = (size as usize).max(BLOCK_HEADER_BYTES);
            let used = (size.saturating_sub(remaining) as usize).min(bytes.len());
            let mut dump = read_core(Form::Blocks, core, bytes.get(BLOCK_HEADER_BYTES..used).unwrap_or_default());
            if state == OVERFLOWED {
                dump.problems.push("the device ran out of room, and dropped the last records".to_owned());
            }
            cores.push(dump);
        }
        bytes = bytes.get(pitch..).unwrap_or_default();
    }
    cores
}

fn read_core(form: Form, core: u32, bytes: &[u8]) -> CoreDump {
    let mut dump = CoreDump { form, core, records: Vec::new(), problems: Vec::new() };
    let (mut reader, mut shape) = (Reader(bytes), Vec::new());
    while reader.0.iter().any(|&byte| byte != 0) {
        let Some((tag, value)) = reader.words().and_then(|[tag, length]| Some((tag, reader.take(length as usize)?)))
        else {
            dump.problems.push("the last record is cut short".to_owned());
            break;
        };
        let record = match tag {
            tag::TEXT => read_text(form, value).map(Record::Text),
            tag::ASSERTION => read_text(form, value).map(Record::Assertion),
            tag::TENSOR => read_tensor(form, value, std::mem::take(&mut shape)).map(Record::Tensor),
            tag::TIME_STAMP => read_time_stamp(form, value).map(Record::TimeStamp),
            tag::SHAPE => {
                shape = Reader(value).shape().unwrap_or_default();
                continue;
            }
            _ => continue,
        };
        match record {
            Some(record) => dump.records.push(record),
            None => dump.problems.push(format!("a record with tag {tag} is damaged, or has an unknown type")),
        }
    }
    dump
}

/// Slots of 8 bytes, then strings. The first slot leads to the format, and each offset counts from its own slot.
fn read_text(form: Form, value: &[u8]) -> Option<Vec<u8>> {
    let value = value.get(if form == Form::Blocks { 0 } else { 8 }..)?;
    let slot = |at: usize| Reader(value.get(at..)?).long();
    let string = |at: usize| value.get(at.checked_add(slot(at)? as usize)?..)?.split(|&byte| byte == 0).next();
    let mut slots = (8..slot(0)? as usize).step_by(8);
    Some(printf::format(string(0)?, Dialect::Device, |wanted| {
        let at = slots.next()?;
        let bits = slot(at)?;
        Some(match wanted {
            Wanted::Integer | Wanted::Pointer => Value::Bits(bits),
            Wanted::Float | Wanted::Double if bits >> 32 == 0 => Value::Float(f32::from_bits(bits as u32).into()),
            Wanted::Float | Wanted::Double => Value::Float(f64::from_bits(bits)),
            Wanted::Text => Value::Text(string(at)?.to_vec()),
        })
    }))
}

fn read_tensor(form: Form, value: &[u8], mut shape: Vec<u32>) -> Option<TensorDump> {
    let mut reader = Reader(value);
    let [address, dtype, desc, _, position] = reader.words()?;
    let bytes = if form == Form::Blocks {
        reader.0.get(4..)?
    } else {
        shape = Some(reader.shape()?).filter(|own| !own.is_empty()).unwrap_or(shape);
        let [length] = reader.words()?;
        reader.take(length as usize)?
    };
    let (_, dtype) = *DTYPES.iter().find(|(number, _)| *number == dtype)?;
    Some(TensorDump {
        desc,
        address,
        dtype,
        space: *POSITIONS.get(position as u16 as usize)?,
        shape,
        bytes: bytes.into(),
    })
}

fn read_time_stamp(form: Form, value: &[u8]) -> Option<TimeStamp> {
    let mut reader = Reader(value);
    let ([id, _], cycle, pc) = (reader.words()?, reader.long()?, reader.long()?);
    Some(TimeStamp { id, cycle, pc, entry: if form == Form::Blocks { 0 } else { reader.long()? } })
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    fn words<const N: usize>(&mut self) -> Option<[u32; N]> {
        let (words, _) = self.take(4 * N)?.as_chunks();
        Some(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
    }

    fn long(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(self.take(8)?.try_into().ok()?))
    }

    /// A rank, the slots of the lengths, and a reserved word.
    fn shape(&mut self) -> Option<Vec<u32>> {
        let ([rank], lengths, [_]) = (self.words()?, self.words::<SHAPE_SLOTS>()?, self.words()?);
        Some(lengths.get(..rank as usize)?.to_vec())
    }
}
