//! Makes a prototype of what the builders of `register/op_def.h` have recorded.

use std::ffi::c_void;

use asctwin_opdef::{AttributeDef, AttributeKind, Config, Port, Presence, Prototype};
use half::f16;

use crate::attributes::ValueRecord;
use crate::foreign::{HostList, HostText};
use crate::functions::{Functions, HostCallbacks};

/// Constructs an `ops::OpDef`, and hands `definition` to `asctwin_define_operator` and `asctwin_define_config`.
pub type PrototypeMaker = unsafe extern "C-unwind" fn(definition: *mut c_void);

#[derive(Default)]
pub struct Definition {
    pub prototype: Prototype,
    pub functions: Functions,
    /// Why it cannot be used.
    pub flaw: Option<String>,
}

impl Definition {
    /// # Safety
    /// `maker` is that of an `OP_ADD`.
    pub unsafe fn made_by(maker: PrototypeMaker) -> Self {
        let mut definition = Self::default();
        // SAFETY: it only hands the pointer back.
        unsafe { maker((&raw mut definition).cast()) };
        definition
    }
}

/// An `ops::OpParamDef`: see `Port`. An empty text is none.
#[repr(C)]
pub struct PortRecord<'a> {
    name: HostText<'a>,
    presence: Presence,
    dtypes: HostList<'a, u32>,
    formats: HostList<'a, u32>,
    any_dtype: bool,
    any_format: bool,
    dtype_of: HostText<'a>,
    format_of: HostText<'a>,
    shape_of: HostText<'a>,
    value_depend: Presence,
    scalar: bool,
    scalar_list: bool,
    has_to_dtype: bool,
    to_dtype: u32,
    to_input: HostText<'a>,
    version: u32,
    computed_shape: bool,
    initial_values: HostList<'a, InitialValue>,
}

fn ports(records: &HostList<PortRecord>) -> Vec<Port> {
    let port = |record: &PortRecord| Port {
        name: record.name.get(),
        presence: record.presence,
        dtypes: record.dtypes.items().to_vec(),
        formats: record.formats.items().to_vec(),
        any_dtype: record.any_dtype,
        any_format: record.any_format,
        dtype_of: record.dtype_of.unless_empty(),
        format_of: record.format_of.unless_empty(),
        shape_of: record.shape_of.unless_empty(),
        value_depend: record.value_depend,
        scalar: record.scalar,
        scalar_list: record.scalar_list,
        to_dtype: record.has_to_dtype.then_some(record.to_dtype),
        to_input: record.to_input.unless_empty(),
        version: record.version,
        computed_shape: record.computed_shape,
        initial_values: record.initial_values.items().iter().map(InitialValue::word).collect(),
    };
    records.items().iter().map(port).collect()
}

/// An `ops::ScalarType`.
#[repr(u8)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "only C++ makes them")]
pub enum InitialType {
    U64,
    I64,
    U32,
    I32,
    U16,
    I16,
    U8,
    I8,
    F32,
    F16,
}

/// An `ops::ScalarVar`: one number, converted in both ways.
#[repr(C)]
pub struct InitialValue {
    of_type: InitialType,
    whole: u64,
    real: f32,
}

impl InitialValue {
    /// An output is filled with the bytes of this type, whatever its own.
    fn word(&self) -> u64 {
        let (bits, width) = match self.of_type {
            InitialType::U64 | InitialType::I64 => (self.whole, 64),
            InitialType::U32 | InitialType::I32 => (self.whole, 32),
            InitialType::U16 | InitialType::I16 => (self.whole, 16),
            InitialType::U8 | InitialType::I8 => (self.whole, 8),
            InitialType::F32 => (self.real.to_bits().into(), 32),
            InitialType::F16 => (f16::from_f32(self.real).to_bits().into(), 16),
        };
        let element = bits & u64::MAX >> (64 - width);
        (0..64).step_by(width).fold(0, |word, shift| word | element << shift)
    }
}

/// An `ops::OpAttrDef`.
#[repr(C)]
pub struct AttributeRecord<'a> {
    name: HostText<'a>,
    presence: Presence,
    version: u32,
    has_kind: bool,
    kind: AttributeKind,
    has_default: bool,
    default_value: ValueRecord<'a>,
}

/// An `ops::OpDef`, but for its configs.
#[repr(C)]
pub struct OperatorRecord<'a> {
    name: HostText<'a>,
    inputs: HostList<'a, PortRecord<'a>>,
    outputs: HostList<'a, PortRecord<'a>>,
    attributes: HostList<'a, AttributeRecord<'a>>,
    strict_formats: bool,
    launches_empty: bool,
    callbacks: HostCallbacks,
}

/// # Safety
/// `definition` is what a `PrototypeMaker` was given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_define_operator(definition: *mut c_void, record: &OperatorRecord) {
    // SAFETY: the caller's promise.
    let Definition { prototype, functions, flaw } = unsafe { &mut *definition.cast() };
    let attribute = |record: &AttributeRecord| AttributeDef {
        name: record.name.get(),
        kind: record.kind,
        presence: record.presence,
        default: (record.has_default && record.default_value.kind == record.kind).then(|| record.default_value.value()),
        version: record.version,
    };
    prototype.name = record.name.get();
    (prototype.inputs, prototype.outputs) = (ports(&record.inputs), ports(&record.outputs));
    prototype.attributes = record.attributes.items().iter().map(attribute).collect();
    (prototype.strict_formats, prototype.launches_empty) = (record.strict_formats, record.launches_empty);
    functions.callbacks = record.callbacks;
    let untyped = record.attributes.items().iter().find(|attribute| !attribute.has_kind);
    *flaw = untyped.map(|it| format!("the attribute `{}` of {} has no type", it.name.get(), prototype.name));
}

/// One `ExtendCfgInfo`, or an entry of a platform.
#[repr(C)]
pub struct SettingRecord<'a> {
    pub key: HostText<'a>,
    pub value: HostText<'a>,
}

/// A later config of one family, or setting of one key, takes the place of the earlier.
///
/// # Safety
/// As for `asctwin_define_operator`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_define_config(
    definition: *mut c_void,
    family: HostText,
    inputs: HostList<PortRecord>,
    outputs: HostList<PortRecord>,
    settings: HostList<SettingRecord>,
) {
    // SAFETY: the caller's promise.
    let Definition { prototype, .. } = unsafe { &mut *definition.cast() };
    let settings = settings.items().iter().map(|setting| (setting.key.get(), setting.value.get())).collect();
    prototype.configs.insert(family.get(), Config { inputs: ports(&inputs), outputs: ports(&outputs), settings });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_initial_value_repeats_in_its_own_width() {
        let word = |of_type, whole: i64, real| InitialValue { of_type, whole: whole as u64, real }.word();
        assert_eq!(word(InitialType::F16, 1, 1.0), 0x3c00_3c00_3c00_3c00);
        assert_eq!(word(InitialType::I32, -2, -2.0), 0xffff_fffe_ffff_fffe);
        assert_eq!(word(InitialType::U64, 7, 7.0), 7);
    }
}
