//! Template keys from the kernel's side: which keys are selected, and the template arguments of each.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use asctwin_cxx::{Call, spell};
use asctwin_opdef::Signature;
use asctwin_opdef::codes::{dtype_macro, dtype_of};
use asctwin_opdef::key::{KeyCoding, KeyField, KeyLayout};

use super::scan::{Scan, Tokens};

/// The value of `ASCENDC_TPL_MIX_AIV_1_0`. From it on, a type is 2 more than its `KernelMetaType`.
const FIRST_MIXED_TYPE: u64 = 4;

/// One `ASCENDC_TPL_ARGS_SEL`.
#[derive(Default)]
struct Selection {
    values: BTreeMap<String, Vec<u64>>,
    kernel_type: Option<u64>,
    tiling_struct: Option<String>,
}

pub struct TemplateKeys {
    layout: KeyLayout,
    /// For each field, the word in the name of its macro, such as `DATATYPE`.
    kinds: Vec<String>,
    selections: Vec<Selection>,
}

/// What one key makes of the kernel.
#[derive(Debug, Default, PartialEq)]
pub struct Instance {
    pub arguments: Vec<String>,
    /// A `KernelMetaType`.
    pub kernel_type: Option<u64>,
    pub tiling_struct: Option<String>,
}

/// Splits `ASCENDC_TPL_<KIND>_<suffix>(...)` into its kind and its arguments.
fn item<'a>(tokens: Tokens<'a>, suffix: &str) -> Result<(&'a str, Vec<Tokens<'a>>)> {
    let name = str::from_utf8(tokens[0].text).unwrap_or_default();
    let kind = name.strip_prefix("ASCENDC_TPL_").and_then(|name| name.strip_suffix(suffix));
    let arguments = Call::at(tokens, 0).map(|call| call.arguments).filter(|arguments| !arguments.is_empty());
    kind.zip(arguments).with_context(|| format!("`{}` should be an ASCENDC_TPL_*{suffix}(...)", spell(tokens)))
}

fn coding_of(kind: &str) -> KeyCoding {
    match kind {
        "UINT" => KeyCoding::Index,
        "BOOL" => KeyCoding::Flag,
        _ => KeyCoding::Code,
    }
}

struct Reader<'a> {
    scan: &'a Scan<'a>,
    signature: &'a Signature,
    inputs: usize,
}

impl Reader<'_> {
    fn value(&self, kind: &str, tokens: Tokens) -> Result<u64> {
        let first_port = match &*tokens[0].spelling() {
            "ASCENDC_TPL_INPUT" => 0,
            "ASCENDC_TPL_OUTPUT" => self.inputs,
            _ => return self.scan.number(tokens),
        };
        let codes = if kind == "FORMAT" { &self.signature.formats } else { &self.signature.dtypes };
        let code = codes.get(first_port + self.scan.number(&tokens[1..])? as usize);
        code.map(|&code| code.into()).with_context(|| format!("{} names no tensor of the operator", spell(tokens)))
    }

    fn numbers(&self, kind: &str, arguments: &[Tokens]) -> Result<Vec<u64>> {
        arguments.iter().map(|tokens| self.value(kind, tokens)).collect()
    }

    fn field(&self, tokens: Tokens) -> Result<(KeyField, String)> {
        let (kind, arguments) = item(tokens, "_DECL")?;
        let numbers = self.numbers(kind, &arguments[1..])?;
        Ok((KeyField::new(spell(arguments[0]), coding_of(kind), &numbers)?, kind.to_owned()))
    }

    fn selection(&self, tokens: Tokens) -> Result<Selection> {
        let mut selection = Selection::default();
        for part in item(tokens, "_SEL")?.1 {
            match item(part, "_SEL")? {
                ("KERNEL_TYPE", arguments) => selection.kernel_type = Some(self.scan.number(arguments[0])?),
                ("TILING_STRUCT", arguments) => selection.tiling_struct = Some(spell(arguments[0])),
                ("DETERMINISTIC", _) => {}
                (kind, arguments) => {
                    let values = coding_of(kind).values(&self.numbers(kind, &arguments[1..])?)?;
                    selection.values.insert(spell(arguments[0]), values);
                }
            }
        }
        Ok(selection)
    }
}

