// Describes the template arguments of a `Matmul` to the runtime.
#pragma once

#include "asctwin/matmul/constant_tiling.h"
#include "asctwin/matmul/matrix_format.h"
#include "asctwin/numbering.h"

namespace asctwin {

ASCTWIN_SAME_NUMBER(BatchMode::NONE, BatchInL1::Unstated);
ASCTWIN_SAME_NUMBER(BatchMode::BATCH_LESS_THAN_L1, BatchInL1::All);
ASCTWIN_SAME_NUMBER(BatchMode::BATCH_LARGE_THAN_L1, BatchInL1::OnePair);
ASCTWIN_SAME_NUMBER(BatchMode::SINGLE_LARGE_THAN_L1, BatchInL1::Part);

static_assert(sizeof(TCubeTiling) == sizeof(abi::CubeTiling));

constexpr abi::CubeTiling constantsOf(const MatmulApiStaticTiling& constant)
{
    TCubeTiling tiling;
#define ASCTWIN_FIELD(name) tiling.name = constant.name;
    ASCTWIN_CUBE_TILING_FIELDS(ASCTWIN_FIELD)
#undef ASCTWIN_FIELD
    return __builtin_bit_cast(abi::CubeTiling, tiling);
}

constexpr abi::CubeTiling constantsOf(ASCTWIN_UNUSED("only its type chooses this overload") const MatmulConfig& config)
{
    return constantsOf(MatmulApiStaticTiling{});
}

template <typename Matrix>
inline constexpr abi::MatrixType MATRIX_TYPE = {spaceOf(Matrix::pos),
                                                formatOf(Matrix::format),
                                                dtypeOf<typename Matrix::T>,
                                                Matrix::isTrans,
                                                static_cast<abi::BatchLayout>(Matrix::layout),
                                                Matrix::ibShare};

template <typename Matrix, typename = void>
inline constexpr bool IS_SPARSE = false;
template <typename Matrix>
inline constexpr bool IS_SPARSE<Matrix, std::void_t<decltype(Matrix::indexPosition)>> = true;

template <auto COPY, AscendC::TPosition POSITION>
__attribute__((nodebug)) void callCopyIn(const abi::MatmulCopyIn* call)
{
    COPY(AscendC::LocalTensor<int8_t>(call->dst, POSITION), reinterpret_cast<const void*>(call->src), call->row,
         call->column, call->height, call->width, call->user_info, call->user_data);
}

template <auto COPY>
__attribute__((nodebug)) void callCopyOut(const abi::MatmulCopyOut* call)
{
    const AscendC::DataCopyOutParams params = {call->bursts,  call->burst_len, call->src_gap,      call->dst_stride,
                                               call->columns, false,           call->quant_scalar, call->quant_table,
                                               call->row,     call->column};
    COPY(reinterpret_cast<const void*>(call->dst), AscendC::LocalTensor<int8_t>(call->src, AscendC::TPosition::CO1),
         &params, call->user_info, call->user_data);
}

template <typename Callbacks>
constexpr abi::MatmulCallbacks callbacksOf()
{
    abi::MatmulCallbacks callbacks{};
    if constexpr (Callbacks::DataCopyOutPtr != nullptr) {
        callbacks.copy_out = callCopyOut<Callbacks::DataCopyOutPtr>;
    }
    if constexpr (Callbacks::CopyA1Ptr != nullptr) {
        callbacks.copy_a = callCopyIn<Callbacks::CopyA1Ptr, AscendC::TPosition::A1>;
    }
    if constexpr (Callbacks::CopyB1Ptr != nullptr) {
        callbacks.copy_b = callCopyIn<Callbacks::CopyB1Ptr, AscendC::TPosition::B1>;
    }
    return callbacks;
}

constexpr abi::MatmulSwitches switchesOf(const MatmulConfig& config)
{
    const auto serves = [&](int modes) { return (config.iterateMode & modes) != 0; };
    return {config.enableInit,           config.enableGetTensorC,
            config.enableSetOrgShape,    config.enableSetTail,
            config.enableQuantVector,    config.enableSetDefineData,
            serves(ITERATE_MODE_NORMAL), serves(ITERATE_MODE_NORMAL | ITERATE_MODE_ALL),
            serves(ITERATE_MODE_BATCH),  serves(ITERATE_MODE_N_BATCH)};
}

constexpr abi::MatmulShape shapeOf(uint32_t m, uint32_t n, uint32_t k)
{
    return {static_cast<int32_t>(m), static_cast<int32_t>(n), static_cast<int32_t>(k)};
}

// These fields change only how fast the device is: enableEnd, enableReuse, enableDoubleCache, bmmOutMode, stepM, stepN,
// baseMN, singleCoreMN and enableL1BankConflictOptimise. These act on other chips only: enVecND2NZ, isPerTensor,
// hasAntiQuantOffset, enableUBReuse, enableL1CacheUB and sharedCO1BufferSize.
//
// `IS_CLIENT` is for the `Matmul` of a mixed kernel.
template <bool IS_CLIENT, typename A, typename B, typename C, typename Bias, const auto& MM_CFG, typename Callbacks,
          template <const auto&, typename...> class Policy>
constexpr abi::MatmulKind kindOf()
{
    constexpr MatmulConfig CONFIG = AscendC::ToMatmulConfig(MM_CFG);
    static_assert(!CONFIG.enableRelu && !CONFIG.isCO1Shared && !CONFIG.intraBlockPartSum,
                  "this chip's Matmul has no enableRelu, isCO1Shared or intraBlockPartSum");
    constexpr auto MIXED_ROLE = CONFIG.enableMixDualMaster ? abi::MatmulRole::DualMaster : abi::MatmulRole::Client;
    constexpr auto OTHER_LOADING = CONFIG.doSpecialMDL ? abi::MatmulTemplate::SpecialMdl : abi::MatmulTemplate::Norm;
    abi::MatmulKind kind{};
    kind.a = MATRIX_TYPE<A>;
    kind.b = MATRIX_TYPE<B>;
    kind.c = MATRIX_TYPE<C>;
    kind.bias = MATRIX_TYPE<Bias>;
    kind.role = IS_CLIENT && g_coreType != AscendC::MIX ? MIXED_ROLE : abi::MatmulRole::Direct;
    kind.policy = Policy<MM_CFG, void, A, B, C, Bias>::POLICY;
    kind.loading = CONFIG.doMultiDataLoad ? abi::MatmulTemplate::Mdl : OTHER_LOADING;
    kind.sparse = IS_SPARSE<B>;
    kind.unit_flag = CONFIG.enUnitFlag;
    kind.long_rows = CONFIG.intrinsicsCheck;
    kind.partial_output = CONFIG.isPartialOutput;
    kind.channel_split = CONFIG.isEnableChannelSplit;
    kind.staggered_k = CONFIG.enableKdimReorderLoad && CONFIG.doMultiDataLoad;
    kind.outer_product = CONFIG.scheduleType == ScheduleType::OUTER_PRODUCT;
    kind.preload = CONFIG.doMultiDataLoad ? CONFIG.doMTE2Preload : 0;
    kind.takes_bias = CONFIG.enableSetBias;
    kind.bias_per_batch = CONFIG.isBiasBatch;
    kind.n_batch = CONFIG.isNBatch;
    kind.batch_in_l1 = static_cast<abi::BatchInL1>(CONFIG.batchMode);
    kind.whole_blocks = CONFIG.doBasicBlock || CONFIG.doSpecialBasicBlock;
    kind.pads_with_zeros = CONFIG.enableStaticPadZeros;
    kind.shares_l0 = CONFIG.isA2B2Shared;
    kind.fixed_base = shapeOf(CONFIG.basicM, CONFIG.basicN, CONFIG.basicK);
    kind.fixed_single = shapeOf(CONFIG.singleCoreM, CONFIG.singleCoreN, CONFIG.singleCoreK);
    kind.switches = switchesOf(CONFIG);
    kind.callbacks = callbacksOf<Callbacks>();
    kind.constant = constantsOf(MM_CFG);
    return kind;
}

} // namespace asctwin
