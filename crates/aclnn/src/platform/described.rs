//! A chip that a unit test describes entry by entry, with `Init` and `SetPlatformRes`.

use std::collections::HashMap;
use std::sync::Mutex;

use asctwin_arch::Chip;
use asctwin_model::lock;
use asctwin_session::current;

use super::{L1, Platform, UB, platform_of};
use crate::definition::SettingRecord;
use crate::foreign::{HostList, HostText};

/// The entries by section and key.
type Description = HashMap<String, HashMap<String, String>>;

/// Copies of a `Platform` share one, by its place from 1, so none is ever dropped.
#[derive(Default)]
struct Descriptions(Mutex<Vec<Description>>);

/// Families that the twin has no chip of, with the numbers of their `SocVersion`.
const OTHER_FAMILIES: [(&str, u32); 4] = [("Ascend910", 0), ("Ascend950", 4), ("Ascend310", 9), ("Ascend350", 23)];
const UNKNOWN_FAMILY: u32 = 99999;
const UNKNOWN_ARCH: u32 = 0xFFFF;

pub fn described_entry(platform: &Platform, section: &str, key: &str) -> Option<String> {
    lock(&current().state::<Descriptions>().0).get(platform.description - 1)?.get(section)?.get(key).cloned()
}

/// Starts with no entry.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_describe_platform(platform: &mut Platform) {
    let descriptions = current().state::<Descriptions>();
    let mut all = lock(&descriptions.0);
    all.push(Description::new());
    platform.description = all.len();
    drop(all);
    platform.cores = 0;
    follow_entries(platform);
}

/// It takes the place of the whole section.
#[unsafe(no_mangle)]
pub extern "C" fn asctwin_set_platform_section(
    platform: &mut Platform,
    section: HostText,
    entries: HostList<SettingRecord>,
) {
    if platform.description == 0 {
        current().refuse("the twin takes `SetPlatformRes` only after `Init`");
        return;
    }
    let entries = entries.items().iter().map(|entry| (entry.key.get(), entry.value.get())).collect();
    if let Some(description) = lock(&current().state::<Descriptions>().0).get_mut(platform.description - 1) {
        description.insert(section.get(), entries);
    }
    follow_entries(platform);
}

fn follow_entries(platform: &mut Platform) {
    let text = |section, key| described_entry(platform, section, key).unwrap_or_default();
    let family = text("version", "Short_SoC_version");
    let relative = Chip::all().iter().find(|chip| chip.family == family).map(platform_of);
    let other_family = OTHER_FAMILIES.iter().find(|(name, _)| *name == family).map_or(UNKNOWN_FAMILY, |row| row.1);
    let npu_arch = text("version", "NpuArch").parse().unwrap_or(UNKNOWN_ARCH);
    let is_split = text("SoCInfo", "core_type_list") == "CubeCore,VectorCore";
    let cores = |key| platform.number("SoCInfo", if is_split { key } else { "ai_core_cnt" });
    let has_extra_cores = relative.as_ref().is_some_and(|chip| chip.extra_vector_cores > 0);

    let memory_bytes =
        ["l0_a_size", "l0_b_size", "l0_c_size", "l1_size", "l2_size", "ub_size", "memory_size", "fb0_size", "bt_size"]
            .map(|key| {
                platform.number(if matches!(key, "l2_size" | "memory_size") { "SoCInfo" } else { "AICoreSpec" }, key)
            });
    let mut usable_bytes: [u64; 9] = memory_bytes;
    for place in [L1, UB] {
        let kept = relative.as_ref().map_or(0, |chip| chip.memory_bytes[place] - chip.usable_bytes[place]);
        usable_bytes[place] = usable_bytes[place].saturating_sub(kept);
    }
    let [l2_rate, gm_rate] = ["l2_rate", "ddr_rate"].map(|key| platform.number("AICoreMemoryRates", key));
    *platform = Platform {
        npu_arch,
        soc_version: relative.as_ref().map_or(other_family, |chip| chip.soc_version),
        vector_register_bytes: platform.number("AICoreSpec", "vector_reg_width"),
        cube_cores: cores("cube_core_cnt"),
        vector_cores: cores("vector_core_cnt"),
        extra_vector_cores: if has_extra_cores { platform.number("SoCInfo", "vector_core_cnt") } else { 0 },
        system_workspace_bytes: match npu_arch {
            UNKNOWN_ARCH => u32::MAX,
            2201 | 3510 => 16 << 20,
            _ => 2 << 20,
        },
        group_workspace_bytes: relative.map_or(u32::MAX, |chip| chip.group_workspace_bytes),
        memory_bytes,
        usable_bytes,
        bytes_per_cycle: [0, 0, 0, 0, l2_rate, 0, gm_rate, 0, 0],
        ..*platform
    };
}

#[unsafe(no_mangle)]
pub extern "C" fn asctwin_count_cores_of_type(platform: &mut Platform, of_type: HostText) {
    let is_vector = matches!(&*of_type.get(), "VectorCore" | "AIV" | "MIX_AIV" | "MIX_VECTOR_CORE");
    platform.cores = platform.number("SoCInfo", if is_vector { "vector_core_cnt" } else { "ai_core_cnt" });
}
