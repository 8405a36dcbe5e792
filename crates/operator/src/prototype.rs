//! An operator's prototype, as its host code records it, and the combinations of types that follow from it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use asctwin_compare::dtype_name;
use asctwin_model::{Chip, UnknownChip};
use serde::Deserialize;
use serde_json::Value;

use crate::attribute::{Attribute, AttributeKind};
use crate::codes::{FORMAT_ND, dtype_macro, dtype_of};

/// The values of `ops::Option`.
const OPTIONAL: u8 = 1;
const REQUIRED: u8 = 2;
const DYNAMIC: u8 = 3;

/// What the planner says of the host code that it was linked with.
#[derive(Debug, Deserialize)]
pub struct Description {
    pub operators: Vec<Prototype>,
    pub tiling_classes: Vec<TilingClass>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct TilingClass {
    /// The first argument of `REGISTER_TILING_DATA_CLASS`.
    pub owner: String,
    pub name: String,
    pub fields: Vec<TilingField>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct TilingField {
    #[serde(rename = "type")]
    pub type_name: String,
    pub name: String,
    pub offset: usize,
    /// 0 unless it is an array.
    pub count: usize,
    pub nested: bool,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Prototype {
    pub name: String,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub attributes: Vec<AttributeDef>,
    pub has_tiling: bool,
    pub infers_shape: bool,
    pub infers_dtype: bool,
    #[serde(default)]
    pub strict_formats: bool,
    value_inputs: Vec<usize>,
    core: Core,
    /// The `ExtendCfgInfo` of the chosen chip.
    #[serde(skip)]
    settings: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Deserialize)]
struct Core {
    configs: BTreeMap<String, Config>,
    launches_empty: bool,
}

#[derive(Clone, Debug, Deserialize)]
struct Config {
    inputs: Vec<Port>,
    outputs: Vec<Port>,
    settings: BTreeMap<String, String>,
}

/// A declared input or output.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Port {
    pub name: String,
    option: Option<u8>,
    dtypes: Vec<u32>,
    formats: Vec<u32>,
    any_dtype: bool,
    any_format: bool,
    dtype_of: Option<String>,
    format_of: Option<String>,
    pub shape_of: Option<String>,
    value_depend: Option<u8>,
    pub scalar: bool,
    pub scalar_list: bool,
    /// What `To` converts its scalars to: a type, or that of another input.
    pub to_dtype: Option<u32>,
    pub to_input: Option<String>,
    pub version: u32,
    pub computed_shape: bool,
    initial_values: Vec<u64>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct AttributeDef {
    pub name: String,
    pub kind: AttributeKind,
    option: Option<u8>,
    default: Option<Value>,
    #[serde(default)]
    pub version: u32,
}

/// One combination: the codes of a type and a format for each input, and then each output.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub dtypes: Vec<u32>,
    pub formats: Vec<u32>,
    /// Its place in the parallel lists of the prototype.
    pub column: usize,
    /// The value of the kernel's macro `DETERMINISTIC_MODE`.
    pub deterministic: bool,
}

impl Signature {
    pub fn describe(&self) -> String {
        let name = |&code: &u32| dtype_of(code).map_or(dtype_macro(code), dtype_name);
        self.dtypes.iter().map(name).collect::<Vec<_>>().join(", ")
    }
}

impl AttributeDef {
    /// An optional attribute that states none is zero or empty.
    pub fn default_value(&self) -> Option<Attribute> {
        match &self.default {
            Some(value) => self.kind.read(value).ok(),
            None => (self.option == Some(OPTIONAL)).then(|| self.kind.zero()),
        }
    }
}

impl Port {
    pub fn is_optional(&self) -> bool {
        self.option == Some(OPTIONAL)
    }

    pub fn is_list(&self) -> bool {
        self.option == Some(DYNAMIC)
    }

    pub fn is_value_dependent(&self) -> bool {
        matches!(self.value_depend, Some(OPTIONAL | REQUIRED))
    }

    pub fn initial_value(&self, signature: &Signature) -> Option<u64> {
        self.initial_values.get(signature.column).or(self.initial_values.first()).copied()
    }
}

/// The name that `AddConfig` and a project's folders give to a chip's family.
pub fn family(chip: &Chip) -> String {
    chip.family.to_ascii_lowercase()
}

/// Takes a family's name too, as projects write it.
pub fn chip_named(name: &str) -> Result<&'static Chip, UnknownChip> {
    Chip::named(name)
        .or_else(|unknown| Chip::all().iter().find(|chip| family(chip) == name.to_ascii_lowercase()).ok_or(unknown))
}

/// `Conv2DCustom` gives `conv2_d_custom`, and `GRUCell` gives `gru_cell`.
pub fn snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let starts_word = |at: usize| {
        let next_is_small = letters.get(at + 1).is_some_and(char::is_ascii_lowercase);
        at > 0 && letters[at].is_ascii_uppercase() && (!letters[at - 1].is_ascii_uppercase() || next_is_small)
    };
    let spelled = |at| starts_word(at).then_some('_').into_iter().chain([letters[at].to_ascii_lowercase()]);
    (0..letters.len()).flat_map(spelled).collect()
}

