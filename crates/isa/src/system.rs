//! Calls that only read or set the state of a core.

use asctwin_machine::entry::try_on_core;
use asctwin_machine::{Core, CoreFacts, call};
use asctwin_model::{Code, Evidence, Mode, TimingHint};
use asctwin_numeric::cube::Hf32Rounding;

use crate::cube::{self, CubeRegisters};

/// `GetSystemCycle`. With no timeline it is only a count that never goes back.
#[call(asctwin_system_cycle, Any)]
pub fn system_cycle(core: &mut Core) -> u64 {
    core.system_ticks("GetSystemCycle").unwrap_or_else(|| core.steps())
}

/// The results that one saturation switch governs.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saturating {
    Floats,
    Integers,
    Casts,
}

#[call(asctwin_saturation, Any, no_site)]
pub fn saturation(core: &Core, results: Saturating) -> bool {
    match results {
        Saturating::Floats => core.registers.overflow.saturate,
        Saturating::Integers => core.registers.overflow.saturate_integers,
        Saturating::Casts => core.registers.overflow.saturate_casts,
    }
}

#[call(asctwin_set_saturation, Any)]
pub fn set_saturation(core: &mut Core, results: Saturating, saturate: bool) {
    let overflow = &mut core.registers.overflow;
    let (switch, default, setter) = match results {
        Saturating::Floats => (&mut overflow.saturate, false, "SetSaturationFlag<SaturationMode::FLOAT>"),
        Saturating::Integers => (&mut overflow.saturate_integers, false, "SetSaturationFlag<SaturationMode::INT>"),
        Saturating::Casts => (&mut overflow.saturate_casts, true, "SetSaturationFlag<SaturationMode::CAST>"),
    };
    *switch = saturate;
    core.announce_mode(Mode::Other { setter, is_default: saturate == default });
}

/// Bits of CTRL: floats overflow to infinity; the mask is a count; casts to integers keep the low bits.
const CONTROL_OVERFLOWS: u64 = 1 << 48;
const CONTROL_COUNTS: u64 = 1 << 56;
const CONTROL_TRUNCATES: u64 = 1 << 59;
/// Integer arithmetic saturates.
const CONTROL_SATURATES_INTEGERS: u64 = 1 << 53;

/// Floats are multiplied as HF32; its ties go to zero.
const CONTROL_HF32: u64 = 1 << 46;
const CONTROL_HF32_TIES: u64 = 1 << 47;
/// `Mmad` works row by row, which changes no result.
const CONTROL_ROW_MAJOR: u64 = 1 << 51;

fn control_bits(core: &mut Core) -> [(u64, bool); 7] {
    let CubeRegisters { hf32, hf32_rounding, is_row_major, .. } = *core.part();
    let registers = &core.registers;
    [
        (CONTROL_HF32, hf32),
        (CONTROL_HF32_TIES, hf32_rounding == Hf32Rounding::TiesToZero),
        (CONTROL_OVERFLOWS, !registers.overflow.saturate),
        (CONTROL_ROW_MAJOR, is_row_major),
        (CONTROL_SATURATES_INTEGERS, registers.overflow.saturate_integers),
        (CONTROL_COUNTS, registers.mask_counter()),
        (CONTROL_TRUNCATES, !registers.overflow.saturate_casts),
    ]
}

#[call(asctwin_control, Any, no_site)]
pub fn control(core: &mut Core) -> u64 {
    control_bits(core).iter().filter(|(_, is_set)| *is_set).map(|(bit, _)| bit).sum()
}

#[call(asctwin_set_control, Any)]
pub fn set_control(core: &mut Core, bits: u64) {
    let unknown = control_bits(core).iter().fold(bits, |rest, (bit, _)| rest & !bit);
    if unknown != 0 {
        core.unsupported(|| format!("bit {} of the control register", unknown.trailing_zeros()));
    }
    set_saturation(core, Saturating::Floats, bits & CONTROL_OVERFLOWS == 0);
    set_saturation(core, Saturating::Integers, bits & CONTROL_SATURATES_INTEGERS != 0);
    set_saturation(core, Saturating::Casts, bits & CONTROL_TRUNCATES == 0);
    core.set_mask_counter(bits & CONTROL_COUNTS != 0);
    cube::set_hf32(core, bits & CONTROL_HF32 != 0);
    cube::set_hf32_rounding(core, bits & CONTROL_HF32_TIES != 0);
    cube::set_row_major(core, bits & CONTROL_ROW_MAJOR != 0);
}

/// An option that the twin does not model is on. One of other chips may be known to do nothing on this one.
#[call(asctwin_fail_option, Any)]
pub fn refuse_option(core: &mut Core, option: &str, is_of_other_chips: bool) {
    let chip = core.chip;
    if !(is_of_other_chips && chip.arch.ignores_foreign_options) {
        core.unsupported(|| format!("{option} on {}", chip.name));
    }
}

#[call(asctwin_size_of_unsized_tensor, Any)]
pub fn size_of_unsized_tensor(core: &mut Core) {
    let message = || "`GetSize` gives 0, because this global tensor was given no size".to_owned();
    if let Some(finding) = core.report(Code::BadArgument.given(Evidence::MayBeUnused), message) {
        finding.help("pass the element count as the second argument of `SetGlobalBuffer`");
    }
}

#[call(asctwin_trap, Any)]
pub fn trap(core: &mut Core) {
    core.error(Code::AssertFailed, || "the kernel called `Trap`".to_owned());
    core.stop();
}

/// `frame` is that of the kernel's caller. Every call walks the stack, and need go no further than the kernel.
#[call(asctwin_enter_kernel, Any, no_site)]
pub fn enter_kernel(core: &mut Core, frame: usize, dynamic_ub_bytes: u32) -> CoreFacts {
    core.set_dynamic_ub_bytes(dynamic_ub_bytes);
    core.stack_top = frame + size_of::<[usize; 2]>();
    core.facts
}

#[call(asctwin_core_facts, Any, no_site)]
pub fn core_facts(core: &Core) -> CoreFacts {
    core.facts
}

#[call(asctwin_arch_version, Any, no_site)]
pub fn arch_version(core: &Core) -> u32 {
    core.chip.arch.aicore
}

/// The host may set it on a tensor too, to no effect.
#[call(asctwin_l2_hint, Any)]
pub fn l2_hint(origin: u64, reads: bool, writes: bool, bypass: bool) {
    try_on_core(|core| core.hint(TimingHint::L2 { origin, reads, writes, bypass }));
}

#[call(asctwin_signal_base, Any, no_site)]
pub fn signal_base(core: &Core) -> u64 {
    core.registers.signal_base
}

#[call(asctwin_set_signal_base, Any, no_site)]
pub fn set_signal_base(core: &mut Core, address: u64) {
    core.registers.signal_base = address;
}

#[call(asctwin_system_workspace, Any, no_site)]
pub fn system_workspace(core: &Core) -> u64 {
    core.registers.system_workspace
}

#[call(asctwin_set_system_workspace, Any, no_site)]
pub fn set_system_workspace(core: &mut Core, address: u64) {
    core.registers.system_workspace = address;
}
