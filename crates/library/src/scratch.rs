//! The work space of a high-level call.

use asctwin_arch::{DType, Space};
use asctwin_isa::operands::check_apart;
use asctwin_isa::sequence::{GIVEN_SCRATCH, SPARE_SCRATCH};
use asctwin_machine::{Core, Tensor, TensorKind};
use asctwin_model::{Code, Dim, Operand, Region, Span};

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Scratch {
    pub tensor: Tensor,
    /// Without a tensor of its own, a call takes the UB that `TPipe` has not handed out.
    pub is_given: bool,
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

impl Scratch {
    pub const SPARE: Self = Self { tensor: Tensor::INVALID, is_given: false };

    /// The bytes that the call has to work in.
    pub fn size(&self, core: &mut Core) -> u64 {
        if self.is_given { self.tensor.size } else { core.spare_memory(Space::Ub).size }
    }

    /// The operand that stands for the work space. Reports one that is too small, or that overlaps `others`.
    pub fn claim(&self, core: &mut Core, api: &str, need: Need, others: &[Operand]) -> Operand {
        let tensor = self.tensor(core);
        if let Some(size) = tensor.map(|tensor| tensor.size).filter(|&size| size < need.least) {
            let has = if self.is_given { "`sharedTmpBuffer` has" } else { "the buffers of `TPipe` leave" };
            let message = || format!("`{api}` needs {} bytes of scratch space, but {has} {size}", need.least);
            if let Some(finding) = core.error(Code::BadArgument, message) {
                finding.help("the call's `Get...TmpSize` function gives the least and the most that it uses");
            }
        }
        let nothing = Tensor { kind: TensorKind::Global, ..Tensor::INVALID };
        let tensor = tensor.filter(|_| need.used.iter().any(|span| !span.is_empty())).unwrap_or(nothing);
        let inside = |span: &Span| span.intersection(Span::at(0, tensor.size));
        let placed = |span: Span| Span::at(tensor.address.saturating_add(span.start), span.len());
        let used: Vec<_> = need.used.iter().filter_map(inside).map(placed).collect();
        let region = match used[..] {
            [] => Region::at(tensor.address, 0),
            [first, .., last] if used.windows(2).all(|pair| pair[0].end == pair[1].start) => {
                Region::Span(first.hull(last))
            }
            [only] => Region::Span(only),
            _ => Region::List(used.into_iter().collect()),
        };
        let work_space =
            tensor.viewed_as(DType::U8).spoiled(if self.is_given { GIVEN_SCRATCH } else { SPARE_SCRATCH }, region);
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
}
