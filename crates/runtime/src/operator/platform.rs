//! The chip, as a tiling function sees it.

use std::ffi::{CStr, c_char};

use asctwin_model::{Chip, Code, Evidence, SYSTEM_WORKSPACE_BYTES, Space};
use asctwin_session::{current, host_site};

use crate::process;

/// The bytes that one core moves in a cycle through L2 and through global memory, as the vendor's platform files say.
fn rates(chip: &Chip) -> (u64, u64) {
    match (chip.family(), chip.name) {
        ("Ascend310P", _) => (114, 17),
        (_, "Ascend310B4") => (256, 8),
        ("Ascend310B", _) => (256, 17),
        _ if chip.split_cores => (110, 32),
        _ => (0, 0),
    }
}

/// The types of those instructions by which tiling functions tell chips apart; `None` if the chip has no such one.
fn instruction_types(chip: &Chip, name: &str) -> Option<&'static str> {
    let has_fixpipe = chip.split_cores || chip.family() == "Ascend310B";
    match name {
        "mmad" if chip.split_cores => Some("u8,s8,u8s8,f162f16,f162f32,h322f32,f322f32"),
        "mmad" if has_fixpipe => Some("s8,s4,f162f32,bf162f32,h322f32,f322f32"),
        "mmad" => Some("u8,s8,s4,u8s8,f162f16,f162f32"),
        "fix_pipe_l0c2out" if has_fixpipe => Some("f32,s32,f16"),
        "fix_pipe_l0c2ub" if has_fixpipe && !chip.split_cores => Some("f32,s32,f16"),
        "data_move_l12bt" if has_fixpipe => Some("u8,s8,f16,u16,s16,f32,s32,u32"),
        "data_move_out2l1_nd2nz" if has_fixpipe => Some("u8,s8,f16,bf16,u16,s16,f32,s32,u32"),
        _ => None,
    }
}

const KNOWN_INSTRUCTIONS: [&str; 6] = [
    "mmad",
    "fix_pipe_l0c2out",
    "fix_pipe_l0c2ub",
    "data_move_l12bt",
    "data_move_out2l1_nd2nz",
    "data_move_out2l1_dn2nz",
];

#[repr(C)]
pub struct Platform {
    /// The chip's place in `Chip::all`.
    pub chip: usize,
    pub npu_arch: u32,
    pub cube_cores: u32,
    pub vector_cores: u32,
    pub extra_vector_cores: u32,
    pub system_workspace_bytes: u32,
    /// In the order of `platform_ascendc::CoreMemType`.
    pub memory_bytes: [u64; 9],
    pub usable_ub_bytes: u64,
    pub usable_l1_bytes: u64,
    pub l2_bytes_per_cycle: u64,
    pub gm_bytes_per_cycle: u64,
}

/// # Safety
/// `soc` is a C string, or null for the chip of this run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_platform(soc: *const c_char) -> Platform {
    // SAFETY: the caller's promise.
    let name = (!soc.is_null()).then(|| unsafe { CStr::from_ptr(soc) }.to_string_lossy());
    let chip =
        name.map_or_else(|| current().chip(), |name| Chip::named(&name).unwrap_or_else(|cause| process::refuse(cause)));
    let [l0a, l0b, l0c, l1, ub, fixpipe, bias] =
        [Space::L0A, Space::L0B, Space::L0C, Space::L1, Space::Ub, Space::Fb, Space::Bt]
            .map(|space| chip.size_of(space));
    Platform {
        chip: Chip::all().iter().position(|known| known.name == chip.name).unwrap_or_default(),
        npu_arch: chip.npu_arch,
        cube_cores: chip.cube_cores,
        vector_cores: chip.vector_cores,
        extra_vector_cores: chip.extra_vector_cores,
        system_workspace_bytes: if chip.split_cores { SYSTEM_WORKSPACE_BYTES } else { 2 << 20 },
        memory_bytes: [l0a, l0b, l0c, l1, u64::from(chip.l2_mb) << 20, ub, chip.gm_bytes, fixpipe, bias],
        usable_ub_bytes: chip.usable_size_of(Space::Ub),
        usable_l1_bytes: chip.usable_size_of(Space::L1),
        l2_bytes_per_cycle: rates(chip).0,
        gm_bytes_per_cycle: rates(chip).1,
    }
}

#[repr(C)]
pub struct PlatformText {
    pub letters: [u8; 64],
}

/// Writes an entry of the vendor's platform file into `text`; false if the chip's file has none.
///
/// # Safety
/// `section` and `key` are C strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_platform_entry(
    platform: &Platform,
    section: *const c_char,
    key: *const c_char,
    text: &mut PlatformText,
) -> bool {
    // SAFETY: the caller's promise.
    let [section, key] = [section, key].map(|name| unsafe { CStr::from_ptr(name) }.to_string_lossy());
    let Some(value) = entry(platform, &section, &key) else { return false };
    text.letters.fill(0);
    text.letters[..value.len()].copy_from_slice(value.as_bytes());
    true
}

fn entry(platform: &Platform, section: &str, key: &str) -> Option<String> {
    let chip = &Chip::all()[platform.chip];
    let [l0a, l0b, l0c, l1, l2, ub, gm, fixpipe, bias] = platform.memory_bytes;
    let instruction = key.strip_prefix("Intrinsic_").filter(|name| KNOWN_INSTRUCTIONS.contains(name));
    let value: &dyn ToString = match (section, key) {
        ("version", "SoC_version") => &chip.name,
        ("version", "Short_SoC_version") => &chip.family(),
        ("version", "NpuArch") => &chip.npu_arch,
        ("SoCInfo", "ai_core_cnt" | "cube_core_cnt") => &chip.cube_cores,
        ("SoCInfo", "vector_core_cnt") if chip.extra_vector_cores > 0 => &chip.extra_vector_cores,
        ("SoCInfo", "vector_core_cnt") => &chip.vector_cores,
        ("SoCInfo", "core_type_list") if chip.split_cores => &"CubeCore,VectorCore",
        ("SoCInfo", "cube_vector_combine") if chip.split_cores => &"split",
        ("SoCInfo", "l2_size") => &l2,
        ("SoCInfo", "memory_size") => &gm,
        ("AICoreSpec", "cube_freq") => &chip.clock_mhz,
        ("AICoreSpec", "l0_a_size") => &l0a,
        ("AICoreSpec", "l0_b_size") => &l0b,
        ("AICoreSpec", "l0_c_size") => &l0c,
        ("AICoreSpec", "l1_size") => &l1,
        ("AICoreSpec", "ub_size") => &ub,
        ("AICoreSpec", "fb0_size") => &fixpipe,
        ("AICoreSpec", "bt_size") => &bias,
        ("AICoreMemoryRates", "l2_rate") => &platform.l2_bytes_per_cycle,
        ("AICoreMemoryRates", "ddr_rate") => &platform.gm_bytes_per_cycle,
        ("AICoreintrinsicDtypeMap", _) if instruction.is_some() => &instruction_types(chip, instruction?)?,
        _ => {
            let message = || {
                format!("the twin does not know the platform entry `{key}` in `{section}`, and says that there is none")
            };
            current().findings().report(Code::Unsupported.given(Evidence::Refused), host_site(), message);
            return None;
        }
    };
    Some(value.to_string())
}
