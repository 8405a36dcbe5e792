//! Template keys from the kernel's side: which keys are selected, and the template arguments of each.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::scan::{Scan, Tokens, spell, split_call};
use crate::codes::{dtype_macro, dtype_of};
use crate::prototype::Signature;

/// `ASCENDC_TPL_UI_LIST`; the other modes open with ranges.
const PLAIN_LIST: u64 = 1;
/// The value of `ASCENDC_TPL_MIX_AIV_1_0`. From it on, a type is 2 more than its `KernelMetaType`.
const FIRST_MIXED_TYPE: u64 = 4;

struct Field {
    name: String,
    kind: String,
    bits: u64,
    values: Vec<u64>,
}

/// One `ASCENDC_TPL_ARGS_SEL`.
#[derive(Default)]
struct Selection {
    values: BTreeMap<String, Vec<u64>>,
    kernel_type: Option<u64>,
    tiling_struct: Option<String>,
}

pub struct TemplateKeys {
    fields: Vec<Field>,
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
    let kind = tokens[0].strip_prefix("ASCENDC_TPL_").and_then(|name| name.strip_suffix(suffix));
    let arguments = split_call(tokens).map(|(arguments, _)| arguments).filter(|arguments| !arguments.is_empty());
    kind.zip(arguments).with_context(|| format!("`{}` should be an ASCENDC_TPL_*{suffix}(...)", spell(tokens)))
}

struct Reader<'a> {
    scan: &'a Scan,
    signature: &'a Signature,
    inputs: usize,
}

impl Reader<'_> {
    fn value(&self, kind: &str, tokens: Tokens) -> Result<u64> {
        let first_port = match tokens[0].as_str() {
            "ASCENDC_TPL_INPUT" => 0,
            "ASCENDC_TPL_OUTPUT" => self.inputs,
            _ => return self.scan.number(tokens),
        };
        let codes = if kind == "FORMAT" { &self.signature.formats } else { &self.signature.dtypes };
        let code = codes.get(first_port + self.scan.number(&tokens[1..])? as usize);
        code.map(|&code| code.into()).with_context(|| format!("{} names no tensor of the operator", spell(tokens)))
    }

    fn values(&self, kind: &str, arguments: &[Tokens]) -> Result<Vec<u64>> {
        let numbers = arguments.iter().map(|tokens| self.value(kind, tokens)).collect::<Result<Vec<_>>>()?;
        match numbers[..] {
            _ if kind != "UINT" => Ok(numbers),
            [PLAIN_LIST, ref list @ ..] => Ok(list.to_vec()),
            [_, ranges, ref rest @ ..] if rest.len() as u64 / 2 >= ranges => {
                let (ends, list) = rest.split_at(2 * ranges as usize);
                Ok(ends.chunks(2).flat_map(|range| range[0]..=range[1]).chain(list.iter().copied()).collect())
            }
            _ => bail!("an ASCENDC_TPL_UINT list has fewer ranges than it counts"),
        }
    }

    fn field(&self, tokens: Tokens) -> Result<Field> {
        let (kind, arguments) = item(tokens, "_DECL")?;
        let (bits, values) = match (kind, &arguments[1..]) {
            ("UINT", [bits, values @ ..]) => (self.scan.number(bits)?, values),
            ("BOOL", values) => (1, values),
            (_, values) => (8, values),
        };
        let (name, values) = (spell(arguments[0]), self.values(kind, values)?);
        let fits = kind != "UINT" || values.len() as u128 <= 1 << bits.min(64);
        ensure!(fits, "the template argument {name} has {} values, too many for its {bits} bits", values.len());
        Ok(Field { name, kind: kind.to_owned(), bits, values })
    }

    fn selection(&self, tokens: Tokens) -> Result<Selection> {
        let mut selection = Selection::default();
        for part in item(tokens, "_SEL")?.1 {
            match item(part, "_SEL")? {
                ("KERNEL_TYPE", arguments) => selection.kernel_type = Some(self.scan.number(arguments[0])?),
                ("TILING_STRUCT", arguments) => selection.tiling_struct = Some(spell(arguments[0])),
                ("DETERMINISTIC", _) => {}
                (kind, arguments) => {
                    drop(selection.values.insert(spell(arguments[0]), self.values(kind, &arguments[1..])?))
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
        let fields: Vec<_> = declaration.iter().skip(1).map(|tokens| reader.field(tokens)).collect::<Result<_>>()?;
        ensure!(
            fields.iter().map(|field| field.bits).sum::<u64>() <= 64,
            "the template arguments take more than 64 bits"
        );
        let selections = scan.calls("ASCENDC_TPL_SEL").flatten().map(|tokens| reader.selection(tokens));
        Ok(Some(Self { fields, selections: selections.collect::<Result<_>>()? }))
    }

    /// Every selected key, but for those that need a data type which `signature` lacks.
    pub fn selected(&self, signature: &Signature) -> Vec<u64> {
        let keys_of = |selection: &Selection| {
            self.fields.iter().rev().fold(vec![0], |keys: Vec<u64>, field| {
                let values = selection.values.get(&field.name).into_iter().flatten();
                let codes = values.filter_map(|&value| match field.kind.as_str() {
                    "UINT" => field.values.iter().position(|&known| known == value).map(|place| place as u64),
                    "DATATYPE" => signature.dtypes.contains(&(value as u32)).then_some(value),
                    _ => Some(value),
                });
                codes.flat_map(|code| keys.iter().map(move |key| key.unbounded_shl(field.bits as u32) | code)).collect()
            })
        };
        self.selections.iter().flat_map(keys_of).collect()
    }

    /// The error says why the device would have no kernel for the key.
    pub fn instance(&self, key: u64) -> Result<Instance> {
        let mut rest = u128::from(key);
        let mut chosen = Vec::new();
        for field in &self.fields {
            let code = (rest & ((1 << field.bits) - 1)) as u64;
            rest >>= field.bits;
            let value = if field.kind == "UINT" { field.values.get(code as usize).copied() } else { Some(code) };
            chosen.push((field, value.with_context(|| format!("it picks no declared value of {}", field.name))?));
        }
        ensure!(rest == 0, "it has more bits than the declared template arguments");

        let allows = |selection: &&Selection| {
            chosen
                .iter()
                .all(|(field, value)| selection.values.get(&field.name).is_some_and(|values| values.contains(value)))
        };
        let selection = self.selections.iter().find(allows).with_context(|| {
            let values: Vec<_> = chosen.iter().map(|(field, value)| format!("{} = {value}", field.name)).collect();
            format!("no ASCENDC_TPL_ARGS_SEL selects {}", values.join(", "))
        })?;
        let argument = |&(field, value): &(&Field, u64)| match field.kind.as_str() {
            "DATATYPE" => dtype_of(value as u32)
                .map(|dtype| dtype.name().to_owned())
                .with_context(|| format!("the twin lacks the type {}", dtype_macro(value as u32))),
            _ => Ok(value.to_string()),
        };
        let shared_type = chosen.iter().find(|(field, _)| field.kind == "KERNEL_TYPE").map(|(_, value)| *value);
        Ok(Instance {
            arguments: chosen.iter().map(argument).collect::<Result<_>>()?,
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
        let keys = TemplateKeys::read(&Scan::new(SOURCE), &signature, 1).unwrap().unwrap();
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
