//! Builds a layout from the members that `asctwin/operator/layout.h` lists.

use std::ffi::{CStr, c_char, c_void};

use asctwin_settings::tiling::{Field, FieldKind, Layout};

/// Calls `asctwin_tiling_member` for one struct, and then for each of its members.
pub type StructDescriber = unsafe extern "C" fn(builder: *mut c_void);

#[repr(u8)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "only C++ makes them")]
pub enum MemberRole {
    /// The struct itself.
    Whole,
    /// A nested struct, or a base class with no name. Its members follow, at a greater depth.
    Group,
    Value,
    BitField,
}

#[repr(C)]
pub struct StructMember {
    pub role: MemberRole,
    pub depth: usize,
    pub name: *const c_char,
    pub type_name: *const c_char,
    pub kind: FieldKind,
    pub offset: usize,
    pub width: usize,
    pub count: usize,
    pub is_array: bool,
    /// Given if the elements are structs.
    pub element: Option<unsafe extern "C" fn(builder: *mut c_void)>,
}

#[derive(Default)]
struct Builder {
    layout: Layout,
    /// The depth of each open group, and what it adds to a path.
    groups: Vec<(usize, String)>,
}

/// # Safety
/// `describer` is an instance of `asctwin::op::DescribeStruct`.
pub unsafe fn describe(describer: StructDescriber, offset: usize) -> Layout {
    let mut builder = Builder { layout: Layout { offset, ..Layout::default() }, groups: Vec::new() };
    // SAFETY: it only hands the pointer back to `asctwin_tiling_member`.
    unsafe { describer((&raw mut builder).cast()) };
    builder.layout
}

/// # Safety
/// `builder` is what the describer was given, and the member's names are C strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_tiling_member(builder: *mut c_void, member: &StructMember) {
    // SAFETY: the caller's promise.
    let (Builder { layout, groups }, [name, type_name]) = unsafe {
        let text = |letters| CStr::from_ptr(letters).to_string_lossy().into_owned();
        (&mut *builder.cast::<Builder>(), [member.name, member.type_name].map(text))
    };
    let StructMember { depth, kind, width, count, .. } = *member;
    groups.retain(|group| group.0 < depth);
    // The host's macros keep each field under a longer name.
    let name = name.trim_start_matches("asctwinField_");
    let path = groups.iter().map(|group| group.1.as_str()).chain([name]).collect::<String>();
    let offset = layout.offset + member.offset;
    match (member.role, member.element) {
        (MemberRole::Whole, _) => (layout.name, layout.bytes) = (unqualified(&type_name).to_owned(), width),
        (MemberRole::Group, _) => {
            groups.push((depth, if name.is_empty() { String::new() } else { format!("{name}.") }))
        }
        (MemberRole::BitField, _) => layout.has_bit_fields = true,
        (MemberRole::Value, None) => layout.fields.push(Field { path, type_name, kind, offset, width, count }),
        (MemberRole::Value, Some(describer)) => {
            for index in 0..count {
                // SAFETY: the caller's promise.
                let nested = unsafe { describe(describer, offset + index * width) };
                let path = if member.is_array { format!("{path}[{index}]") } else { path.clone() };
                layout.has_bit_fields |= nested.has_bit_fields;
                let rename = |field: Field| Field { path: format!("{path}.{}", field.path), ..field };
                layout.fields.extend(nested.fields.into_iter().map(rename));
            }
        }
    }
}

fn unqualified(type_name: &str) -> &str {
    let head = type_name.split('<').next().unwrap_or(type_name);
    &type_name[head.rfind([':', ' ']).map_or(0, |last| last + 1)..]
}
