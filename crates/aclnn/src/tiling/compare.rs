//! Where a kernel's struct would read something other than what the host wrote.

use std::ops::Range;

use asctwin_settings::tiling::{Field, FieldKind, Layout, TilingData};

/// One element of a field of the kernel's.
pub struct Difference {
    /// Within the kernel's struct.
    pub bytes: Range<usize>,
    pub message: String,
    /// The host has only padding there, which a struct may spell out as a field of its own.
    pub is_padding: bool,
}

pub fn differences(kernel: &Layout, data: &TilingData) -> Vec<Difference> {
    if kernel.end() <= data.bytes.len() && data.layouts.iter().any(|host| host.fields == kernel.fields) {
        return Vec::new();
    }
    let (mut found, mut agreed) = (Vec::new(), vec![false; kernel.bytes]);
    for field in &kernel.fields {
        for (index, offset) in (field.offset..field.end()).step_by(field.width).enumerate() {
            let bytes = offset - kernel.offset..offset - kernel.offset + field.width;
            let Some((clause, is_padding)) = (Element { kernel, field, offset, data }).fault() else {
                agreed[bytes].fill(true);
                continue;
            };
            let subscript = if field.count > 1 { format!("[{index}]") } else { String::new() };
            let Field { path, type_name, .. } = field;
            let name = format!("{}::{path}{subscript}", kernel.name);
            let message =
                format!("the kernel reads the tiling field `{name}` ({type_name}) at offset {offset}, {clause}");
            found.push(Difference { bytes, message, is_padding });
        }
    }
    // One member of a union that fits is enough.
    found.retain(|difference| !agreed[difference.bytes.clone()].contains(&true));
    found
}

/// As in "the 8 bytes of tiling data that the host wrote as `Plan`".
pub fn what_the_host_wrote(data: &TilingData) -> String {
    let names: Vec<_> = data.layouts.iter().map(|layout| format!("`{}`", layout.name)).collect();
    let structs = if names.is_empty() { String::new() } else { format!(" as {}", names.join(" and ")) };
    format!("the {} bytes of tiling data that the host wrote{structs}", data.bytes.len())
}

struct Element<'a> {
    kernel: &'a Layout,
    field: &'a Field,
    offset: usize,
    data: &'a TilingData,
}

impl Element<'_> {
    /// What is wrong, and whether it is only that the host has padding there.
    fn fault(&self) -> Option<(String, bool)> {
        let Self { field, offset, data, .. } = *self;
        if offset + field.width > data.bytes.len() {
            // Explicit padding at the end of a struct is not missed.
            let is_padding = is_raw_bytes(field) && offset < data.bytes.len().next_multiple_of(size_of::<u64>());
            return Some((format!("past {}", what_the_host_wrote(data)), is_padding));
        }
        let host = data.layouts.iter().find(|host| (host.offset..host.end()).contains(&offset))?;
        let there: Vec<_> = host.fields.iter().filter(|other| (other.offset..other.end()).contains(&offset)).collect();
        let namesake = self.namesake(host);
        let elsewhere =
            namesake.map(|it| format!("; its `{}` is at offset {}", it.path, it.offset)).unwrap_or_default();
        let Some(first) = there.first() else {
            let is_missing = namesake.is_some() || !(host.has_bit_fields || is_raw_bytes(field));
            let clause = format!("where the host's `{}` has padding{elsewhere}", host.name);
            return is_missing.then_some((clause, namesake.is_none()));
        };
        if there.iter().any(|other| self.names_agree(other, namesake) && self.types_agree(other)) {
            return None;
        }
        let Field { path, type_name, .. } = first;
        let start = if first.offset == offset { String::new() } else { format!(" from offset {}", first.offset) };
        let elsewhere = if namesake == Some(first) { "" } else { &elsewhere };
        let is_sign = first.width == field.width
            && first.kind != field.kind
            && ![first.kind, field.kind].contains(&FieldKind::Float);
        let sign = if is_sign && self.names_agree(first, namesake) {
            ", with a value that has another sign there"
        } else {
            ""
        };
        Some((format!("where the host's `{}` has `{path}` ({type_name}){start}{sign}{elsewhere}", host.name), false))
    }

    /// The host's field of the same name, if there is no doubt which that is.
    fn namesake<'h>(&self, host: &'h Layout) -> Option<&'h Field> {
        let mut alike = host.fields.iter().filter(|other| same_name(leaf(other), leaf(self.field)));
        let only = alike.next().filter(|_| alike.next().is_none());
        let is_only_ours =
            self.kernel.fields.iter().filter(|other| same_name(leaf(other), leaf(self.field))).count() == 1;
        host.fields.iter().find(|other| same_name(&other.path, &self.field.path)).or(only.filter(|_| is_only_ours))
    }

    /// Fields may be named differently on the two sides, as long as no name is at two places.
    fn names_agree(&self, other: &Field, namesake: Option<&Field>) -> bool {
        let (ours, theirs) = (format!(".{}", self.field.path), format!(".{}", other.path));
        // Either struct may be nested in the other.
        if ours.ends_with(&theirs) || theirs.ends_with(&ours) || namesake == Some(other) {
            return other.offset == self.field.offset;
        }
        namesake.is_none() && !self.kernel.fields.iter().any(|ours| same_name(&ours.path, &other.path))
    }

    fn types_agree(&self, other: &Field) -> bool {
        use FieldKind::{Other, Signed, Unsigned};
        let Self { field, offset, data, .. } = *self;
        let is_same_element = other.width == field.width && (offset - other.offset).is_multiple_of(other.width);
        let reads_alike = match (field.kind, other.kind) {
            (Signed, Unsigned) | (Unsigned, Signed) => data.bytes[offset + field.width - 1].cast_signed() >= 0,
            (ours, theirs) => ours == theirs || ours == Other || theirs == Other,
        };
        is_same_element && reads_alike
            || !same_name(leaf(field), leaf(other)) && [field, other].into_iter().any(is_raw_bytes)
    }
}

/// Such an array stands for padding, or for a struct that this side does not know.
fn is_raw_bytes(field: &Field) -> bool {
    field.width == 1 && field.type_name.ends_with(']')
}

fn leaf(field: &Field) -> &str {
    field.path.rsplit('.').next().unwrap_or(&field.path)
}

/// `tile_count` is `tileCount`, but `m` is not `M`.
fn same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|&letter| letter != b'_').map(|letter| letter.to_ascii_lowercase())
    }
    one == other || one.contains('_') != other.contains('_') && letters(one).eq(letters(other))
}
