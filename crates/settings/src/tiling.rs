//! Tiling data, with the structs that the host wrote it as.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TilingData {
    pub bytes: Vec<u8>,
    /// Bytes that were copied with no type have none.
    pub layouts: Vec<Layout>,
}

/// A struct at its place in the data. Offsets count from the start of the data.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    pub name: String,
    pub offset: usize,
    pub bytes: usize,
    /// Those of nested structs too.
    pub fields: Vec<Field>,
    /// Then bytes outside every field need not be padding.
    pub has_bit_fields: bool,
}

/// A number, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// As in `rows[2].count`.
    pub path: String,
    pub type_name: String,
    pub kind: FieldKind,
    pub offset: usize,
    /// The bytes of one element.
    pub width: usize,
    pub count: usize,
}

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FieldKind {
    Signed,
    Unsigned,
    Float,
    Other,
}

impl Layout {
    pub fn end(&self) -> usize {
        self.offset + self.bytes
    }
}

impl Field {
    pub fn end(&self) -> usize {
        self.offset + self.width * self.count
    }
}
