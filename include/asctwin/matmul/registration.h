// `REGIST_MATMUL_OBJ`. In a mixed kernel the cube core serves its vector cores there, and then returns.
#pragma once

#include "asctwin/basic/copy.h"
#include "asctwin/basic/cube_load.h"
#include "asctwin/matmul/object.h"

namespace asctwin {

// Lasts as long as a vector core may send work.
template <bool IS_SERVED>
class MatmulSession {
public:
    static constexpr bool SERVES = IS_SERVED && g_coreType == AscendC::AIC;
    static constexpr bool CONNECTS = IS_SERVED && g_coreType == AscendC::AIV;

    ASCTWIN_API explicit MatmulSession(const void* workspace)
    {
        const auto address = reinterpret_cast<uint64_t>(workspace);
#ifdef ASCENDC_CPU_DEBUG
        constexpr bool IS_THE_TOOLS = true;
#else
        constexpr bool IS_THE_TOOLS = false;
#endif
        if constexpr (SERVES) {
            abi::asctwin_matmul_serve(IS_THE_TOOLS ? nullptr : &address);
        } else if constexpr (CONNECTS) {
            abi::asctwin_matmul_connect(IS_THE_TOOLS ? nullptr : &address);
        }
    }

    MatmulSession(const MatmulSession&) = delete;

    ASCTWIN_API ~MatmulSession()
    {
        if constexpr (CONNECTS) {
            abi::asctwin_matmul_disconnect();
        }
    }
};

ASCTWIN_API void initMatmuls() {}

template <typename Object>
ASCTWIN_API void initMatmuls(Object& object)
{
    object.SetSubBlockIdx(static_cast<uint8_t>(abi::asctwin_core_facts().sub_block));
    object.Init(nullptr);
}

template <typename Object, typename... Rest>
ASCTWIN_API void initMatmuls(Object& object, const TCubeTiling* tiling, Rest&&... rest)
{
    object.SetSubBlockIdx(static_cast<uint8_t>(abi::asctwin_core_facts().sub_block));
    object.Init(tiling);
    initMatmuls(rest...);
}

template <typename Object, typename... Rest>
ASCTWIN_API MatmulSession<Object::IS_SERVED> registerMatmuls(ASCTWIN_UNUSED("a kernel has one TPipe")
                                                                 AscendC::TPipe* tpipe,
                                                             const void* workspace, Object& object, Rest&&... rest)
{
    static_assert(sizeof...(Rest) < 16, "REGIST_MATMUL_OBJ takes at most 8 objects");
    initMatmuls(object, rest...);
    return MatmulSession<Object::IS_SERVED>(workspace);
}

} // namespace asctwin

namespace AscendC {

// From UB to TSCM, by way of global memory and of the cube core that `REGIST_MATMUL_OBJ` has set to serve.
template <typename T>
ASCTWIN_API void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params,
                             const Nd2NzParams& nd2nzParams)
{
    const auto fractals = asctwin::ndToNz(asctwin::describe(dst), asctwin::describe(src), nd2nzParams);
    const asctwin::abi::PaddedCopy rows = {asctwin::apiName("DataCopyPad"),
                                           fractals.dst,
                                           fractals.src,
                                           params.blockCount,
                                           params.blockLen,
                                           params.srcStride,
                                           params.dstStride,
                                           0,
                                           0,
                                           false,
                                           0};
    asctwin::abi::asctwin_matmul_padded_copy(&rows, &fractals);
}

} // namespace AscendC

#define ASCTWIN_MATMUL_SESSION_AT(line) asctwinMatmulSession##line
#define ASCTWIN_MATMUL_SESSION(line) ASCTWIN_MATMUL_SESSION_AT(line)

#define REGIST_MATMUL_OBJ(...)                                                             \
    const auto ASCTWIN_MATMUL_SESSION(__LINE__) = ::asctwin::registerMatmuls(__VA_ARGS__); \
    if constexpr (decltype(ASCTWIN_MATMUL_SESSION(__LINE__))::SERVES) {                    \
        return;                                                                            \
    }
