//! Phrases that several findings share.

use asctwin_arch::DType;
use asctwin_model::Span;

/// "1 byte", "32 bytes".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The elements that `span` touches in a tensor that starts at `base`: "element 4", "elements 16 to 20".
pub fn elements(span: Span, base: u64, dtype: DType) -> String {
    let noun = if dtype == DType::Opaque { "byte" } else { "element" };
    let index = |bit: i128| (bit - i128::from(base) * 8).div_euclid(i128::from(dtype.bits()));
    let (first, last) = (index(i128::from(span.start) * 8), index(i128::from(span.end) * 8 - 1));
    if last <= first { format!("{noun} {first}") } else { format!("{noun}s {first} to {last}") }
}

/// A size in the elements of a tensor, with its bytes: "64 elements of float (256 bytes)".
pub fn size(bytes: u64, dtype: DType) -> String {
    let bits = u64::from(dtype.bits());
    match bytes.checked_mul(8) {
        Some(all) if bits != 8 && all.is_multiple_of(bits) => {
            format!("{} of {dtype} ({})", counted(all / bits, "element"), counted(bytes, "byte"))
        }
        _ => counted(bytes, "byte"),
    }
}

/// The name of a call as code, or what stands in for one, such as "a scalar load".
pub fn call(api: &str) -> String {
    if api.contains(' ') { api.into() } else { format!("`{api}`") }
}
