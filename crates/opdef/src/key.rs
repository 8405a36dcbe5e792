//! Template keys: a tiling key that packs the template arguments of a kernel, from bit 0 in declared order.
//!
//! The tiling function encodes one, and the build of the kernel decodes it.

use anyhow::{Context, Result, bail, ensure};

/// `ASCENDC_TPL_UI_LIST`; the other modes open with ranges.
const PLAIN_LIST: u64 = 1;
/// Stands in a declaration for whatever type or format a tensor has.
const OF_TENSOR: u64 = u64::MAX;
/// `INVALID_TILING_KEY`.
pub const INVALID: u64 = u64::MAX;

/// How a key holds a template argument.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyCoding {
    /// The code of a type, a format or a kind of kernel, in 8 bits.
    Code,
    Flag,
    /// The place of a number among those declared.
    Index,
}

impl KeyCoding {
    /// The values that a list stands for. That of an `Index` opens with its mode.
    pub fn values(self, numbers: &[u64]) -> Result<Vec<u64>> {
        match *numbers {
            _ if self != Self::Index => Ok(numbers.to_vec()),
            [PLAIN_LIST, ref list @ ..] => Ok(list.to_vec()),
            [_, ranges, ref rest @ ..] if rest.len() as u64 / 2 >= ranges => {
                let (ends, list) = rest.split_at(2 * ranges as usize);
                Ok(ends.chunks(2).flat_map(|range| range[0]..=range[1]).chain(list.iter().copied()).collect())
            }
            _ => bail!("an ASCENDC_TPL_UINT list has fewer ranges than it counts"),
        }
    }
}

pub struct KeyField {
    pub name: String,
    coding: KeyCoding,
    bits: u32,
    values: Vec<u64>,
}

impl KeyField {
    /// `numbers` are the arguments of the declaration that follow the name. Those of an `Index` open with its bits.
    pub fn new(name: String, coding: KeyCoding, numbers: &[u64]) -> Result<Self> {
        let (bits, list) = match (coding, numbers) {
            (KeyCoding::Index, [bits, list @ ..]) => (u32::try_from(*bits).unwrap_or(u32::MAX), list),
            (KeyCoding::Flag, list) => (1, list),
            (_, list) => (8, list),
        };
        Ok(Self { name, coding, bits, values: coding.values(list)? })
    }

    /// The bits that stand for a value; `None` for a number that is not declared.
    pub fn code(&self, value: u64) -> Option<u64> {
        match self.coding {
            KeyCoding::Index => self.values.iter().position(|&known| known == value).map(|place| place as u64),
            _ => Some(value),
        }
    }

    fn value(&self, code: u64) -> Option<u64> {
        match self.coding {
            KeyCoding::Index => self.values.get(code as usize).copied(),
            _ => Some(code),
        }
    }
}

/// The fields of one `ASCENDC_TPL_ARGS_DECL`.
pub struct KeyLayout(pub Vec<KeyField>);

impl KeyLayout {
    /// Whether every combination of declared values has a key of its own.
    pub fn check(&self) -> Result<()> {
        for KeyField { name, coding, bits, values } in &self.0 {
            let fits = *coding != KeyCoding::Index || values.len() as u128 <= 1 << bits.min(&64);
            ensure!(fits, "the template argument {name} has {} values, too many for its {bits} bits", values.len());
        }
        let bits: u64 = self.0.iter().map(|field| u64::from(field.bits)).sum();
        ensure!(bits <= 64, "the template arguments take more than 64 bits");
        Ok(())
    }

    /// The key that holds a code for each field.
    pub fn pack(&self, codes: &[u64]) -> u64 {
        self.0.iter().zip(codes).rev().fold(0, |key: u64, (field, code)| key.unbounded_shl(field.bits) | code)
    }

    pub fn encode(&self, values: &[u64]) -> Result<u64> {
        let (given, declared) = (values.len(), self.0.len());
        ensure!(given == declared, "{given} template arguments are given, but {declared} are declared");
        let code = |(field, &value): (&KeyField, &u64)| {
            let is_declared = field.values.contains(&value) || field.values.contains(&OF_TENSOR);
            let code = field.code(value).filter(|_| is_declared);
            code.with_context(|| format!("{value} is not a declared value of the template argument {}", field.name))
        };
        Ok(self.pack(&self.0.iter().zip(values).map(code).collect::<Result<Vec<_>>>()?))
    }

    /// A value for each field. The error says why the device would have no kernel for the key.
    pub fn decode(&self, key: u64) -> Result<Vec<u64>> {
        let mut rest = key;
        let value = |field: &KeyField| {
            let code = rest & !u64::MAX.unbounded_shl(field.bits);
            rest = rest.unbounded_shr(field.bits);
            field.value(code).with_context(|| format!("it picks no declared value of {}", field.name))
        };
        let values = self.0.iter().map(value).collect::<Result<_>>()?;
        ensure!(rest == 0, "it has more bits than the declared template arguments");
        Ok(values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layout(types: &[u64]) -> KeyLayout {
        let fields = [
            ("T", KeyCoding::Code, types),
            ("N", KeyCoding::Index, &[4, 2, 1, 3, 5, 10, 8]),
            ("B", KeyCoding::Flag, &[0, 1]),
        ];
        KeyLayout(fields.map(|(name, coding, numbers)| KeyField::new(name.into(), coding, numbers).unwrap()).into())
    }

    #[test]
    fn every_declared_combination_decodes_to_itself() {
        let layout = layout(&[0, 27]);
        assert_eq!(layout.encode(&[27, 8, 1]).unwrap(), 27 | 4 << 8 | 1 << 12);
        for values in [3, 4, 5, 10, 8].into_iter().flat_map(|number| [[0, number, 1], [27, number, 0]]) {
            assert_eq!(layout.decode(layout.encode(&values).unwrap()).unwrap(), values);
        }
    }

    #[test]
    fn what_is_not_declared_has_no_key() {
        let refusal = |values: &[u64]| layout(&[0]).encode(values).unwrap_err().to_string();
        assert_eq!(refusal(&[0, 6, 1]), "6 is not a declared value of the template argument N");
        assert_eq!(refusal(&[1, 3, 1]), "1 is not a declared value of the template argument T");
        assert_eq!(refusal(&[0, 3]), "2 template arguments are given, but 3 are declared");
        assert_eq!(layout(&[OF_TENSOR]).encode(&[1, 3, 0]).unwrap(), 1);
        assert!(layout(&[0]).decode(5 << 8).is_err() && layout(&[0]).decode(1 << 13).is_err());
    }
}
