// The host's classes that make a `TCubeTiling`. They gather a request, and the runtime picks the tiling.
#pragma once

#include "asctwin/abi.h"
#include "asctwin/arch.h"
#include "asctwin/matmul/matrix_format.h"
#include "asctwin/matmul/tiling_data.h"
#include "asctwin/numbering.h"
#include "graph/types.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(TCubeTiling)
#define ASCTWIN_FIELD(name) TILING_DATA_FIELD_DEF(int32_t, name)
ASCTWIN_CUBE_TILING_FIELDS(ASCTWIN_FIELD)
#undef ASCTWIN_FIELD
END_TILING_DATA_DEF

} // namespace optiling

namespace matmul_tiling {

// The device's compiler has a type of that name.
#ifndef __NPU_ARCH__
using half = double;
#endif
constexpr int32_t UINT8_BYTES = 1;
constexpr int32_t INT8_BYTES = 1;
constexpr int32_t FP16_BYTES = 2;
constexpr int32_t FP32_BYTES = 4;
constexpr int32_t C0_SIZE = asctwin::arch::FRACTAL_ROWS;
constexpr int32_t C0_BYTE_SIZE = asctwin::arch::BLOCK_BYTES;
constexpr int32_t BITS_PER_BYTE = 8;

// Programs cast a `ge::DataType` to it.
enum class DataType : int32_t {
#define ASCTWIN_ENUMERATOR(name, code, bits) DT_##name = (code),
    ASCTWIN_DATA_TYPES(ASCTWIN_ENUMERATOR)
#undef ASCTWIN_ENUMERATOR
        DT_BFLOAT16 = DT_BF16,
};

enum class TPosition : int32_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    MAX
};
ASCTWIN_COMMON_POSITIONS_AGREE;

enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };
ASCTWIN_SAME_NUMBER(ScheduleType::INNER_PRODUCT, TilingSchedule::InnerProduct);
ASCTWIN_SAME_NUMBER(ScheduleType::OUTER_PRODUCT, TilingSchedule::OuterProduct);
ASCTWIN_SAME_NUMBER(ScheduleType::N_BUFFER_33, TilingSchedule::Buffer33);

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0;
    uint64_t l0CSize = 0;
    uint64_t ubSize = 0;
    uint64_t l0ASize = 0;
    uint64_t l0BSize = 0;
};

struct SysTilingTempBufSize {
    int32_t ubSize = 0;
    int32_t l1Size = 0;
    int32_t l0cSize = 0;
};

struct MatmulConfigParams {
    MatmulConfigParams(int32_t mmConfigTypeIn = 1, bool enableL1CacheUBIn = false,
                       ScheduleType scheduleTypeIn = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse traverseIn = MatrixTraverse::NOSET, bool enVecND2NZIn = false)
        : mmConfigType(mmConfigTypeIn),
          enableL1CacheUB(enableL1CacheUBIn),
          scheduleType(scheduleTypeIn),
          traverse(traverseIn),
          enVecND2NZ(enVecND2NZIn)
    {}

    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;
};

