//! Generates `asctwin/lane_calls.h` from the declared lane operations: for each interface, a macro that lists its calls.
//! The signatures are macros of the headers that expand those lists.

use asctwin_arch::{Architecture, DType, LaneDeclaration, LaneOp, Signature, Spelling};

fn spellings() -> impl Iterator<Item = (LaneOp, &'static Spelling)> {
    LaneDeclaration::all().iter().flat_map(|declared| declared.spellings.iter().map(|spelling| (declared.op, spelling)))
}

/// The macro that declares a call on tensors; and for one on pointers, the shape of its operands and of its strides.
fn macros_of(signature: Signature) -> [&'static str; 3] {
    match signature {
        Signature::Unary => ["ASCTWIN_UNARY", "UNARY", "UNARY"],
        Signature::Binary => ["ASCTWIN_BINARY", "BINARY", "BINARY"],
        Signature::Logic => ["ASCTWIN_LOGIC", "BINARY", "BINARY"],
        Signature::BinaryMixed | Signature::BinaryConverting => ["ASCTWIN_BINARY_MIXED", "BINARY", "BINARY"],
        Signature::Scalar => ["ASCTWIN_SCALAR", "SCALAR", "UNARY"],
        Signature::ScalarMixed => ["ASCTWIN_SCALAR_MIXED", "SCALAR", "UNARY"],
    }
}

pub fn header() -> String {
    let [mut calls, mut c_api, mut intrinsics] = [const { String::new() }; 3];
    for (op, spelling) in spellings() {
        let [form, shape, steps] = macros_of(spelling.signature);
        calls.extend(spelling.calls.iter().map(|name| format!(" \\\n{form}({name}, {op:?})")));
        c_api.extend(spelling.c_api.iter().map(|name| format!(" \\\nASCTWIN_FORMS({shape}, {steps}, {name}, {op:?})")));
        intrinsics.extend(
            spelling.intrinsics.iter().map(|name| format!(" \\\nASCTWIN_RAW_{shape}({steps}, {name}, {op:?})")),
        );
    }
    format!(
        "// Generated from the lane operations in crates/arch.\n#pragma once\n\n#define ASCTWIN_LANE_CALLS{calls}\n\n\
         #define ASCTWIN_LANE_C_API{c_api}\n\n#define ASCTWIN_LANE_INTRINSICS{intrinsics}\n"
    )
}

/// Each call on tensors, and the types that its destination may have.
pub fn asserted_types(arch: &Architecture) -> impl Iterator<Item = (&'static str, Vec<DType>)> {
    spellings().flat_map(|(op, spelling)| {
        let types = arch.types.of_lanes(op);
        let converted = Vec::from_iter(types.conversions.iter().map(|&(_, result)| result));
        let listed = match spelling.signature {
            Signature::Unary | Signature::Binary | Signature::Logic | Signature::Scalar => types.sources.to_vec(),
            Signature::BinaryMixed | Signature::ScalarMixed => [types.sources, &converted].concat(),
            Signature::BinaryConverting => converted,
        };
        let distinct = listed.iter().enumerate().filter(|&(index, dtype)| !listed[..index].contains(dtype));
        let results = Vec::from_iter(distinct.map(|(_, &dtype)| dtype));
        spelling.calls.iter().map(move |&call| (call, results.clone()))
    })
}
