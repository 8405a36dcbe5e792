//! Registers that hold nothing a kernel may rely on: what it inherits at launch, and what a call leaves unspecified.
//!
//! The device resets no register at launch. `TPipe` and `InitSocState` set the mask and its mode, and leave the others.

use asctwin_model::{Code, Evidence, Site};

use crate::Core;

#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    Mask,
    MaskMode,
    Compare,
    PadValue,
    DeqScale,
    Sum,
    Extreme,
    Kept,
    Merged,
    AtomicMode,
    AtomicType,
    Hf32,
    LeftFeatureMap,
    RightFeatureMap,
    LoadPadding,
    LoadRepeat,
    LoadBoundary,
}

/// What a report calls each register, and how a kernel sets it.
const WORDS: [(&str, &str); 17] = [
    ("the vector mask", "call SetVectorMask or ResetMask first"),
    ("the mask's mode", "call SetMaskNorm or SetMaskCount first"),
    ("the compare register", "call SetCmpMask, or the Compare that has no `dst`, first"),
    ("the pad value", "call SetPadValue first, or pass a value with `isPad`"),
    ("the scale of `SetDeqScale`", "call SetDeqScale first"),
    ("the register of the last sum", "read it after the ReduceSum with a count that it belongs to"),
    ("the register of the last maximum or minimum", "read it after the WholeReduceMax or WholeReduceMin that sets it"),
    ("the count of the last `GatherMask`", "read it after a GatherMask"),
    ("the counts of the last `MrgSort`", "read them after a MrgSort"),
    ("the atomic mode", "start the kernel with InitSocState() or a TPipe, or call SetAtomicNone first"),
    ("the type of atomic stores", "set it along with the operation, as SetAtomicAdd<T> does"),
    ("the HF32 mode", "call SetHF32Mode first"),
    ("the left feature map", "call SetFmatrix first"),
    ("the right feature map", "call SetFmatrix with FMATRIX_RIGHT first"),
    ("the padding value of 3D loads", "call SetLoadDataPaddingValue first"),
    ("the repeats of 3D loads", "call SetLoadDataRepeat first"),
    ("the boundary of 3D loads", "start the kernel with InitSocState() or a TPipe, or call SetLoadDataBoundary first"),
];

impl Register {
    pub fn name(self) -> &'static str {
        WORDS[self as usize].0
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    Defined,
    #[default]
    Inherited,
    Unspecified(&'static str),
}

/// For each register, whether it is defined, and the call that last changed it.
#[derive(Clone, Debug, Default)]
pub(super) struct Definedness([(State, Option<Site>); WORDS.len()]);

impl Definedness {
    pub(super) fn inherit(&mut self) {
        self.0.iter_mut().for_each(|(state, _)| *state = State::Inherited);
    }

    #[inline]
    pub(super) fn is_defined(&self, register: Register) -> bool {
        matches!(self.0[register as usize].0, State::Defined)
    }
}

impl Core {
    /// The running call has given the register a value.
    #[inline]
    pub fn define(&mut self, register: Register) {
        self.registers.definedness.0[register as usize] = (State::Defined, Some(self.site));
    }

    /// The running call leaves in the register something that depends on its inner steps.
    pub fn leave_unspecified(&mut self, register: Register, api: &'static str) {
        self.registers.definedness.0[register as usize] = (State::Unspecified(api), Some(self.site));
    }

    /// The running call depends on the register. If that is undefined, its first use is reported.
    #[inline]
    pub fn use_register(&mut self, register: Register, api: &str) {
        if !self.registers.is_defined(register) {
            self.report_undefined(register, api);
        }
    }

    #[cold]
    fn report_undefined(&mut self, register: Register, api: &str) {
        let (state, changed_at) = self.registers.definedness.0[register as usize];
        self.define(register);
        if (register, state) == (Register::Mask, State::Inherited) {
            // One call at the start of the kernel mends both.
            self.define(Register::MaskMode);
        }
        let (name, help) = WORDS[register as usize];
        let message = || match state {
            State::Unspecified(by) => format!("`{api}` uses {name}, which `{by}` has left unspecified"),
            _ => format!("`{api}` uses {name}, which this kernel has not set: it is what an earlier kernel left"),
        };
        // Kernels are meant to end in normal mode, so only a faulty one before this can do harm.
        let is_customary =
            (register, state) == (Register::MaskMode, State::Inherited) && !self.registers.mask_counter();
        let case = Code::ReadUninitialized.given(is_customary.then_some(Evidence::LeftAsUsual));
        let launched_at = self.launch.site;
        let Some(finding) = self.report(case, message) else { return };
        match (state, changed_at) {
            (State::Unspecified(_), Some(site)) => finding.related(site, "left unspecified by this call"),
            (_, Some(site)) => finding.related(site, "an earlier kernel left it so here"),
            (_, None) => finding.related(launched_at, "this launch does not reset it"),
        };
        let is_start = state == State::Inherited && matches!(register, Register::Mask | Register::MaskMode);
        finding.help(if is_start { "start the kernel with InitSocState(), asc_init() or a TPipe" } else { help });
    }
}