impl TemplateKeys {
    /// `None` if the kernel declares none. `inputs` counts the operator's inputs.
    pub fn read(scan: &Scan, signature: &Signature, inputs: usize) -> Result<Option<Self>> {
        let Some(declaration) = scan.calls("ASCENDC_TPL_ARGS_DECL").next() else { return Ok(None) };
        let reader = Reader { scan, signature, inputs };
        let (fields, kinds) = declaration.iter().skip(1).map(|tokens| reader.field(tokens)).collect::<Result<_>>()?;
        let layout = KeyLayout(fields);
        layout.check()?;
        let selections = scan.calls("ASCENDC_TPL_SEL").flatten().map(|tokens| reader.selection(tokens));
        Ok(Some(Self { layout, kinds, selections: selections.collect::<Result<_>>()? }))
    }

    /// Every selected key, but for those that need a data type which `signature` lacks.
    pub fn selected(&self, signature: &Signature) -> Vec<u64> {
        let codes_of = |selection: &Selection| {
            self.layout.0.iter().zip(&self.kinds).fold(vec![Vec::new()], |rows, (field, kind)| {
                let values = selection.values.get(&field.name).into_iter().flatten();
                let values = values.filter(|&&value| kind != "DATATYPE" || signature.dtypes.contains(&(value as u32)));
                let codes = Vec::from_iter(values.filter_map(|&value| field.code(value)));
                rows.iter().flat_map(|row| codes.iter().map(|&code| [&row[..], &[code]].concat())).collect()
            })
        };
        self.selections.iter().flat_map(codes_of).map(|codes| self.layout.pack(&codes)).collect()
    }

    /// The error says why the device would have no kernel for the key.
    pub fn instance(&self, key: u64) -> Result<Instance> {
        let values = self.layout.decode(key)?;
        let chosen = Vec::from_iter(self.layout.0.iter().zip(&values));
        let allows = |selection: &&Selection| {
            chosen
                .iter()
                .all(|(field, value)| selection.values.get(&field.name).is_some_and(|values| values.contains(value)))
        };
        let selection = self.selections.iter().find(allows).with_context(|| {
            let values: Vec<_> = chosen.iter().map(|(field, value)| format!("{} = {value}", field.name)).collect();
            format!("no ASCENDC_TPL_ARGS_SEL selects {}", values.join(", "))
        })?;
        let argument = |(kind, &value): (&String, &u64)| match kind.as_str() {
            "DATATYPE" => dtype_of(value as u32)
                .map(|dtype| dtype.name().to_owned())
                .with_context(|| format!("the twin lacks the type {}", dtype_macro(value as u32))),
            _ => Ok(value.to_string()),
        };
        let shared_type = self.kinds.iter().position(|kind| kind == "KERNEL_TYPE").map(|place| values[place]);
        Ok(Instance {
            arguments: self.kinds.iter().zip(&values).map(argument).collect::<Result<_>>()?,
            kernel_type: shared_type
                .or(selection.kernel_type)
                .map(|kind| if kind >= FIRST_MIXED_TYPE { kind - 2 } else { kind }),
            tiling_struct: selection.tiling_struct.clone(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, ASCENDC_TPL_INPUT(0)),
        ASCENDC_TPL_UINT_DECL(N, 4, 2, 1, 3, 5, 10, 8), ASCENDC_TPL_BOOL_DECL(B, 0, 1),);
        ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_KERNEL_TYPE_SEL(7), ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT, C_DT_BF16),
        ASCENDC_TPL_UINT_SEL(N, 1, 4, 8), ASCENDC_TPL_BOOL_SEL(B, 1)),);";

    #[test]
    fn a_key_holds_the_type_the_index_of_the_number_and_the_flag() {
        let signature = Signature { dtypes: vec![27], formats: vec![2], column: 0, deterministic: false };
        let keys = TemplateKeys::read(&Scan::new(SOURCE.as_bytes()), &signature, 1).unwrap().unwrap();
        let key = |index: u64| 27 | index << 8 | 1 << 12;
        assert_eq!(keys.selected(&signature), [key(1), key(4)]);
        let instance = keys.instance(key(4)).unwrap();
        assert_eq!((instance.arguments.join(","), instance.kernel_type), ("bfloat16_t,8,1".to_owned(), Some(5)));
        assert_eq!(
            keys.instance(key(3)).unwrap_err().to_string(),
            "no ASCENDC_TPL_ARGS_SEL selects T = 27, N = 10, B = 1"
        );
    }
}
