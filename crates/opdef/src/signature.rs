//! The combinations of types and formats that follow from a prototype.

use anyhow::{Context, Result, ensure};

use crate::codes::FORMAT_ND;
use crate::{Port, Prototype};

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

impl Prototype {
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
    use super::*;

    fn port(name: &str, dtypes: &[u32]) -> Port {
        Port { name: name.into(), dtypes: dtypes.to_vec(), ..Port::default() }
    }

    #[test]
    fn lists_cross_the_columns_and_followers_copy() {
        let inputs = vec![port("x", &[1, 0]), Port { any_dtype: true, ..port("i", &[3, 9]) }];
        let outputs = vec![Port { dtype_of: Some("x".into()), ..port("y", &[]) }];
        let signatures = Prototype { inputs, outputs, ..Prototype::default() }.signatures().unwrap();
        let dtypes: Vec<_> = signatures.iter().map(|signature| signature.dtypes.clone()).collect();
        assert_eq!(dtypes, [[1, 3, 1], [1, 9, 1], [0, 3, 0], [0, 9, 0]]);
    }

    #[test]
    fn lists_of_unequal_length_are_refused() {
        let uneven =
            Prototype { inputs: vec![port("x", &[1, 0])], outputs: vec![port("y", &[1])], ..Prototype::default() };
        assert!(uneven.signatures().unwrap_err().to_string().contains("`y` lists 1"));
    }
}
