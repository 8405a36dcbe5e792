//! What the smaller chips lack of the 910B's calls and types, from the product tables of the vendor's manual.
//!
//! Calls that only set or read a mode are not listed, nor single overloads and paths of a call that the chip has.

use crate::DType::{self, Bf16, F16, F32, F64, I4, I8, I16, I32, I64, U8, U32, U64};

#[derive(Debug, PartialEq)]
pub struct Lacks {
    calls: &'static str,
    /// High-level calls that share their name with a basic one, which the chip has.
    high_level: &'static str,
    /// Types that no call takes.
    everywhere: &'static [DType],
    /// Calls, and the types that they do not take.
    types: &'static [(&'static str, &'static [DType])],
    /// From, to, and the rounding modes that are left, if any.
    casts: &'static [(DType, DType, &'static str)],
}

const NO_RINT: &str = "CAST_NONE CAST_FLOOR CAST_CEIL CAST_ROUND CAST_TRUNC";

pub(crate) const P310: Lacks = Lacks {
    calls: "Copy CrossCoreWaitFlag DataCopyPad Gatherb GetAccVal GetReduceRepeatSumSpr GroupNorm LoadDataWithSparse \
        LoadDataWithTranspose MmadWithSparse ReduceAll ReduceAny ReduceMean ReduceProd SetAtomicMax SetAtomicMin \
        ShiftLeft ShiftRight SoftmaxFlashV3 Sort32 TransData",
    high_level: "Exp ReduceMax ReduceMin ReduceSum",
    everywhere: &[Bf16],
    types: &[
        ("AscendAntiQuant", &[I4]),
        ("CastDeq CastDequant", &[F16, I32]),
        ("Compare Compares CompareScalar", &[I32]),
        ("LoadData", &[F32, I32, U32]),
        ("SetAtomicAdd", &[I8, I32]),
    ],
    // The manual gives float to int64_t, where the library has float to int32_t.
    casts: &[
        (I4, F16, ""),
        (I16, F16, "CAST_NONE"),
        (I16, F32, ""),
        (F16, I4, "CAST_NONE"),
        (F16, I8, NO_RINT),
        (F16, U8, NO_RINT),
        (F16, I16, "CAST_RINT"),
        (I32, F32, "CAST_NONE"),
        (I32, I64, ""),
        (F32, F16, "CAST_NONE CAST_ODD"),
        (F32, I16, ""),
        (F32, F32, ""),
        (F32, I64, ""),
        (I64, I32, ""),
        (I64, F32, ""),
    ],
};

pub(crate) const B310: Lacks = Lacks {
    calls: "Acos Acosh AddDeqRelu AdjustSoftMaxRes Arange ArithProgression AscendAntiQuant AscendDequant AscendQuant \
        Asin Asinh Atan Atanh BatchNorm BilinearInterpolation Brcb BroadCast Broadcast CastDeq CastDequant Ceil \
        ClampMax ClampMin Concat Cos Cosh CrossCoreWaitFlag CumSum DeepNorm Digamma DropOut Erf Erfc Extract \
        FasterGelu FasterGeluV2 Fmod Frac GeGLU Gelu GetAccVal GetCmpMask GetReduceMaxMinCount \
        GetReduceRepeatMaxMinSpr GetReduceRepeatSumSpr GroupNorm IBWait LayerNorm LayerNormGrad LayerNormGradBeta \
        Lgamma LoadDataWithSparse Log Log10 Log2 LogSoftMax Mean MmadWithSparse Normalize Pad Power ReGlu \
        ReduceAll ReduceAny ReduceMean ReduceProd ReduceXorSum RmsNorm Round SetAtomicMax SetAtomicMin SetCmpMask \
        Sigmoid Sign Silu Sin Sinh SoftmaxFlash SoftmaxFlashV3 Sort Sum SwiGLU Swish SyncAll Tan Tanh TopK \
        TransData Trunc UnPad WaitPreBlock WelfordFinalize WelfordUpdate",
    high_level: "Axpy Exp ReduceMax ReduceMin ReduceSum Select",
    everywhere: &[],
    types: &[
        ("AddRelu AddReluCast SubRelu SubReluCast", &[I16]),
        ("Compare", &[I32]),
        ("DataCopyPad", &[I64, U64, F64]),
        ("Gather GatherMask", &[Bf16]),
        ("LoadData", &[I4]),
        ("SetAtomicAdd", &[I8, Bf16]),
        ("Transpose", &[I8, U8, I32, U32, F32]),
    ],
    casts: &[(I4, F16, ""), (F16, I4, "")],
};

fn lists(names: &str, name: &str) -> bool {
    let is_whole = |start: usize| {
        let is_edge = |at: usize| names.as_bytes().get(at).is_none_or(|&byte| byte == b' ');
        is_edge(start.wrapping_sub(1)) && is_edge(start + name.len())
    };
    names.match_indices(name).any(|(start, _)| is_whole(start))
}

impl Lacks {
    /// Neither chip has any of the C API.
    pub fn call(&self, api: &str) -> bool {
        api.starts_with("asc_") || lists(self.calls, api)
    }

    pub fn high_level_form(&self, api: &str) -> bool {
        lists(self.high_level, api)
    }

    pub fn dtype(&self, api: &str, dtype: DType) -> bool {
        self.everywhere.contains(&dtype)
            || self.types.iter().any(|(calls, dtypes)| dtypes.contains(&dtype) && lists(calls, api))
    }

    /// If the chip lacks this conversion: the modes that it has for the pair of types.
    pub fn cast(&self, from: DType, to: DType, mode: &str) -> Option<&'static str> {
        let row = self.casts.iter().find(|row| (row.0, row.1) == (from, to));
        row.map(|row| row.2).filter(|modes| !lists(modes, mode))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_matches_only_as_a_whole() {
        assert!(P310.call("Copy") && P310.call("DataCopyPad") && P310.call("TransData"));
        assert!(!P310.call("DataCopy") && !P310.call("Gather") && !P310.call("TransDataTo5HD"));
        assert!(B310.call("Acos") && B310.call("WelfordUpdate") && !B310.call("ReduceSum"));
    }
}
