//! The work space of a high-level call.

use asctwin_model::{Access, BLOCK_BYTES, Code, DType, Dim, Operand, Region, Space, Span};

use super::sequence::within;
use crate::isa::operands::check_apart;
use crate::{Core, Tensor, TensorKind};

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Scratch {
    pub tensor: Tensor,
    /// Without a tensor of its own, a call takes the UB that `TPipe` has not handed out.
    pub is_given: bool,
}

const GIVEN: &str = "sharedTmpBuffer";
const SPARE: &str = "the spare UB";

pub(super) fn is_scratch(operand: &Operand) -> bool {
    [GIVEN, SPARE].contains(&operand.name)
}

/// How much work space a call cannot do without, and which bytes of it the call overwrites.
#[derive(Clone, Debug)]
pub struct Need {
    least: u64,
    /// From the start of the work space. What lies beyond its end is left out, since the device then works in pieces.
    used: Vec<Span>,
}

impl Need {
    pub const NONE: Self = Self { least: 0, used: Vec::new() };

    /// The call overwrites the first `bytes`.
    pub fn first(least: u64, bytes: u64) -> Self {
        Self::at(least, vec![Span::at(0, bytes)])
    }

    /// The call cuts the work space into parts, and overwrites the first `bytes` of each.
    pub fn parts(least: u64, parts: Dim, bytes: u64) -> Self {
        Self::at(least, (0..parts.count).map(|part| Span::at(part * parts.stride, bytes.min(parts.stride))).collect())
    }

    pub fn at(least: u64, used: Vec<Span>) -> Self {
        Self { least, used }
    }
}

impl From<u64> for Need {
    fn from(bytes: u64) -> Self {
        Self::first(bytes.min(BLOCK_BYTES), bytes)
    }
}

impl Scratch {
    pub const SPARE: Self = Self { tensor: Tensor::INVALID, is_given: false };

    /// The bytes that the call has to work in.
    pub fn size(&self, core: &mut Core) -> u64 {
        if self.is_given { self.tensor.size } else { core.spare_memory(Space::Ub).size }
    }

    /// The operand that stands for the work space. Reports one that is too small, or that overlaps `others`.
    pub fn claim(&self, core: &mut Core, api: &str, need: Need, others: &[Operand]) -> Operand {
        self.check_size(core, api, need.least, need.least);
        let whole = self.operand(core, need.used.iter().map(|span| span.end).max().unwrap_or(0));
        let mut used = need.used.iter().map(|span| Span::at(whole.address.saturating_add(span.start), span.len()));
        let used = match need.used.len() {
            1 => used.next().map_or(Region::EMPTY, Region::Span),
            _ => Region::List(used.collect()),
        };
        let work_space = Operand { region: within(&used, whole.region.bounds()), ..whole };
        others.iter().for_each(|operand| check_apart(core, api, &work_space, operand));
        work_space
    }

    /// `None` where no `TPipe` has buffers, so that nothing says which part of UB is spare.
    fn tensor(&self, core: &mut Core) -> Option<Tensor> {
        if self.is_given {
            Some(self.tensor)
        } else {
            Some(core.spare_memory(Space::Ub)).filter(|spare| spare.address > 0)
        }
    }

    /// What the call spoils: the first `needed` bytes, or all there are, since the device then works in pieces.
    pub fn operand(&self, core: &mut Core, needed: u64) -> Operand {
        let nothing = Tensor { kind: TensorKind::Global, ..Tensor::INVALID };
        let tensor = self.tensor(core).filter(|_| needed > 0).unwrap_or(nothing).viewed_as(DType::U8);
        let name = if self.is_given { GIVEN } else { SPARE };
        tensor.operand(name, Access::Spoil, Region::at(tensor.address, tensor.size.min(needed)))
    }

    /// Below `least` bytes the call cannot work, and below `promised` the documentation does not say that it does.
    pub fn check_size(&self, core: &mut Core, api: &str, least: u64, promised: u64) {
        let Some(size) = self.tensor(core).map(|tensor| tensor.size).filter(|size| *size < promised) else { return };
        let has = if self.is_given { "`sharedTmpBuffer` has" } else { "the buffers of `TPipe` leave" };
        let message = || format!("`{api}` needs {promised} bytes of scratch space, but {has} {size}");
        let finding = if size < least {
            core.error(Code::BadArgument, message)
        } else {
            core.warning(Code::BadArgument, message)
        };
        if let Some(finding) = finding {
            finding.help("the call's `Get...TmpSize` function gives the least and the most that it uses");
        }
    }
}
