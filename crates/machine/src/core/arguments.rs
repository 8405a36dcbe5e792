//! The limits of API arguments. Each check reports `bad-argument` itself, so that an instruction can leave with `?`.

use std::ops::RangeInclusive;

use asctwin_arch::{DType, Space};
use asctwin_model::Code;

use crate::{Core, Tensor, TensorKind};

/// The call was refused, and a finding says why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rejected;

pub type Step<T = ()> = Result<T, Rejected>;

impl Core {
    #[inline]
    pub fn require(&mut self, holds: bool, message: impl FnOnce() -> String) -> Step {
        if holds {
            return Ok(());
        }
        self.error(Code::BadArgument, message);
        Err(Rejected)
    }

    #[inline]
    pub fn require_range(
        &mut self,
        api: &str,
        parameter: &str,
        value: impl Into<i128>,
        range: RangeInclusive<i128>,
    ) -> Step {
        let value = value.into();
        self.require(range.contains(&value), || {
            format!("`{parameter}` of `{api}` is {value}, but must be from {} to {}", range.start(), range.end())
        })
    }

    #[inline]
    pub fn require_multiple(&mut self, api: &str, parameter: &str, value: impl Into<i128>, step: u32) -> Step {
        let value = value.into();
        self.require(value % i128::from(step) == 0, || {
            format!("`{parameter}` of `{api}` is {value}, but must be a multiple of {step}")
        })
    }

    #[inline]
    pub fn require_dtype(&mut self, api: &str, dtype: DType, supported: &[DType]) -> Step {
        let chip = self.chip.name;
        self.require(supported.contains(&dtype), || {
            let names: Vec<_> = supported.iter().map(|dtype| dtype.name()).collect();
            format!("`{api}` does not take {dtype} on {chip}; it takes {}", names.join(", "))
        })
    }

    pub fn require_same_width(&mut self, api: &str, dst: &Tensor, src: &Tensor) -> Step {
        self.require(dst.dtype.bits() == src.dtype.bits(), || {
            format!("`{api}` cannot move elements of {} into a tensor of {}", src.dtype, dst.dtype)
        })
    }

    /// A tensor with no memory passes, so that the instruction is announced and the finding is `tensor-invalid`.
    #[inline]
    pub fn require_space(&mut self, api: &str, parameter: &str, tensor: &Tensor, spaces: &[Space]) -> Step {
        self.require(tensor.kind == TensorKind::Invalid || spaces.contains(&tensor.space), || {
            let names: Vec<_> = spaces.iter().map(|space| space.name()).collect();
            format!("`{parameter}` of `{api}` is in {}, but must be in {}", tensor.space, names.join(" or "))
        })
    }

    /// Reports something that the device has and the twin lacks.
    pub fn unsupported(&mut self, what: impl FnOnce() -> String) -> Rejected {
        if let Some(finding) = self.error(Code::Unsupported, || format!("asctwin does not implement {}", what())) {
            finding.help("the kernel is probably right, but its results from here on are not the device's");
        }
        Rejected
    }
}
