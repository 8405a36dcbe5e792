//! Which lanes a vector instruction works on, and where they lie in each operand.

use asctwin_arch::{BLOCK_BYTES, DType, REPEAT_BYTES};
use asctwin_machine::{Core, Register, Rejected, Step, Tensor, call};
use asctwin_model::{Code, Evidence, MaskedLanes, Region};

/// In counter mode no buffer holds more elements than this, even under a stride of 0.
const MOST_COUNTED: i128 = 1 << 24;

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaskForm {
    /// `low` is an element count. The call leaves the mask normal and full.
    Count,
    /// The mask register as it stands: `isSetMask = false`, the C API's repeat forms and the raw intrinsics.
    Register,
    /// The first `low` lanes of each repeat. The call leaves that mask behind.
    Number,
    /// A bit for each lane. The call leaves that mask behind.
    Bits,
}

/// The `count`, or the `mask` and `repeatTime`, of a call.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VectorMask {
    pub low: u64,
    pub high: u64,
    pub repeats: i32,
    pub form: MaskForm,
}

impl VectorMask {
    pub fn count(count: u64) -> Self {
        Self { low: count, high: 0, repeats: 1, form: MaskForm::Count }
    }

    /// Both words, as the mask register holds them.
    #[inline]
    pub fn bits(&self) -> u128 {
        u128::from(self.high) << 64 | u128::from(self.low)
    }
}

/// An operand's steps, in blocks of 32 bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VectorStrides {
    pub block: u16,
    pub repeat: u16,
}

