//! The chip, as a tiling function sees it.

use std::ffi::{CStr, c_char};

use asctwin_model::{Chip, Code, Evidence, Space};
use asctwin_session::{current, host_site};

/// `None` if the chip has no such instruction.
fn instruction_types(chip: &Chip, name: &str) -> Option<&'static str> {
    chip.arch.host.intrinsics.iter().find(|(known, _)| *known == name).map(|(_, types)| *types)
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
    pub soc_version: u32,
    pub vector_register_bytes: u32,
    pub cube_cores: u32,
    pub vector_cores: u32,
    pub extra_vector_cores: u32,
    pub system_workspace_bytes: u32,
    /// A chip with no groups of cores answers -1.
    pub group_workspace_bytes: u32,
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
    let chip = name.map_or_else(
        || current().chip(),
        |name| Chip::named(&name).unwrap_or_else(|cause| asctwin_process::refuse(cause)),
    );
    let [l0a, l0b, l0c, l1, ub, fixpipe, bias] =
        [Space::L0A, Space::L0B, Space::L0C, Space::L1, Space::Ub, Space::Fb, Space::Bt]
            .map(|space| chip.size_of(space));
    let host = &chip.arch.host;
    Platform {
        chip: Chip::all().iter().position(|known| known.name == chip.name).unwrap_or_default(),
        npu_arch: chip.arch.number,
        soc_version: host.soc_version,
        vector_register_bytes: host.vector_register_bytes,
        cube_cores: chip.cube_cores,
        vector_cores: chip.vector_cores,
        extra_vector_cores: chip.extra_vector_cores,
        system_workspace_bytes: host.library_workspace_bytes,
        group_workspace_bytes: host.group_workspace_bytes.unwrap_or(u32::MAX),
        memory_bytes: [l0a, l0b, l0c, l1, chip.l2_bytes, ub, chip.gm_bytes, fixpipe, bias],
        usable_ub_bytes: chip.arch.memory(Space::Ub).usable_bytes().into(),
        usable_l1_bytes: chip.arch.memory(Space::L1).usable_bytes().into(),
        l2_bytes_per_cycle: host.l2_bytes_per_cycle.into(),
        gm_bytes_per_cycle: chip.gm_bytes_per_cycle.into(),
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
        ("version", "Short_SoC_version") => &chip.family,
        ("version", "NpuArch") => &chip.arch.number,
        ("SoCInfo", "ai_core_cnt" | "cube_core_cnt") => &chip.cube_cores,
        ("SoCInfo", "vector_core_cnt") if chip.extra_vector_cores > 0 => &chip.extra_vector_cores,
        ("SoCInfo", "vector_core_cnt") => &chip.vector_cores,
        ("SoCInfo", "core_type_list") if chip.arch.cube_core.is_some() => &"CubeCore,VectorCore",
        ("SoCInfo", "cube_vector_combine") if chip.arch.cube_core.is_some() => &"split",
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
