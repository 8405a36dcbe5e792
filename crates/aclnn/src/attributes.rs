//! The values of attributes: as host code states them, and as it reads them.

use std::ffi::c_void;

use asctwin_opdef::{Attribute, AttributeKind};

use crate::foreign::{HostList, HostText};

/// What an `asctwin::op::Value` holds. A scalar is the one item of its list.
#[repr(C)]
pub struct ValueRecord<'a> {
    pub kind: AttributeKind,
    text: HostText<'a>,
    /// Booleans too.
    wholes: HostList<'a, i64>,
    reals: HostList<'a, f32>,
    /// How `wholes` divides into the rows of a list of lists.
    row_lengths: HostList<'a, usize>,
}

impl ValueRecord<'_> {
    pub fn value(&self) -> Attribute {
        let mut ints = self.wholes.items().iter().map(|&whole| Attribute::Int(whole));
        let mut flags = self.wholes.items().iter().map(|&whole| Attribute::Bool(whole != 0));
        let mut floats = self.reals.items().iter().map(|&real| Attribute::Float(real));
        let value = match self.kind {
            AttributeKind::Bool => flags.next(),
            AttributeKind::Int => ints.next(),
            AttributeKind::Float => floats.next(),
            AttributeKind::String => Some(Attribute::String(self.text.get())),
            AttributeKind::ListBool => Some(Attribute::List(flags.collect())),
            AttributeKind::ListInt => Some(Attribute::List(ints.collect())),
            AttributeKind::ListFloat => Some(Attribute::List(floats.collect())),
            AttributeKind::ListListInt => {
                let row = |&length: &usize| Attribute::List(ints.by_ref().take(length).collect());
                Some(Attribute::List(self.row_lengths.items().iter().map(row).collect()))
            }
        };
        value.unwrap_or_else(|| self.kind.zero())
    }
}

/// Host code reads attributes through untyped pointers, so each is stored as the framework stores it.
#[derive(Default)]
pub struct StoredAttributes {
    /// What the pointers lead to.
    blocks: Vec<Vec<u64>>,
    pub pointers: Vec<*const c_void>,
}

impl StoredAttributes {
    pub fn new<'a>(values: impl Iterator<Item = &'a Attribute>) -> Self {
        let mut stored = Self::default();
        for value in values {
            let bytes = stored.bytes_of(value);
            let address = stored.keep(&bytes);
            stored.pointers.push(address);
        }
        stored
    }

    fn bytes_of(&mut self, value: &Attribute) -> Vec<u8> {
        match value {
            Attribute::Bool(flag) => vec![(*flag).into()],
            Attribute::Int(number) => number.to_ne_bytes().into(),
            Attribute::Float(number) => number.to_ne_bytes().into(),
            Attribute::String(text) => text.as_bytes().into(),
            Attribute::List(items) => {
                let bytes = Vec::from_iter(items.iter().flat_map(|item| self.bytes_of(item)));
                // A `NodeList`.
                [self.keep(&bytes).expose_provenance(), items.len(), items.len()].map(usize::to_ne_bytes).concat()
            }
        }
    }

    /// Zeros follow the bytes: they end a text, and a scalar that is read as a wider type stays within its storage.
    fn keep(&mut self, bytes: &[u8]) -> *const c_void {
        let mut words = vec![0_u64; bytes.len() / size_of::<u64>() + 1];
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        let address = words.as_mut_ptr().cast_const().cast();
        self.blocks.push(words);
        address
    }
}