impl Prototype {
    /// Applies what the prototype says of this chip's family; false if it does not name the family.
    pub fn specialise(&mut self, chip: &Chip) -> bool {
        let Some(config) = self.core.configs.get(&family(chip)) else { return false };
        for (ports, changes) in [(&mut self.inputs, &config.inputs), (&mut self.outputs, &config.outputs)] {
            for port in ports {
                if let Some(change) = changes.iter().find(|change| change.name == port.name) {
                    *port = Port { option: change.option.or(port.option), ..change.clone() };
                }
            }
        }
        self.settings = config.settings.clone();
        true
    }

    pub fn families(&self) -> impl Iterator<Item = &str> {
        self.core.configs.keys().map(String::as_str)
    }

    pub fn launches_empty(&self) -> bool {
        self.core.launches_empty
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

    /// Parallel lists give one combination for each place; `DataTypeList` and `FormatList` go with every place.
    pub fn signatures(&self) -> Result<Vec<Signature>> {
        let ports: Vec<_> = self.ports().collect();
        let dtypes = ports.iter().map(|port| Choice::new(port, &port.dtypes, port.any_dtype, &port.dtype_of));
        let formats = ports.iter().map(|port| match port.formats.is_empty() {
            true => Choice::new(port, &[FORMAT_ND], true, &port.format_of),
            false => Choice::new(port, &port.formats, port.any_format, &port.format_of),
        });
        let choices: Vec<_> = dtypes.chain(formats).collect();
        let parallel = || choices.iter().filter(|choice| !choice.free && choice.follows.is_none());
        let columns = parallel().map(|choice| choice.codes.len()).max().unwrap_or(1);
        for Choice { port, codes, .. } in parallel() {
            let count = codes.len();
            ensure!(
                count == columns,
                "{}: `{port}` lists {count} types or formats, but another lists {columns}",
                self.name
            );
        }

        let mut signatures = Vec::new();
        for column in 0..columns {
            let mut rows = vec![Vec::new()];
            for (place, choice) in choices.iter().enumerate() {
                let leader = choice.follows.map(|name| {
                    let earlier = ports[..place % ports.len()].iter().position(|port| port.name == name);
                    earlier.with_context(|| {
                        format!("{}: `{}` follows `{name}`, which is no earlier input", self.name, choice.port)
                    })
                });
                let leader = leader.transpose()?.map(|port| place - place % ports.len() + port);
                let extend = |row: &Vec<u32>| {
                    let codes = match leader {
                        Some(leader) => &row[leader..=leader],
                        None if choice.free => choice.codes,
                        None => &choice.codes[column..=column],
                    };
                    codes.iter().map(|&code| [row.as_slice(), &[code]].concat()).collect::<Vec<_>>()
                };
                rows = rows.iter().flat_map(extend).collect();
            }
            signatures.extend(rows.into_iter().map(|mut dtypes| {
                let formats = dtypes.split_off(ports.len());
                Signature { dtypes, formats, column, deterministic: false }
            }));
        }
        ensure!(!signatures.is_empty(), "{} declares no data types", self.name);
        Ok(signatures)
    }
}

/// The types, or the formats, of one port.
struct Choice<'a> {
    port: &'a str,
    codes: &'a [u32],
    free: bool,
    follows: Option<&'a str>,
}

impl<'a> Choice<'a> {
    fn new(port: &'a Port, codes: &'a [u32], free: bool, follows: &'a Option<String>) -> Self {
        Self { port: &port.name, codes, free, follows: follows.as_deref() }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn prototype(inputs: Value, outputs: Value) -> Prototype {
        let core = json!({ "configs": {}, "launches_empty": false });
        let record = json!({ "name": "Op", "inputs": inputs, "outputs": outputs, "attributes": [], "core": core,
            "has_tiling": true, "infers_shape": false, "infers_dtype": false, "value_inputs": [] });
        serde_json::from_value(record).unwrap()
    }

    #[test]
    fn names_turn_to_snake_case_as_documented() {
        let names =
            ["AddCustom", "Conv2DCustom", "GRUCell", "AbcAAc", "TopKCustom", "ThresholdGradV2D"].map(snake_case);
        assert_eq!(
            names,
            ["add_custom", "conv2_d_custom", "gru_cell", "abc_a_ac", "top_k_custom", "threshold_grad_v2_d"]
        );
    }

    #[test]
    fn lists_cross_the_columns_and_followers_copy() {
        let inputs = json!([{ "name": "x", "dtypes": [1, 0] }, { "name": "i", "dtypes": [3, 9], "any_dtype": true }]);
        let signatures = prototype(inputs, json!([{ "name": "y", "dtype_of": "x" }])).signatures().unwrap();
        let dtypes: Vec<_> = signatures.iter().map(|signature| signature.dtypes.clone()).collect();
        assert_eq!(dtypes, [[1, 3, 1], [1, 9, 1], [0, 3, 0], [0, 9, 0]]);
    }

    #[test]
    fn lists_of_unequal_length_are_refused() {
        let uneven = prototype(json!([{ "name": "x", "dtypes": [1, 0] }]), json!([{ "name": "y", "dtypes": [1] }]));
        assert!(uneven.signatures().unwrap_err().to_string().contains("`y` lists 1"));
    }
}