// Setters give 0, or -1 for a value that they refuse.
class MatmulApiTilingBase {
public:
    MatmulApiTilingBase() : MatmulApiTilingBase(*platform_ascendc::PlatformAscendCManager::GetInstance()) {}
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform)
        : MatmulApiTilingBase(InfoOf(platform))
    {}

    explicit MatmulApiTilingBase(const PlatformInfo& platform)
        : whole_{static_cast<int64_t>(platform.l1Size), static_cast<int64_t>(platform.l0CSize),
                 static_cast<int64_t>(platform.ubSize), asctwin::arch::BT.bytes}
    {
        request_.cores = 1;
        request_.l0a_bytes = static_cast<int64_t>(platform.l0ASize);
        request_.l0b_bytes = static_cast<int64_t>(platform.l0BSize);
        request_.a.dtype = request_.b.dtype = request_.c.dtype = request_.bias.dtype = asctwin::abi::DType::F32;
        SetBufferSpace();
    }

    virtual ~MatmulApiTilingBase() = default;

    int32_t SetAType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false)
    {
        return Set(request_.a, TypeOf(pos, type, dataType, isTrans));
    }

    int32_t SetBType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false)
    {
        return Set(request_.b, TypeOf(pos, type, dataType, isTrans));
    }

    int32_t SetCType(TPosition pos, CubeFormat type, DataType dataType)
    {
        return Set(request_.c, TypeOf(pos, type, dataType, false));
    }
    int32_t SetBiasType(TPosition pos, CubeFormat type, DataType dataType)
    {
        return Set(request_.bias, TypeOf(pos, type, dataType, false));
    }
    int32_t SetDequantType(DequantType type) { return Set(request_.has_quant_vector, type == DequantType::TENSOR); }
    int32_t SetShape(int32_t m, int32_t n, int32_t k) { return Set(request_.shape, {m, n, k}); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }

    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb)
    {
        request_.whole_kb = kb;
        return Set(request_.whole, {m, n, ka});
    }

    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return Set(request_.single, {m, n, k}); }
    int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return Set(request_.base, {m, n, k}); }
    int32_t EnableBias(bool isBias = false) { return Set(request_.has_bias, isBias); }
    int32_t SetBias(bool isBias = false) { return EnableBias(isBias); }
    int32_t SetSparse(bool isSparse = false) { return Set(request_.sparse, isSparse); }
    int32_t SetTraverse(MatrixTraverse traverse) { return Set(request_.n_first, traverse == MatrixTraverse::FIRSTN); }
    int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)
    {
        return Set(request_.axes[0], {b, s, n, g, d});
    }
    int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)
    {
        return Set(request_.axes[1], {b, s, n, g, d});
    }
    int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d)
    {
        return Set(request_.axes[2], {b, s, n, g, d});
    }
    int32_t SetBatchNum(int32_t batch) { return Set(request_.batch, batch); }

    int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k)
    {
        asctwin::abi::asctwin_set_normal_batch(&request_, batchA, batchB, {m, n, k});
        return 0;
    }

    int32_t SetBufferSpace(int32_t l1Size = -1, int32_t l0CSize = -1, int32_t ubSize = -1, int32_t btSize = -1)
    {
        return asctwin::abi::asctwin_set_buffer_space(&request_, {l1Size, l0CSize, ubSize, btSize}, whole_);
    }

    void SetMatmulConfigParams(int32_t mmConfigType = 1, bool enableL1CacheUB = false,
                               ScheduleType scheduleType = ScheduleType::INNER_PRODUCT,
                               MatrixTraverse traverse = MatrixTraverse::NOSET, bool enVecND2NZ = false)
    {
        SetMatmulConfigParams(MatmulConfigParams(mmConfigType, enableL1CacheUB, scheduleType, traverse, enVecND2NZ));
    }

    // Every tiling that the runtime picks suits both the Norm and the MDL template.
    void SetMatmulConfigParams(const MatmulConfigParams& params)
    {
        request_.schedule = static_cast<asctwin::abi::TilingSchedule>(params.scheduleType);
        if (params.traverse != MatrixTraverse::NOSET) {
            SetTraverse(params.traverse);
        }
    }

    // HF32 changes no field of the tiling.
    int32_t SetMadType(MatrixMadType type) { return type == MatrixMadType::MXMODE ? -1 : 0; }
    int32_t SetDoubleBuffer(ASCTWIN_UNUSED("documented to have no effect") bool a,
                            ASCTWIN_UNUSED("documented to have no effect") bool b,
                            ASCTWIN_UNUSED("documented to have no effect") bool c,
                            ASCTWIN_UNUSED("documented to have no effect") bool bias,
                            ASCTWIN_UNUSED("documented to have no effect") bool toNz = true,
                            ASCTWIN_UNUSED("documented to have no effect") bool toNd = true)
    {
        return 0;
    }

    int32_t SetSplitRange(ASCTWIN_UNUSED("documented to have no effect") int32_t maxM = -1,
                          ASCTWIN_UNUSED("documented to have no effect") int32_t maxN = -1,
                          ASCTWIN_UNUSED("documented to have no effect") int32_t maxK = -1,
                          ASCTWIN_UNUSED("documented to have no effect") int32_t minM = -1,
                          ASCTWIN_UNUSED("documented to have no effect") int32_t minN = -1,
                          ASCTWIN_UNUSED("documented to have no effect") int32_t minK = -1)
    {
        return 0;
    }

    int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling) { return Plan(&tiling); }
    int64_t GetTiling(optiling::TCubeTiling& tiling) { return Plan(&tiling); }
    int32_t GetBaseM() const { return planned_.base_m; }
    int32_t GetBaseN() const { return planned_.base_n; }
    int32_t GetBaseK() const { return planned_.base_k; }
    bool EnableL1BankConflictOptimise() const { return false; }

