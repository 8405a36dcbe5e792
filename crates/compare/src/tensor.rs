use std::fmt;
use std::ops::{Deref, DerefMut};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use asctwin_arch::DType;
use serde::{Deserialize, Serialize};

use crate::element::{dtype_name, integer_at, number_at, put_integer, put_number};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shape(pub Vec<usize>);

impl Shape {
    /// Saturates, so that an absurd shape is refused for its size.
    pub fn elements(&self) -> usize {
        self.iter().fold(1, |count, &dim| count.saturating_mul(dim))
    }

    /// A flat array takes any shape of its size, and axes of size 1 do not matter. Other shapes have to agree.
    pub fn holds_same_layout(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|shape| shape.iter().filter(|&&dim| dim != 1).collect::<Vec<_>>());
        ours == theirs || self.elements() == other.elements() && ours.len().min(theirs.len()) <= 1
    }

    /// The last axis that is longer than 1, unless that is the only one.
    pub(crate) fn row_width(&self) -> Option<usize> {
        self.iter().rfind(|&&dim| dim > 1).copied().filter(|&width| width < self.elements())
    }

    /// The coordinates of the element at `index` in row-major order.
    pub fn coordinates(&self, mut index: usize) -> Self {
        let mut coordinates = self.clone();
        for dim in coordinates.iter_mut().rev() {
            (*dim, index) = (index % *dim, index / *dim);
        }
        coordinates
    }
}

impl Deref for Shape {
    type Target = Vec<usize>;

    fn deref(&self) -> &Vec<usize> {
        &self.0
    }
}

impl DerefMut for Shape {
    fn deref_mut(&mut self) -> &mut Vec<usize> {
        &mut self.0
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.0)
    }
}

/// Takes `8,2048`, `8x2048`, `[8, 2048]` and `(8, 2048)`; `[]` is a scalar.
impl FromStr for Shape {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let inner = text.trim().trim_start_matches(['[', '(']).trim_end_matches([']', ')']);
        let dims = inner.split([',', '，', 'x', 'X', '×', '*', ' ']).filter(|dim| !dim.is_empty()).map(str::parse);
        let dims = dims.collect::<Result<_, _>>().ok();
        dims.map(Self).with_context(|| format!("`{text}` is not a shape; write whole numbers, as in 8,2048"))
    }
}

/// Dense, row-major and little-endian.
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    dtype: DType,
    shape: Shape,
    bytes: Vec<u8>,
}

impl Tensor {
    pub fn new(dtype: DType, shape: Shape, bytes: Vec<u8>) -> Result<Self> {
        let (held, needed) = (bytes.len() as u64, dtype.bytes_of(shape.elements() as u64));
        ensure!(held == needed, "it holds {held} bytes, but {} {shape} takes {needed} bytes", dtype_name(dtype));
        Ok(Self { dtype, shape, bytes })
    }

    fn zeros(dtype: DType, shape: Shape) -> Self {
        Self { dtype, bytes: vec![0; dtype.bytes_of(shape.elements() as u64) as usize], shape }
    }

    /// Rounds each value to the type.
    pub fn from_fn(dtype: DType, shape: Shape, mut value: impl FnMut(usize) -> f64) -> Self {
        let mut tensor = Self::zeros(dtype, shape);
        (0..tensor.len()).for_each(|index| put_number(dtype, &mut tensor.bytes, index, value(index)));
        tensor
    }

    /// Our values, repeated or cut to fill another shape, and converted to another type.
    pub fn recast(&self, dtype: DType, shape: Shape) -> Self {
        let count = self.len();
        if self.dtype.is_float() || dtype.is_float() {
            return Self::from_fn(dtype, shape, |index| self.number(index % count));
        }
        let mut tensor = Self::zeros(dtype, shape);
        (0..tensor.len()).for_each(|index| put_integer(dtype, &mut tensor.bytes, index, self.integer(index % count)));
        tensor
    }

    pub fn reshaped(self, shape: Shape) -> Result<Self> {
        Self::new(self.dtype, shape, self.bytes)
    }

    pub fn dtype(&self) -> DType {
        self.dtype
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn len(&self) -> usize {
        self.shape.elements()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn number(&self, index: usize) -> f64 {
        number_at(self.dtype, &self.bytes, index)
    }

    /// Exact, where `number` rounds above 2^53. Not for floats.
    pub fn integer(&self, index: usize) -> i128 {
        integer_at(self.dtype, &self.bytes, index)
    }

    /// The value with as few digits as tell it from its neighbours in a `float`.
    pub fn spell(&self, index: usize) -> String {
        match self.dtype {
            DType::F64 => format!("{:?}", self.number(index)),
            dtype if dtype.is_float() => format!("{:?}", self.number(index) as f32),
            _ => self.integer(index).to_string(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_are_read_as_people_type_them() {
        for text in ["8,2048", "[8, 2048]", "(8, 2048,)", "8x2048", "8，2048"] {
            assert_eq!(text.parse::<Shape>().unwrap().0, [8, 2048], "{text}");
        }
        assert!("8,-1".parse::<Shape>().is_err());
        assert_eq!(Shape(vec![2, 3, 4]).coordinates(17).to_string(), "[1, 1, 1]");
    }

    #[test]
    fn narrow_and_wide_integers_keep_their_values() {
        let nibbles = Tensor::from_fn(DType::I4, Shape(vec![3]), |index| [-8.0, 7.0, -1.0][index]);
        assert_eq!(nibbles.bytes(), [0x78, 0x0F]);
        assert_eq!(nibbles.recast(DType::I64, Shape(vec![4])).integer(3), -8);
        let wide = Tensor::new(DType::U64, Shape(vec![1]), vec![0xFF; 8]).unwrap();
        assert_eq!(wide.spell(0), u64::MAX.to_string());
    }
}
