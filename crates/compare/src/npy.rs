//! NumPy's `.npy` format: a magic string, a header that is a Python dictionary, and the elements.

use anyhow::{Context, Result, ensure};
use asctwin_arch::DType;

use crate::{Shape, Tensor};

pub const MAGIC: &[u8] = b"\x93NUMPY";
const HEADER_ALIGNMENT: usize = 64;

const CODES: &[(&str, DType)] = &[
    ("b1", DType::Bool),
    ("i1", DType::I8),
    ("i2", DType::I16),
    ("i4", DType::I32),
    ("i8", DType::I64),
    ("u1", DType::U8),
    ("u2", DType::U16),
    ("u4", DType::U32),
    ("u8", DType::U64),
    ("f2", DType::F16),
    ("f4", DType::F32),
    ("f8", DType::F64),
    // NumPy has no such type, and saves that of `ml_dtypes` as two opaque bytes.
    ("V2", DType::Bf16),
];

pub fn decode(file: &[u8]) -> Result<Tensor> {
    let (header, data) = split(file).context("its header is cut short")?;
    let descr = entry(header, "descr", "'", "'").context("it does not hold an array of plain numbers")?;
    let code = descr.trim_start_matches(['<', '>', '|', '=']);
    let known = CODES.iter().find(|(known, _)| *known == code);
    let dtype = known.with_context(|| format!("its dtype `{descr}` is not one that a kernel has"))?.1;
    let shape: Shape = entry(header, "shape", "(", ")").context("its header gives no shape")?.parse()?;

    let size = dtype.size() as usize;
    let mut bytes = Tensor::new(dtype, shape.clone(), data.to_vec())?.bytes().to_vec();
    if descr.starts_with('>') {
        bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
    }
    if value_of(header, "fortran_order").is_some_and(|value| value.starts_with("True")) {
        let column_major = |index| {
            let coordinates = shape.coordinates(index);
            coordinates.iter().zip(shape.iter()).rev().fold(0, |place, (at, dim)| place * dim + at)
        };
        bytes = (0..shape.elements()).flat_map(|index| &bytes[column_major(index) * size..][..size]).copied().collect();
    }
    Tensor::new(dtype, shape, bytes)
}

fn split(file: &[u8]) -> Option<(&str, &[u8])> {
    let (version, rest) = file.strip_prefix(MAGIC)?.split_at_checked(2)?;
    let (length, rest) = rest.split_at_checked(if version[0] == 1 { 2 } else { 4 })?;
    let length = length.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
    let (header, data) = rest.split_at_checked(length)?;
    Some((str::from_utf8(header).ok()?, data))
}

/// All of the header that follows a key.
fn value_of<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    Some(header.split_once(&format!("'{key}':"))?.1.trim_start())
}

/// The text between `open` and `close` that follows a key.
fn entry<'a>(header: &'a str, key: &str, open: &str, close: &str) -> Option<&'a str> {
    Some(value_of(header, key)?.strip_prefix(open)?.split_once(close)?.0)
}

/// The types that NumPy lacks are widened, which keeps every value.
pub fn encode(tensor: &Tensor) -> Result<Vec<u8>> {
    match tensor.dtype() {
        DType::Bf16 => return encode(&tensor.recast(DType::F32, tensor.shape().clone())),
        DType::I4 => return encode(&tensor.recast(DType::I8, tensor.shape().clone())),
        _ => {}
    }
    let code = CODES.iter().find(|(_, dtype)| *dtype == tensor.dtype()).map_or("u1", |(code, _)| code);
    let dims: String = tensor.shape().iter().map(|dim| format!("{dim},")).collect();
    let dictionary = format!("{{'descr': '<{code}', 'fortran_order': False, 'shape': ({dims}), }}");
    let preamble = MAGIC.len() + 4;
    let length = (preamble + dictionary.len() + 1).next_multiple_of(HEADER_ALIGNMENT) - preamble;
    ensure!(length <= usize::from(u16::MAX), "the shape has too many axes");
    let header = format!("{dictionary:<0$}\n", length - 1);
    Ok([MAGIC, &[1, 0], &(length as u16).to_le_bytes(), header.as_bytes(), tensor.bytes()].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(header: &str, data: &[u8]) -> Vec<u8> {
        [MAGIC, &[1, 0, header.len() as u8, 0], header.as_bytes(), data].concat()
    }

    #[test]
    fn column_major_and_big_endian_files_give_the_same_tensor() {
        let header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }";
        let tensor = decode(&file(header, &[0, 0, 0, 3, 0, 1, 0, 4, 0, 2, 0, 5])).unwrap();
        assert_eq!(tensor, Tensor::from_fn(DType::I16, Shape(vec![2, 3]), |index| index as f64));
        assert_eq!(decode(&encode(&tensor).unwrap()).unwrap(), tensor);
    }

    #[test]
    fn the_keys_may_come_in_any_order() {
        let header = "{'shape': (2, 2), 'descr': '|u1', 'fortran_order': True}";
        assert_eq!(decode(&file(header, &[0, 2, 1, 3])).unwrap().bytes(), [0, 1, 2, 3]);
    }

    #[test]
    fn a_cut_file_and_a_pickle_are_refused() {
        let cut = decode(&file("{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }", &[0; 7]));
        assert_eq!(cut.unwrap_err().to_string(), "it holds 7 bytes, but float32 [2] takes 8 bytes");
        let pickle = decode(&file("{'descr': '|O', 'fortran_order': False, 'shape': (), }", &[]));
        assert!(pickle.unwrap_err().to_string().contains("`|O`"));
    }
}
