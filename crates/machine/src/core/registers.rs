//! The special registers. They outlive a kernel, as on the device, but the next one may not rely on them.

use asctwin_arch::{DType, Space};
use asctwin_model::{Access, AtomicOp, Code, Evidence, Mode, Operand, Region};
use asctwin_numeric::element::Overflow;

use super::undefined::{Definedness, Register};
use crate::{Core, Tensor, call};

#[derive(Clone, Debug)]
pub struct Registers {
    /// In counter mode the low word is an element count.
    mask: u128,
    mask_counter: bool,
    atomic: Option<AtomicOp>,
    atomic_dtype: Option<DType>,

    /// The element type of the scalar unit's atomic stores in 3 bits, and then their operation in 2.
    pub store_atomic: u16,

    /// The bits of the element that `DataCopyPad` pads with.
    pad_value: u64,

    /// One repeat of comparison results, or what `SetCmpMask` put there for `Select`.
    pub compare_mask: u128,
    /// What `SetDeqScale` set.
    deq_scale: u64,

    /// What `SetSaturationFlag` set.
    pub overflow: Overflow,
    pub system_workspace: u64,
    /// The FFTS base. It is only read back: the twin's flags need no memory.
    pub signal_base: u64,
    pub(super) definedness: Definedness,
}

impl Default for Registers {
    fn default() -> Self {
        Self {
            mask: u128::MAX,
            mask_counter: false,
            atomic: None,
            atomic_dtype: None,
            pad_value: 0,
            store_atomic: 0,
            compare_mask: 0,
            deq_scale: 0,
            overflow: Overflow::default(),
            system_workspace: 0,
            signal_base: 0,
            definedness: Definedness::default(),
        }
    }
}

impl Registers {
    #[inline]
    pub fn is_defined(&self, register: Register) -> bool {
        self.definedness.is_defined(register)
    }

    /// `None` while it is undefined.
    #[inline]
    pub fn pad_value(&self) -> Option<u64> {
        self.is_defined(Register::PadValue).then_some(self.pad_value)
    }

    /// `None` while it is undefined.
    pub fn deq_scale(&self) -> Option<u64> {
        self.is_defined(Register::DeqScale).then_some(self.deq_scale)
    }

    #[inline]
    pub fn mask(&self) -> u128 {
        self.mask
    }

    #[inline]
    pub fn mask_counter(&self) -> bool {
        self.mask_counter
    }

    #[inline]
    pub fn atomic(&self) -> Option<AtomicOp> {
        self.atomic
    }

    pub fn atomic_dtype(&self) -> Option<DType> {
        self.atomic_dtype
    }
}

impl Core {
    #[inline]
    pub fn overflow(&self) -> Overflow {
        self.registers.overflow
    }

    #[inline]
    pub fn announce_mode(&mut self, mode: Mode) {
        self.notify(|observer, cx| observer.mode(mode, cx));
    }

    #[inline]
    pub fn set_mask(&mut self, mask: u128) {
        self.define(Register::Mask);
        if std::mem::replace(&mut self.registers.mask, mask) != mask {
            self.announce_mode(Mode::Mask(mask));
        }
    }

    /// As `set_mask`, for a call that sets the mask for its own work and does not put it back.
    #[inline]
    pub fn leave_mask(&mut self, mask: u128) {
        self.define(Register::Mask);
        if std::mem::replace(&mut self.registers.mask, mask) != mask {
            self.announce_mode(Mode::MaskOfCall);
        }
    }

    #[call(asctwin_set_mask_counter, Any)]
    #[inline]
    pub fn set_mask_counter(&mut self, counter: bool) {
        self.define(Register::MaskMode);
        if std::mem::replace(&mut self.registers.mask_counter, counter) != counter {
            self.announce_mode(Mode::MaskCounter(counter));
        }
    }

    /// A call of the C API leaves its count in the mask. That is its custom, and nothing for observers to hold to account.
    #[call(asctwin_set_count_in_mask, Any, no_site)]
    #[inline]
    pub fn leave_count_in_mask(&mut self, count: u32) {
        self.registers.mask = count.into();
    }

    /// Normal mode with every lane on: what a call with an element count leaves behind.
    #[inline]
    pub fn reset_mask(&mut self) {
        self.set_mask_counter(false);
        self.set_mask(u128::MAX);
    }

    #[inline]
    pub fn set_pad_value(&mut self, bits: u64) {
        self.define(Register::PadValue);
        self.registers.pad_value = bits;
    }

    #[call(asctwin_set_deq_scale, Any)]
    pub fn set_deq_scale(&mut self, bits: u64) {
        self.define(Register::DeqScale);
        self.registers.deq_scale = bits;
    }

    /// The scale, for a call that multiplies by it.
    pub fn use_deq_scale(&mut self, api: &str) -> u64 {
        self.use_register(Register::DeqScale, api);
        self.registers.deq_scale
    }

    pub fn set_atomic(&mut self, op: Option<AtomicOp>) {
        self.define(Register::AtomicMode);
        if std::mem::replace(&mut self.registers.atomic, op) != op {
            self.announce_mode(Mode::Atomic(op));
        }
    }

    pub fn set_atomic_dtype(&mut self, dtype: DType) {
        self.define(Register::AtomicType);
        self.registers.atomic_dtype = Some(dtype);
    }

    /// Kernels are meant to end with the atomic mode off, so only a store that finds it on depends on who set it.
    /// `values` is the type of what is stored.
    #[inline]
    pub fn use_atomic_mode(&mut self, api: &str, store: &Operand, values: DType) {
        if matches!(store.access, Access::Atomic(_)) {
            let is_own = self.registers.is_defined(Register::AtomicMode);
            if is_own && self.registers.is_defined(Register::AtomicType) && store.dtype != values {
                self.check_atomic_dtype(api, store.dtype, values);
            }
            self.use_register(if is_own { Register::AtomicType } else { Register::AtomicMode }, api);
            self.define(Register::AtomicType);
        }
    }

    /// Integers may be mere bytes, and floats can be ordered as integers of their width.
    #[cold]
    fn check_atomic_dtype(&mut self, api: &str, atomic: DType, values: DType) {
        if !values.is_float() || !atomic.is_float() && atomic.bits() == values.bits() {
            return;
        }
        let message = || format!("`{api}` stores {values}, but the atomic mode combines the bits as {atomic}");
        if let Some(finding) = self.report(Code::BadArgument.given(Evidence::ManualUnclear), message) {
            finding.help(format!("set the atomic mode for {values}, as `SetAtomicAdd<{values}>()` does"));
        }
    }

    /// `InitSocState`.
    #[call(asctwin_init_soc_state, Any)]
    pub fn init_soc_state(&mut self) {
        self.parts.for_each(|part| part.init());
        self.define(Register::LoadPadding);
        self.define(Register::LoadBoundary);
        self.set_atomic(None);
        self.reset_mask();
    }

    /// The destination of a copy. In global memory it follows the atomic mode, and takes that mode's type.
    #[inline]
    pub fn store_operand(&self, name: &'static str, tensor: &Tensor, region: Region) -> Operand {
        match self.registers.atomic {
            Some(op) if tensor.space == Space::Gm => {
                let dtype = self.registers.atomic_dtype.unwrap_or(tensor.dtype);
                tensor.viewed_as(dtype).operand(name, Access::Atomic(op), region)
            }
            _ => tensor.write(name, region),
        }
    }
}
