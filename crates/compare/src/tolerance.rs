//! How far an output may lie from its golden data: the rules, and their limits for each type.

use std::str::FromStr;

use asctwin_arch::DType;
use serde::Serialize;

use crate::Tensor;
use crate::element::ulp;

/// Under the vendor's rule, an error within this many gaps of the type never exceeds the cap.
pub(crate) const CAP_ULPS: f64 = 32.0;
/// Fewer elements than this do not show how large the values were that cancelled in them.
const FEW: usize = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// Errors count against the size of the values around them; see `scaled`.
    #[default]
    Scaled,
    /// The same, for floats whose operands were rounded to HF32 or to half.
    Hf32,
    /// The vendor's open "mixed tolerance" standard.
    Vendor,
    /// The vendor's formula with the user's limits. Those that the user left out shrink with small values.
    Given,
}

impl FromStr for Rule {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.to_ascii_lowercase().as_str() {
            "scaled" => Ok(Self::Scaled),
            "hf32" => Ok(Self::Hf32),
            "vendor" | "mixed" => Ok(Self::Vendor),
            _ => Err("the rules are scaled, hf32 and vendor"),
        }
    }
}

/// What the user sets in place of the default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overrides {
    pub rule: Rule,
    pub relative: Option<f64>,
    pub absolute: Option<f64>,
    pub share: Option<f64>,
    pub inputs: InputSizes,
}

/// What an output of few elements may have lost to cancellation, where larger shapes are judged too.
#[derive(Clone, Copy, Debug, Default)]
pub struct InputSizes {
    /// Among the inputs that have few elements too, and so may have been worked on lane by lane in the output's type.
    largest: f64,
    /// Of all inputs, which may have been summed in float.
    norm: f64,
}

impl InputSizes {
    pub fn of<'a>(inputs: impl IntoIterator<Item = &'a Tensor>) -> Self {
        let mut sizes = Self::default();
        for input in inputs.into_iter().filter(|input| input.dtype().is_float()) {
            for size in (0..input.len()).map(|index| input.number(index).abs()).filter(|size| size.is_finite()) {
                sizes.norm = sizes.norm.hypot(size);
                if input.len() < FEW {
                    sizes.largest = sizes.largest.max(size);
                }
            }
        }
        sizes
    }

    pub(crate) fn spare_error(&self, output: &Tensor) -> f64 {
        let rounding = ulp(output.dtype(), 1.0) * self.largest + 2.0 * ulp(DType::F32, 1.0) * self.norm;
        if output.len() < FEW { rounding } else { 0.0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Tolerance {
    pub rule: Rule,
    /// Under a scaled rule, the limit of the errors' root mean square.
    pub relative: f64,
    pub absolute: f64,
    /// The share of the elements that may lie outside `absolute + relative * |golden|`.
    pub share: f64,
    /// The error that not even those may have.
    pub cap: f64,
}

impl Tolerance {
    /// Integers have to be equal. The chip has no `float64`, so that is held to `float32`'s limits.
    pub fn of(dtype: DType, overrides: Overrides) -> Self {
        let Overrides { rule, relative, absolute, share, .. } = overrides;
        let rule = if rule != Rule::Vendor && relative.or(absolute).or(share).is_some() { Rule::Given } else { rule };
        if dtype.is_float() && matches!(rule, Rule::Scaled | Rule::Hf32) {
            let relative = match (dtype, rule) {
                (DType::Bf16, _) => 1.5 * 2f64.powi(-7),
                (DType::F16, _) | (_, Rule::Hf32) => 1.5 * 2f64.powi(-10),
                _ => 2f64.powi(-14),
            };
            return Self { rule, relative, absolute: 0.0, share: 0.0, cap: f64::MAX };
        }
        let (limit, usual_share, cap) = match dtype {
            DType::F16 => (2f64.powi(-10), 0.01, 0.1),
            DType::Bf16 => (2f64.powi(-7), 0.01, 0.1),
            DType::F32 | DType::F64 => (2f64.powi(-13), 0.01, 0.01),
            _ => (0.0, 0.0, f64::MAX),
        };
        Self {
            rule,
            relative: relative.unwrap_or(limit),
            absolute: absolute.unwrap_or(limit),
            share: share.unwrap_or(usual_share),
            // A share that the user allows is allowed any finite error.
            cap: if share.is_some() { f64::MAX } else { cap },
        }
    }

    pub(crate) fn is_scaled(&self) -> bool {
        matches!(self.rule, Rule::Scaled | Rule::Hf32) && self.relative > 0.0
    }
}
