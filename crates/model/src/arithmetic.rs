//! Integer arithmetic of the kernel's own code whose result is not the mathematical one.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntegerType {
    pub bits: u32,
    pub signed: bool,
}

impl IntegerType {
    /// The value of this type that has the same low bits as `value`.
    pub fn wrap(self, value: i128) -> i128 {
        let unused = 128 - self.bits;
        if self.signed { value << unused >> unused } else { ((value as u128) << unused >> unused) as i128 }
    }
}

impl fmt::Display for IntegerType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}int{}_t", if self.signed { "" } else { "u" }, self.bits)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add(i128, i128),
    Subtract(i128, i128),
    Multiply(i128, i128),
    Negate(i128),
    /// A value, and a count that is negative or no less than its width.
    Shift(i128, i128),
    /// A conversion to a narrower type.
    Narrow(i128),
}

#[derive(Clone, Copy, Debug)]
pub struct Overflow {
    pub arithmetic: Arithmetic,
    pub result_type: IntegerType,
}
