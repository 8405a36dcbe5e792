//! Generates `asctwin/arch.h`, the facts that the headers need of each architecture, and the debugger's `arch.py`.

use asctwin_arch::{
    Architecture, BIAS_COLUMNS, BLOCK_BYTES, CACHE_LINE_BYTES, DType, FRACTAL_ROWS, Position, QUANT_WORD_BYTES,
    REPEAT_BYTES, Rounding, SUM_BYTES, Space,
};

use crate::lanes;

pub fn header() -> String {
    let units = [
        ("BLOCK_BYTES", BLOCK_BYTES),
        ("REPEAT_BYTES", REPEAT_BYTES),
        ("FRACTAL_ROWS", FRACTAL_ROWS),
        ("SUM_BYTES", SUM_BYTES),
        ("QUANT_WORD_BYTES", QUANT_WORD_BYTES),
        ("BIAS_COLUMNS", BIAS_COLUMNS),
        ("CACHE_LINE_BYTES", CACHE_LINE_BYTES),
    ];
    let units = String::from_iter(units.map(|(name, value)| constant(name, value)));
    let positions = Position::ALL.map(|position| format!("TPosition::{}, Position::{position:?}", position.name()));
    // The host's `TPosition` ends at `TSCM`.
    let (common_positions, kernel_positions) = positions.split_at(Position::Tscm as usize + 1);
    let modes = Rounding::ALL.map(|mode| format!("RoundMode::{}, Rounding::{mode:?}", mode.name()));
    format!(
        r#"// Generated from the tables in crates/arch.
#pragma once

#include "asctwin/numbering.h"

{common_positions}
{kernel_positions}
{modes}
namespace asctwin {{
namespace arch {{

struct Memory {{
    uint32_t bytes;
    uint32_t usableBytes;
    uint32_t bytesBelowMessage;
}};

{units}
{tables}
// `position` is the number of a `TPosition`.
__attribute__((always_inline)) constexpr abi::Space spaceOf(uint8_t position)
{{
    return SPACE_OF_POSITION[position < {none} ? position : {none}];
}}

}} // namespace arch
}} // namespace asctwin
"#,
        kernel_positions = agreement("ASCTWIN_KERNEL_POSITIONS_AGREE", kernel_positions),
        common_positions = agreement("ASCTWIN_COMMON_POSITIONS_AGREE", common_positions),
        modes = agreement("ASCTWIN_ROUND_MODES_AGREE", &modes),
        tables = tables(),
        none = Position::None as u8,
    )
}

/// Code that no pass of the device's compiler reads has no `__NPU_ARCH__`, and gets the default architecture.
fn tables() -> String {
    let all = Vec::from_iter(Architecture::all());
    let branch = |arch: &&Architecture| format!("if __NPU_ARCH__ == {}\n{}#el", arch.number, table(arch));
    format!("#{}se\n{}#endif\n", String::from_iter(all[1..].iter().map(branch)), table(all[0]))
}

fn table(arch: &Architecture) -> String {
    let memory = |space| {
        let memory = arch.memory(space);
        let sizes = [memory.bytes, memory.usable_bytes(), memory.bytes_below_message()].map(|bytes| bytes.to_string());
        format!("constexpr Memory {space} = {{{}}};\n", sizes.join(", "))
    };
    let spaces = Position::ALL.map(|position| format!("abi::Space::{:?}", arch.space_of(position)));
    let types =
        lanes::asserted_types(arch).chain([("Duplicate", arch.types.duplicate.to_vec())]).map(|(call, types)| {
            format!("#define ASCTWIN_TYPES_{call} {}\n", Vec::from_iter(types.into_iter().map(DType::name)).join(", "))
        });
    [
        String::from_iter(Space::ON_CHIP.map(memory)),
        constant("SYSTEM_WORKSPACE_BYTES", arch.library.system_workspace_bytes.into()),
        constant("RESERVED_SCRATCH_BYTES", arch.library.reserved_scratch_bytes.into()),
        format!("constexpr abi::Space SPACE_OF_POSITION[] = {{{}}};\n", spaces.join(", ")),
        String::from_iter(types),
    ]
    .concat()
}

fn constant(name: &str, value: u64) -> String {
    format!("constexpr uint32_t {name} = {value};\n")
}

/// A macro that asserts of each pair of enumerators, the vendor's and ours, that they have one number.
fn agreement(name: &str, pairs: &[String]) -> String {
    let asserts = Vec::from_iter(pairs.iter().map(|pair| format!("    ASCTWIN_SAME_NUMBER({pair})")));
    format!("#define {name} \\\n{}\n", asserts.join("; \\\n"))
}

pub fn python() -> String {
    let bits = DType::ALL.map(|dtype| format!("{:?}: {}", dtype.name(), dtype.bits()));
    format!(
        "# Generated from crates/arch.\n\nSPACES = {:?}\nDTYPE_BITS = {{{}}}\n",
        Space::ALL.map(Space::name),
        bits.join(", ")
    )
}
