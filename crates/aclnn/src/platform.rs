//! The chip, as a tiling function sees it.

mod described;

use std::str::FromStr;

use asctwin_arch::{Chip, Space};
use asctwin_model::{Code, Evidence};
use asctwin_session::{current, host_site};

use self::described::described_entry;
use crate::foreign::HostText;
use crate::log::{ERROR, LogOrigin};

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

/// Places in the order of `platform_ascendc::CoreMemType`.
const L1: usize = 3;
const UB: usize = 5;

#[repr(C)]
pub struct Platform {
    /// The chip's place in `Chip::all`.
    pub chip: usize,
    /// Unless it is 0, the number of a unit test's own entries, which take the place of the chip's.
    description: usize,
    /// What `GetCoreNum` gives.
    pub cores: u32,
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
    /// In the same order, what is left of each for a kernel, and what a core moves through it in a cycle.
    pub usable_bytes: [u64; 9],
    pub bytes_per_cycle: [u64; 9],
    reserved_ub_bytes: u64,
}

impl Platform {
    /// 0 for an entry that is missing or is no number.
    fn number<T: FromStr + Default>(&self, section: &str, key: &str) -> T {
        entry(self, section, key).and_then(|text| text.trim().parse().ok()).unwrap_or_default()
    }

    /// On a chip with extra vector cores, only those go by that name.
    fn named_vector_cores(&self) -> u32 {
        if self.extra_vector_cores > 0 { self.extra_vector_cores } else { self.vector_cores }
    }
}

/// With no name, the chip of this run.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_platform(soc: HostText) -> Platform {
    let named = soc.c_str().and_then(|_| Chip::named(&soc.get()).map_err(|cause| current().refuse(cause)).ok());
    platform_of(named.unwrap_or_else(|| current().chip()))
}

pub fn platform_of(chip: &Chip) -> Platform {
    let [l0a, l0b, l0c, l1, ub, fixpipe, bias] =
        [Space::L0A, Space::L0B, Space::L0C, Space::L1, Space::Ub, Space::Fb, Space::Bt]
            .map(|space| chip.size_of(space));
    let [usable_l1, usable_ub] = [Space::L1, Space::Ub].map(|space| chip.arch.memory(space).usable_bytes().into());
    let host = &chip.arch.host;
    Platform {
        chip: Chip::all().iter().position(|known| known.name == chip.name).unwrap_or_default(),
        description: 0,
        cores: chip.vector_cores,
        npu_arch: chip.arch.number,
        soc_version: host.soc_version,
        vector_register_bytes: host.vector_register_bytes,
        cube_cores: chip.cube_cores,
        vector_cores: chip.vector_cores,
        extra_vector_cores: chip.extra_vector_cores,
        system_workspace_bytes: host.library_workspace_bytes,
        group_workspace_bytes: host.group_workspace_bytes.unwrap_or(u32::MAX),
        memory_bytes: [l0a, l0b, l0c, l1, chip.l2_bytes, ub, chip.gm_bytes, fixpipe, bias],
        usable_bytes: [l0a, l0b, l0c, usable_l1, chip.l2_bytes, usable_ub, chip.gm_bytes, fixpipe, bias],
        bytes_per_cycle: [0, 0, 0, 0, host.l2_bytes_per_cycle.into(), 0, chip.gm_bytes_per_cycle.into(), 0, 0],
        reserved_ub_bytes: 0,
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_cores_of_type(platform: &Platform, of_type: HostText) -> u32 {
    platform.number(
        "SoCInfo",
        if matches!(&*of_type.get(), "VectorCore" | "AIV") { "vector_core_cnt" } else { "ai_core_cnt" },
    )
}

/// `ReserveLocalMemory`, where `size` is the number of a `ReservedSize`. It takes the place of an earlier call.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_reserve_ub(platform: &mut Platform, size: u32) {
    const LEAST_BYTES: u64 = 8 << 10;
    let whole = platform.usable_bytes[UB] + platform.reserved_ub_bytes;
    platform.usable_bytes[UB] = whole.saturating_sub(LEAST_BYTES.unbounded_shl(size));
    platform.reserved_ub_bytes = whole - platform.usable_bytes[UB];
}

/// A block of a mixed kernel takes one cube core and its share of the vector cores.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_blocks_for_slices(origin: LogOrigin, slices: u32, cube_cores: u32, vector_cores: u32) -> u32 {
    if cube_cores == 0 || vector_cores < cube_cores {
        return slices;
    }
    let vectors_per_block = vector_cores / cube_cores;
    let blocks = slices.div_ceil(vectors_per_block);
    if vectors_per_block == 2 && blocks > cube_cores {
        origin.log(
            ERROR,
            &format!("CalcTschNumBlocks gives 0, since {slices} slices take more than {cube_cores} cube cores"),
        );
        return 0;
    }
    blocks
}

/// Writes what fits of an entry of the vendor's platform file into `text`, and gives its length; -1 if there is none.
///
/// # Safety
/// `text` has that capacity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn asctwin_platform_entry(
    platform: &Platform,
    section: HostText,
    key: HostText,
    text: *mut u8,
    capacity: usize,
) -> i64 {
    let Some(value) = entry(platform, &section.get(), &key.get()) else { return -1 };
    // SAFETY: the caller's promise.
    unsafe { text.copy_from(value.as_ptr(), value.len().min(capacity)) };
    value.len() as i64
}

fn entry(platform: &Platform, section: &str, key: &str) -> Option<String> {
    if platform.description != 0 {
        return described_entry(platform, section, key);
    }
    let chip = &Chip::all()[platform.chip];
    let [l0a, l0b, l0c, l1, l2, ub, gm, fixpipe, bias] = platform.memory_bytes;
    let instruction = key.strip_prefix("Intrinsic_").filter(|name| KNOWN_INSTRUCTIONS.contains(name));
    let value: &dyn ToString = match (section, key) {
        ("version", "SoC_version") => &chip.name,
        ("version", "Short_SoC_version") => &chip.family,
        ("version", "NpuArch") => &chip.arch.number,
        ("SoCInfo", "ai_core_cnt" | "cube_core_cnt") => &chip.cube_cores,
        ("SoCInfo", "vector_core_cnt") => &platform.named_vector_cores(),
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
        ("AICoreMemoryRates", "l2_rate") => &chip.arch.host.l2_bytes_per_cycle,
        ("AICoreMemoryRates", "ddr_rate") => &chip.gm_bytes_per_cycle,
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
