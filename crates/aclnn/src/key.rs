//! `GET_TPL_TILING_KEY`.

use asctwin_opdef::key::{INVALID, KeyCoding, KeyField, KeyLayout};

use crate::foreign::{HostList, HostText};
use crate::log::{ERROR, LogOrigin};

/// One `ASCENDC_TPL_*_DECL`.
#[repr(C)]
pub struct KeyFieldRecord<'a> {
    name: HostText<'a>,
    coding: KeyCoding,
    numbers: HostList<'a, u64>,
}

/// Values that have no key give the invalid one, and a line in the log.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_encode_key(
    origin: LogOrigin,
    fields: HostList<KeyFieldRecord>,
    values: HostList<u64>,
) -> u64 {
    let fields =
        fields.items().iter().map(|field| KeyField::new(field.name.get(), field.coding, field.numbers.items()));
    let key = fields.collect::<Result<_, _>>().and_then(|fields| KeyLayout(fields).encode(values.items()));
    key.inspect_err(|reason| origin.log(ERROR, &reason.to_string())).unwrap_or(INVALID)
}
