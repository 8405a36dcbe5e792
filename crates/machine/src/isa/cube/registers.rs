//! The cube core's special registers, and their setters.

use asctwin_model::{DType, Mode, Space};
use asctwin_numeric::cube::Hf32Rounding;

use super::matrices::KnownMatrices;
use super::{FeatureMap, FixpipeBatch, Load3dRepeat, table_unit};
use crate::{Core, Register, Step, Tensor};

#[derive(Clone, Debug, Default)]
pub struct CubeRegisters {
    pub(crate) hf32: bool,
    pub(crate) hf32_rounding: Hf32Rounding,
    pub(crate) is_row_major: bool,
    /// The left one, then the right one.
    pub(super) feature_maps: [FeatureMap; 2],
    /// The bits of one element.
    pub(super) padding: u32,
    pub(super) repeat: Load3dRepeat,
    /// Where a 3D load wraps round to the start of L1; 0 for nowhere.
    pub(super) boundary: u32,
    pub(super) batch: Option<FixpipeBatch>,
    pub(super) quant_scalar: Option<u64>,
    pub(super) quant_table: Option<Tensor>,
    /// The bits of the register that places the table, as `set_fpc` takes them.
    pub(super) fixpipe_config: u64,
    /// The indices of a sparse B, at a quarter of its addresses in L0B.
    pub(super) sparse_index: Vec<u8>,
    pub(crate) matrices: KnownMatrices,
}

impl CubeRegisters {
    /// Their part of `InitSocState`.
    pub(crate) fn init(&mut self) {
        (self.padding, self.boundary) = (0, 0);
    }

    /// The settings of `Fixpipe` do not outlive a kernel.
    pub(crate) fn begin_kernel(&mut self) {
        (self.batch, self.quant_scalar, self.quant_table) = (None, None, None);
        self.matrices = KnownMatrices::default();
    }
}

pub fn set_hf32(core: &mut Core, enabled: bool) {
    core.define(Register::Hf32);
    if std::mem::replace(&mut core.registers.cube.hf32, enabled) != enabled {
        core.announce_mode(Mode::Other { setter: "SetHF32Mode", is_default: !enabled });
    }
}

pub fn set_hf32_rounding(core: &mut Core, ties_to_zero: bool) {
    core.registers.cube.hf32_rounding = if ties_to_zero { Hf32Rounding::TiesToZero } else { Hf32Rounding::TiesToEven };
}

pub fn set_row_major(core: &mut Core, is_row_major: bool) {
    core.registers.cube.is_row_major = is_row_major;
}

pub(super) fn feature_map_register(right: bool) -> Register {
    if right { Register::RightFeatureMap } else { Register::LeftFeatureMap }
}

pub fn set_feature_map(core: &mut Core, map: FeatureMap, right: bool) -> Step {
    core.require_range("SetFmatrix", "l1H", map.height, 0..=32767)?;
    core.require_range("SetFmatrix", "l1W", map.width, 0..=32767)?;
    core.define(feature_map_register(right));
    core.registers.cube.feature_maps[usize::from(right)] = map;
    Ok(())
}

pub fn set_load_padding(core: &mut Core, bits: u32) {
    core.define(Register::LoadPadding);
    core.registers.cube.padding = bits;
}

pub fn set_load_repeat(core: &mut Core, repeat: Load3dRepeat) -> Step {
    core.require_range("SetLoadDataRepeat", "repeatMode", repeat.mode, 0..=1)?;
    core.define(Register::LoadRepeat);
    core.registers.cube.repeat = repeat;
    Ok(())
}

pub fn set_load_boundary(core: &mut Core, boundary: u32) -> Step {
    core.require(boundary == 0 || boundary >= 1024, || {
        format!("`boundaryValue` of `SetLoadDataBoundary` is {boundary}, but must be 0 or at least 1024")
    })?;
    core.define(Register::LoadBoundary);
    core.registers.cube.boundary = boundary;
    Ok(())
}

pub fn set_fixpipe_batch(core: &mut Core, batch: FixpipeBatch) {
    core.registers.cube.batch = Some(batch);
}

pub fn set_quant_scalar(core: &mut Core, word: u64) {
    core.registers.cube.quant_scalar = Some(word);
}

/// `SetFixPipeConfig`. The table is checked where it is used, as a call that only clears the flags may pass any tensor.
pub fn set_quant_table(core: &mut Core, table: Option<Tensor>, clear_unit_flags: bool) {
    core.registers.cube.quant_table = table;
    let place = table.map_or(0, |table| (table.address / table_unit(Space::Fb)) & 0xff);
    core.registers.cube.fixpipe_config = place << 8 | u64::from(clear_unit_flags) << 63;
    if clear_unit_flags {
        core.announce_mode(Mode::Other { setter: "SetFixPipeConfig", is_default: true });
    }
}

/// Bits 8 to 15 place the quantisation words, and the top bit clears the unit flags. The low 8 serve a ReLU that is refused.
pub fn set_fixpipe_config(core: &mut Core, bits: u64) {
    let table = core.pointer((bits >> 8 & 0xff) * table_unit(Space::Fb), Space::Fb, DType::U64);
    set_quant_table(core, Some(table), bits >> 63 != 0);
    core.registers.cube.fixpipe_config = bits;
}

pub fn fixpipe_config(core: &Core) -> u64 {
    core.registers.cube.fixpipe_config
}
