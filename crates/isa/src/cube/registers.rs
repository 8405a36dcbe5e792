//! The cube core's special registers, and their setters.

use asctwin_arch::{DType, Space};
use asctwin_machine::{Core, Part, Register, Step, Tensor, call};
use asctwin_model::{Mode, Span};
use asctwin_numeric::cube::Hf32Rounding;

use super::matrices::KnownMatrices;
use super::{FeatureMap, FixpipeBatch, Load3dRepeat, table_unit};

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

impl Part for CubeRegisters {
    /// The settings of `Fixpipe` do not outlive a kernel.
    fn inherited(&self) -> Option<Box<dyn Part>> {
        let matrices = KnownMatrices::default();
        Some(Box::new(Self { batch: None, quant_scalar: None, quant_table: None, matrices, ..self.clone() }))
    }

    fn init(&mut self) {
        (self.padding, self.boundary) = (0, 0);
    }

    fn overwrite(&mut self, space: Space, span: Span) {
        self.matrices.forget(space, span);
    }
}

#[call(asctwin_set_hf32, Any)]
pub fn set_hf32(core: &mut Core, enabled: bool) {
    core.define(Register::Hf32);
    if std::mem::replace(&mut core.part::<CubeRegisters>().hf32, enabled) != enabled {
        core.announce_mode(Mode::Other { setter: "SetHF32Mode", is_default: !enabled });
    }
}

#[call(asctwin_set_hf32_rounding, Any)]
pub fn set_hf32_rounding(core: &mut Core, ties_to_zero: bool) {
    core.part::<CubeRegisters>().hf32_rounding =
        if ties_to_zero { Hf32Rounding::TiesToZero } else { Hf32Rounding::TiesToEven };
}

#[call(asctwin_set_row_major, Any)]
pub fn set_row_major(core: &mut Core, is_row_major: bool) {
    core.part::<CubeRegisters>().is_row_major = is_row_major;
}

pub(super) fn feature_map_register(right: bool) -> Register {
    if right { Register::RightFeatureMap } else { Register::LeftFeatureMap }
}

#[call(asctwin_set_feature_map, Any)]
pub fn set_feature_map(core: &mut Core, map: FeatureMap, right: bool) -> Step {
    core.require_range("SetFmatrix", "l1H", map.height, 0..=32767)?;
    core.require_range("SetFmatrix", "l1W", map.width, 0..=32767)?;
    core.define(feature_map_register(right));
    core.part::<CubeRegisters>().feature_maps[usize::from(right)] = map;
    Ok(())
}

#[call(asctwin_set_load_padding, Any)]
pub fn set_load_padding(core: &mut Core, bits: u32) {
    core.define(Register::LoadPadding);
    core.part::<CubeRegisters>().padding = bits;
}

#[call(asctwin_set_load_repeat, Any)]
pub fn set_load_repeat(core: &mut Core, repeat: Load3dRepeat) -> Step {
    core.require_range("SetLoadDataRepeat", "repeatMode", repeat.mode, 0..=1)?;
    core.define(Register::LoadRepeat);
    core.part::<CubeRegisters>().repeat = repeat;
    Ok(())
}

#[call(asctwin_set_load_boundary, Any)]
pub fn set_load_boundary(core: &mut Core, boundary: u32) -> Step {
    core.require(boundary == 0 || boundary >= 1024, || {
        format!("`boundaryValue` of `SetLoadDataBoundary` is {boundary}, but must be 0 or at least 1024")
    })?;
    core.define(Register::LoadBoundary);
    core.part::<CubeRegisters>().boundary = boundary;
    Ok(())
}

#[call(asctwin_set_nz_to_nd, Any)]
pub fn set_fixpipe_batch(core: &mut Core, batch: FixpipeBatch) {
    core.part::<CubeRegisters>().batch = Some(batch);
}

#[call(asctwin_set_quant_scalar, Any)]
pub fn set_quant_scalar(core: &mut Core, word: u64) {
    core.part::<CubeRegisters>().quant_scalar = Some(word);
}

/// `SetFixPipeConfig`. The table is checked where it is used, as a call that only clears the flags may pass any tensor.
#[call(asctwin_set_quant_table, Any)]
pub fn set_quant_table(core: &mut Core, table: Option<&Tensor>, clear_unit_flags: bool) {
    core.part::<CubeRegisters>().quant_table = table.copied();
    let place = table.map_or(0, |table| (table.address / table_unit(Space::Fb)) & 0xff);
    core.part::<CubeRegisters>().fixpipe_config = place << 8 | u64::from(clear_unit_flags) << 63;
    if clear_unit_flags {
        core.announce_mode(Mode::UnitFlagsCleared);
    }
}

/// Bits 8 to 15 place the quantisation words, and the top bit clears the unit flags. The low 8 serve a ReLU that is refused.
#[call(asctwin_set_fpc, Any)]
pub fn set_fixpipe_config(core: &mut Core, bits: u64) {
    let table = core.pointer((bits >> 8 & 0xff) * table_unit(Space::Fb), Space::Fb, DType::U64);
    set_quant_table(core, Some(&table), bits >> 63 != 0);
    core.part::<CubeRegisters>().fixpipe_config = bits;
}

#[call(asctwin_fixpipe_config, Any)]
pub fn fixpipe_config(core: &mut Core) -> u64 {
    core.part::<CubeRegisters>().fixpipe_config
}

pub(super) fn sparse_index(core: &mut Core) -> &mut Vec<u8> {
    let bytes = core.chip.size_of(Space::L0B) as usize / 4;
    let index = &mut core.part::<CubeRegisters>().sparse_index;
    index.resize(bytes, 0);
    index
}
