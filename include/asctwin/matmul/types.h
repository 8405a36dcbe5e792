// The template arguments of `Matmul`: the types of its matrices, its callbacks and its policies.
#pragma once

#include "asctwin/arch.h"
#include "asctwin/basic/tensor.h"
#include "asctwin/matmul/config.h"
#include "asctwin/matmul/format.h"

namespace AscendC {

template <TPosition POSITION, CubeFormat FORMAT, typename TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false, TPosition SRCPOS = TPosition::GM>
struct MatmulType {
    using T = TYPE;
    static constexpr TPosition pos = POSITION;
    static constexpr CubeFormat format = FORMAT;
    static constexpr bool isTrans = ISTRANS;
    static constexpr LayoutMode layout = LAYOUT;
    static constexpr bool ibShare = IBSHARE;
    static constexpr TPosition srcPos = SRCPOS;
};

template <TPosition POSITION, TPosition INDEX_POSITION, CubeFormat FORMAT, typename TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false>
struct SparseMatmulType : MatmulType<POSITION, FORMAT, TYPE, ISTRANS, LAYOUT, IBSHARE> {
    static_assert(POSITION == TPosition::GM && INDEX_POSITION == TPosition::GM,
                  "a sparse matrix and its index must be in GM");
    static constexpr TPosition indexPosition = INDEX_POSITION;
};

// The type of the sums in L0C.
template <typename T>
struct GetMmDstType {
    using Type = std::conditional_t<(asctwin::bitsOf<T> < 16), int32_t, float>;
};

template <typename T>
using GetDstType = GetMmDstType<T>;

struct DataCopyOutParams {
    uint16_t cBurstNum = 0;
    uint16_t burstLen = 0;
    uint16_t srcStride = 0;
    uint32_t dstStride = 0;
    uint16_t oriNSize = 0;
    bool enUnitFlag = false;
    uint64_t quantScalar = 0;
    uint64_t cbufWorkspaceAddr = 0;
    int curM = 0;
    int curN = 0;
};

template <void (*DataCopyOut)(const __gm__ void* gm, const LocalTensor<int8_t>& co1Local, const void* dataCopyOutParams,
                              uint64_t tilingPtr, uint64_t dataPtr) = nullptr,
          void (*CopyA1)(const LocalTensor<int8_t>& aMatrix, const __gm__ void* gm, int row, int col, int useM,
                         int useK, uint64_t tilingPtr, uint64_t dataPtr) = nullptr,
          void (*CopyB1)(const LocalTensor<int8_t>& bMatrix, const __gm__ void* gm, int row, int col, int useK,
                         int useN, uint64_t tilingPtr, uint64_t dataPtr) = nullptr>
struct MatmulCallBackFunc {
    static constexpr auto DataCopyOutPtr = DataCopyOut;
    static constexpr auto CopyA1Ptr = CopyA1;
    static constexpr auto CopyB1Ptr = CopyB1;
};

namespace Impl {

constexpr int32_t QUEUE_DEPTH = 1;
constexpr int32_t L1_SIZE = asctwin::arch::L1.bytes;

namespace Detail {

#define ASCTWIN_MATMUL_POLICY(Name, value)                                                    \
    template <ASCTWIN_UNUSED("the runtime is told it") const auto& MM_CFG, typename... Types> \
    struct Name {                                                                             \
        static constexpr auto POLICY = asctwin::abi::MatmulPolicy::value;                     \
    }

ASCTWIN_MATMUL_POLICY(MatmulPolicy, Whole);
ASCTWIN_MATMUL_POLICY(TrianUpperMatmulPolicy, UpperTriangle);
ASCTWIN_MATMUL_POLICY(TrianLowerMatmulPolicy, LowerTriangle);
ASCTWIN_MATMUL_POLICY(NBuffer33MatmulPolicy, Buffer33);

#undef ASCTWIN_MATMUL_POLICY

} // namespace Detail
} // namespace Impl
} // namespace AscendC

#define MATMUL_POLICY_DEFAULT_OF(DEFAULT)        \
    template <const auto& = MM_CFG, typename...> \
    class MATMUL_POLICY = AscendC::Impl::Detail::DEFAULT

// The older name of the namespace.
namespace matmul {
using namespace AscendC;
} // namespace matmul
