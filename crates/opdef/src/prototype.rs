//! An operator's prototype, as its host code records it.

use std::collections::BTreeMap;

use asctwin_arch::Chip;
use serde::{Deserialize, Serialize};

use crate::{Attribute, AttributeKind, Signature, family, snake_case};

/// All that the host code of a program has registered.
#[derive(Debug, Serialize, Deserialize)]
pub struct Description {
    pub operators: Vec<Prototype>,
    pub tiling_classes: Vec<TilingClass>,
}

/// What it takes to give the kernel a plain struct in place of a class of the host's macros.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TilingClass {
    /// The first argument of `REGISTER_TILING_DATA_CLASS`.
    pub owner: String,
    pub name: String,
    pub fields: Vec<TilingField>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TilingField {
    pub type_name: String,
    pub name: String,
    pub offset: usize,
    /// 0 unless it is an array.
    pub count: usize,
    pub nested: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Prototype {
    pub name: String,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub attributes: Vec<AttributeDef>,
    pub has_tiling: bool,
    pub infers_shape: bool,
    pub infers_dtype: bool,
    pub strict_formats: bool,
    /// Whether the kernel runs even if every output is empty.
    pub launches_empty: bool,
    /// The inputs whose values the host functions are registered to read.
    pub value_inputs: Vec<usize>,
    /// By the family of chips.
    pub configs: BTreeMap<String, Config>,
    /// The `ExtendCfgInfo` of the chosen chip.
    pub settings: BTreeMap<String, String>,
}

/// What differs from the prototype on one family of chips.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Config {
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub settings: BTreeMap<String, String>,
}

/// An `ops::Option`.
#[repr(u8)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Presence {
    Ignore,
    Optional,
    Required,
    Dynamic,
    Virtual,
    #[default]
    Unstated,
}

/// A declared input or output.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Port {
    pub name: String,
    pub presence: Presence,
    pub dtypes: Vec<u32>,
    pub formats: Vec<u32>,
    /// Whether each of its types goes with every combination of the other ports.
    pub any_dtype: bool,
    pub any_format: bool,
    /// The inputs that it follows.
    pub dtype_of: Option<String>,
    pub format_of: Option<String>,
    pub shape_of: Option<String>,
    pub value_depend: Presence,
    pub scalar: bool,
    pub scalar_list: bool,
    /// What `To` converts its scalars to: a type, or that of another input.
    pub to_dtype: Option<u32>,
    pub to_input: Option<String>,
    pub version: u32,
    pub computed_shape: bool,
    /// A word for each combination, or one for all.
    pub initial_values: Vec<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AttributeDef {
    pub name: String,
    pub kind: AttributeKind,
    pub presence: Presence,
    pub default: Option<Attribute>,
    pub version: u32,
}

impl AttributeDef {
    /// An optional attribute that states none is zero or empty.
    pub fn default_value(&self) -> Option<Attribute> {
        self.default.clone().or_else(|| (self.presence == Presence::Optional).then(|| self.kind.zero()))
    }
}

impl Port {
    pub fn is_optional(&self) -> bool {
        self.presence == Presence::Optional
    }

    pub fn is_list(&self) -> bool {
        self.presence == Presence::Dynamic
    }

    pub fn is_value_dependent(&self) -> bool {
        matches!(self.value_depend, Presence::Optional | Presence::Required)
    }

    pub fn initial_value(&self, signature: &Signature) -> Option<u64> {
        self.initial_values.get(signature.column).or(self.initial_values.first()).copied()
    }
}

impl Prototype {
    /// Applies what the prototype says of this chip's family; false if it does not name the family.
    pub fn specialise(&mut self, chip: &Chip) -> bool {
        self.specialise_for(&family(chip))
    }

    /// The same by the family's name, which may be one that the twin lacks.
    pub fn specialise_for(&mut self, family: &str) -> bool {
        let Some(config) = self.configs.get(family) else { return false };
        for (ports, changes) in [(&mut self.inputs, &config.inputs), (&mut self.outputs, &config.outputs)] {
            for port in ports {
                if let Some(change) = changes.iter().find(|change| change.name == port.name) {
                    let presence = if change.presence == Presence::Unstated { port.presence } else { change.presence };
                    *port = Port { presence, ..change.clone() };
                }
            }
        }
        self.settings = config.settings.clone();
        true
    }

    pub fn families(&self) -> impl Iterator<Item = &str> {
        self.configs.keys().map(String::as_str)
    }

    pub fn ports(&self) -> impl Iterator<Item = &Port> + Clone {
        self.inputs.iter().chain(&self.outputs)
    }

    /// Whether host code reads the values of an input.
    pub fn reads_values(&self, input: usize) -> bool {
        self.inputs[input].is_value_dependent() || self.value_inputs.contains(&input)
    }

    pub fn kernel_name(&self) -> String {
        self.setting_or_snake_case("opInterface.value")
    }

    pub fn kernel_file_stem(&self) -> String {
        self.setting_or_snake_case("opFile.value")
    }

    fn setting_or_snake_case(&self, key: &str) -> String {
        self.settings.get(key).cloned().unwrap_or_else(|| snake_case(&self.name))
    }
}