/// The first `lanes` lanes.
#[inline]
pub fn prefix_mask(lanes: u64) -> u128 {
    if lanes >= 128 { u128::MAX } else { (1 << lanes) - 1 }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lanes {
    /// The lanes of one repeat, enabled or not.
    pub per_repeat: u32,
    /// 0 if no lane is enabled.
    pub repeats: u32,
    pub mask: u128,
    /// The mask of the last repeat, which differs under an element count.
    pub last_mask: u128,
}

impl Lanes {
    /// How many lanes a repeat has when `widest` is the widest operand's type.
    #[inline]
    pub fn per_repeat(widest: DType) -> u32 {
        (REPEAT_BYTES as u32 / widest.size()).min(128)
    }

    /// The first `count` elements, which must be fewer than 2^32.
    #[inline]
    pub fn counted(count: u64, widest: DType) -> Self {
        let per_repeat = Self::per_repeat(widest);
        let repeats = (count as u32).div_ceil(per_repeat);
        let last = count - u64::from(repeats.saturating_sub(1) * per_repeat);
        Self { per_repeat, repeats, mask: prefix_mask(per_repeat.into()), last_mask: prefix_mask(last) }
    }

    /// As `counted`, for a call that splits its count into whole repeats and a tail, and does not use counter mode.
    pub fn split(core: &mut Core, api: &str, count: u64, widest: DType) -> Step<Self> {
        core.require_range(api, "count", count as i64, 0..=i32::MAX.into())?;
        Ok(Self::counted(count, widest))
    }

    /// `repeats` repeats under one mask, of which the bits past the last lane do not count.
    #[inline]
    pub fn repeated(mask: u128, repeats: u32, widest: DType) -> Self {
        let per_repeat = Self::per_repeat(widest);
        let mask = mask & prefix_mask(per_repeat.into());
        Self { per_repeat, repeats: if mask == 0 { 0 } else { repeats }, mask, last_mask: mask }
    }

    /// Checks a call's mask, and leaves the mask registers as the call does. The range of `repeats` is the caller's.
    #[inline]
    pub fn resolve(core: &mut Core, api: &str, mask: &VectorMask, widest: DType) -> Step<Self> {
        match mask.form {
            MaskForm::Count => {
                core.reset_mask();
                core.require_range(api, "count", mask.low as i64, 0..=i32::MAX.into())?;
                return Ok(Self::counted(mask.low, widest));
            }
            MaskForm::Register => core.use_register(Register::Mask, api),
            MaskForm::Number => {
                if mask.low > Self::per_repeat(widest).into() || core.registers.mask_counter() {
                    check_number(core, api, mask.low, widest)?;
                }
                core.leave_mask(prefix_mask(mask.low));
            }
            MaskForm::Bits => core.leave_mask(mask.bits()),
        }
        core.use_register(Register::MaskMode, api);
        let register = core.registers.mask();
        if !core.registers.mask_counter() {
            return Ok(Self::repeated(register, mask.repeats.max(0) as u32, widest));
        }
        core.require(i128::from(register as u64) <= MOST_COUNTED, || {
            let count = register as u64;
            format!("the mask is in counter mode, so `{api}` takes it for a count of {count} elements")
        })?;
        Ok(Self::counted(register as u64, widest))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.repeats == 0
    }

    #[inline]
    pub fn mask_of(&self, repeat: u32) -> u128 {
        if repeat + 1 == self.repeats { self.last_mask } else { self.mask }
    }

    /// The enabled lanes of all repeats together.
    #[inline]
    pub fn count(&self) -> u64 {
        match self.repeats {
            0 => 0,
            repeats => {
                u64::from(repeats - 1) * u64::from(self.mask.count_ones()) + u64::from(self.last_mask.count_ones())
            }
        }
    }

    /// The place of each enabled lane among all lanes, enabled or not.
    pub fn indices(&self) -> impl Iterator<Item = u64> {
        (0..self.repeats).flat_map(|repeat| {
            let (mask, first) = (self.mask_of(repeat), u64::from(repeat) * u64::from(self.per_repeat));
            (0..u64::from(self.per_repeat)).filter(move |lane| mask >> lane & 1 == 1).map(move |lane| first + lane)
        })
    }

    /// The strides that lay the repeats of an operand of this type end to end.
    #[inline]
    pub fn dense(&self, dtype: DType) -> VectorStrides {
        VectorStrides { block: 1, repeat: (self.per_repeat * dtype.bits() / 256) as u16 }
    }

    /// An operand's enabled lanes. Two lanes of `int4b_t` are one of a byte, enabled if either is.
    #[inline]
    pub fn masked(&self, tensor: &Tensor, strides: VectorStrides) -> MaskedLanes {
        let of_bytes = |mask| if tensor.dtype == DType::I4 { merge_pairs(mask) } else { mask };
        MaskedLanes {
            start: tensor.address,
            lane_bytes: tensor.dtype.size() as u8,
            block_stride: u32::from(strides.block) * BLOCK_BYTES as u32,
            repeat_stride: u32::from(strides.repeat) * BLOCK_BYTES as u32,
            repeats: self.repeats,
            mask: of_bytes(self.mask),
            last_mask: of_bytes(self.last_mask),
        }
    }

    #[inline]
    pub fn region(&self, tensor: &Tensor, strides: VectorStrides) -> Region {
        Region::masked(self.masked(tensor, strides))
    }
}

/// One repeat of an operand.
pub fn repeat_region(lanes: &MaskedLanes, repeat: u32) -> Region {
    let mask = lanes.mask_of(repeat);
    let start = lanes.start.wrapping_add(u64::from(repeat) * u64::from(lanes.repeat_stride));
    Region::masked(MaskedLanes { start, repeats: 1, mask, last_mask: mask, ..*lanes })
}

fn merge_pairs(mask: u128) -> u128 {
    (0..64).filter(|pair| mask >> (2 * pair) & 3 != 0).fold(0, |merged, pair| merged | 1 << pair)
}

/// For a call that sets bit masks for its own steps, and takes the mode to be normal.
pub fn require_normal_mode(core: &mut Core, api: &str) -> Step {
    core.use_register(Register::MaskMode, api);
    if !core.registers.mask_counter() {
        return Ok(());
    }
    let message = || format!("`{api}` does not work in counter mode: the device takes its bit masks for counts");
    if let Some(finding) = core.error(Code::BadArgument, message) {
        finding.help("call SetMaskNorm() first");
    }
    Err(Rejected)
}

/// A `mask` that is a number becomes that many bits, whatever the mode.
#[cold]
fn check_number(core: &mut Core, api: &str, mask: u64, widest: DType) -> Step {
    core.require_range(api, "mask", mask as i64, 0..=i32::MAX.into())?;
    if core.registers.mask_counter() && mask > 1 {
        let message =
            || format!("`mask` of `{api}` is {mask} in counter mode: the device takes {mask} ones for the count");
        if let Some(finding) = core.error(Code::BadArgument, message) {
            finding.help("call SetMaskNorm() first, or set the count with SetVectorMask and pass `isSetMask = false`");
        }
        return Err(Rejected);
    }
    let most = Lanes::per_repeat(widest);
    if mask > most.into() {
        let message = || format!("`mask` of `{api}` is {mask}, but a repeat has {most} lanes of {widest}");
        if let Some(finding) = core.report(Code::BadArgument.given(Evidence::HasNoEffect), message) {
            finding.help(format!("the device works on {most} lanes of each repeat; use more repeats, or pass a count"));
        }
    }
    Ok(())
}

#[call(asctwin_set_mask, Any)]
pub fn set_mask_bits(core: &mut Core, high: u64, low: u64) {
    core.set_mask(u128::from(high) << 64 | u128::from(low));
}

#[call(asctwin_set_mask_lanes, Any)]
pub fn set_mask_lanes(core: &mut Core, lanes: i32) -> Step {
    core.require_range("SetVectorMask", "len", lanes, 0..=i32::MAX.into())?;
    core.set_mask(prefix_mask(lanes as u64));
    Ok(())
}