protected:
    template <typename T>
    static int32_t Set(T& field, const T& value)
    {
        field = value;
        return 0;
    }

    int32_t CountCores(int32_t& dim, int32_t& mDim, int32_t& nDim) const
    {
        return asctwin::abi::asctwin_count_parts(&request_, &planned_, &dim, &mDim, &nDim);
    }

    asctwin::abi::TilingRequest request_{};
    asctwin::abi::CubeTiling planned_{};

private:
    static PlatformInfo InfoOf(const platform_ascendc::PlatformAscendC& platform)
    {
        using platform_ascendc::CoreMemType;
        PlatformInfo info;
        info.socVersion = platform.GetSocVersion();
        platform.GetCoreMemSize(CoreMemType::L0_C, info.l0CSize);
        platform.GetCoreMemSize(CoreMemType::UB, info.ubSize);
        platform.GetCoreMemSize(CoreMemType::L0_A, info.l0ASize);
        platform.GetCoreMemSize(CoreMemType::L0_B, info.l0BSize);
        // What is kept back for messages does not count against Matmul, whose documented tilings fill all of L1.
        info.l1Size = platform.Facts().memory_bytes[static_cast<int>(CoreMemType::L1)];
        return info;
    }

    static asctwin::abi::MatrixType TypeOf(TPosition position, CubeFormat format, DataType type, bool transposed)
    {
        const auto space = asctwin::arch::spaceOf(static_cast<uint8_t>(position));
        const auto element = asctwin::abi::asctwin_element_type(static_cast<uint32_t>(type));
        return {space, asctwin::formatOf(format), element, transposed, asctwin::abi::BatchLayout::None, false};
    }

    template <typename Tiling>
    int64_t Plan(Tiling* tiling)
    {
        static_assert(sizeof(Tiling) == sizeof(planned_), "the two are laid out alike");
        if (!asctwin::abi::asctwin_plan_tiling(&request_, &planned_)) {
            return -1;
        }
        std::memcpy(static_cast<void*>(tiling), &planned_, sizeof(planned_));
        asctwin::op::WriteThrough(*tiling);
        return 0;
    }

    asctwin::abi::BufferSpace whole_;
};

class MatmulApiTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t SetDim(int32_t dim) { return Set(request_.cores, dim); }
    int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) { return Set(request_.single_step, {m, n, k}); }
    void EnableMultiCoreSplitK(bool flag) { request_.split_k = flag; }
    void SetSplitK(bool flag) { EnableMultiCoreSplitK(flag); }
    int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim) const { return CountCores(dim, mDim, nDim); }

    int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1,
                           int32_t minN = -1, int32_t minK = -1)
    {
        request_.single_least = {minM, minN, minK};
        return Set(request_.single_most, {maxM, maxN, maxK});
    }

    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const
    {
        m = planned_.single_m;
        n = planned_.single_n;
        k = planned_.single_k;
        return planned_.cores == 0 ? -1 : 0;
    }
};

class BatchMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim, int32_t& batchCoreM, int32_t& batchCoreN) const
    {
        batchCoreM = batchCoreN = 1;
        return CountCores(dim, mDim, nDim);
    }
};

} // namespace matmul_tiling

inline int32_t MatmulGetTmpBufSizeV2(const AscendC::tiling::TCubeTiling& tiling,
                                     matmul_tiling::SysTilingTempBufSize& size)
{
    size.ubSize = tiling.shareUbSize;
    size.l1Size = tiling.shareL1Size;
    size.l0cSize = tiling.shareL0CSize;
    return 0;
}

inline int32_t MatmulGetTmpBufSize(const optiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& size)
{
    return MatmulGetTmpBufSizeV2(asctwin::op::SameBytes<AscendC::tiling::TCubeTiling>(tiling), size);
}

static constexpr auto& MultiCoreMatmulGetTmpBufSize = MatmulGetTmpBufSize;
static constexpr auto& BatchMatmulGetTmpBufSize = MatmulGetTmpBufSize;
static constexpr auto& MultiCoreMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSizeV2;
static constexpr auto& BatchMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSizeV2;
