//! Calls that only read or set the state of a core.

use asctwin_model::{Code, Evidence, Mode};

use crate::Core;

/// `GetSystemCycle`. With no timeline it is only a count that never goes back.
pub fn system_cycle(core: &mut Core) -> u64 {
    core.system_ticks().unwrap_or_else(|| core.steps())
}

/// The results that one saturation switch governs.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saturating {
    Floats,
    Integers,
    Casts,
}

pub fn saturation(core: &Core, results: Saturating) -> bool {
    match results {
        Saturating::Floats => core.registers.overflow.saturate,
        Saturating::Integers => core.registers.overflow.saturate_integers,
        Saturating::Casts => core.registers.overflow.saturate_casts,
    }
}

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

pub fn control(core: &mut Core) -> u64 {
    let registers = &core.registers;
    let modes = [
        (CONTROL_OVERFLOWS, !registers.overflow.saturate),
        (CONTROL_SATURATES_INTEGERS, registers.overflow.saturate_integers),
        (CONTROL_COUNTS, registers.mask_counter()),
        (CONTROL_TRUNCATES, !registers.overflow.saturate_casts),
    ];
    modes.iter().filter(|(_, is_set)| *is_set).map(|(bit, _)| bit).sum()
}

/// The other bits govern caches and the order of work, and change no result.
pub fn set_control(core: &mut Core, bits: u64) {
    set_saturation(core, Saturating::Floats, bits & CONTROL_OVERFLOWS == 0);
    set_saturation(core, Saturating::Integers, bits & CONTROL_SATURATES_INTEGERS != 0);
    set_saturation(core, Saturating::Casts, bits & CONTROL_TRUNCATES == 0);
    core.set_mask_counter(bits & CONTROL_COUNTS != 0);
}

pub fn size_of_unsized_tensor(core: &mut Core) {
    let message = || "`GetSize` gives 0, because this global tensor was given no size".to_owned();
    if let Some(finding) = core.report(Code::BadArgument.given(Evidence::MayBeUnused), message) {
        finding.help("pass the element count as the second argument of `SetGlobalBuffer`");
    }
}

pub fn trap(core: &mut Core) -> ! {
    core.error(Code::AssertFailed, || "the kernel called `Trap`".to_owned());
    core.stop()
}
