// What the headers of the lane-wise calls share.
#pragma once

#include "asctwin/basic/mask.h"
#include "asctwin/basic/tensor.h"
#include "asctwin/name.h"

namespace asctwin {

constexpr abi::VectorStrides DENSE_STRIDES = {1, AscendC::DEFAULT_REPEAT_STRIDE};

ASCTWIN_API abi::VectorCall vectorCall(abi::ApiName api, abi::VectorMask mask, abi::VectorStrides dst = DENSE_STRIDES,
                                       abi::VectorStrides src0 = DENSE_STRIDES, abi::VectorStrides src1 = DENSE_STRIDES)
{
    return {api, mask, {dst, src0, src1}};
}

ASCTWIN_API abi::VectorCall vectorCall(abi::ApiName api, abi::VectorMask mask, const AscendC::UnaryRepeatParams& steps)
{
    return vectorCall(api, mask, {steps.dstBlkStride, steps.dstRepStride}, {steps.srcBlkStride, steps.srcRepStride});
}

ASCTWIN_API abi::VectorCall vectorCall(abi::ApiName api, abi::VectorMask mask, const AscendC::BinaryRepeatParams& steps)
{
    return vectorCall(api, mask, {steps.dstBlkStride, steps.dstRepStride}, {steps.src0BlkStride, steps.src0RepStride},
                      {steps.src1BlkStride, steps.src1RepStride});
}

template <typename T, typename... Supported>
constexpr bool isOneOf = AscendC::SupportType<std::remove_cv_t<AscendC::PrimT<T>>, Supported...>();

// The second way to write a scalar parameter, which a `TensorTrait` needs.
template <typename T, typename Scalar>
using IfElementOf = std::enable_if_t<std::is_same_v<AscendC::PrimT<T>, Scalar>, bool>;

} // namespace asctwin

// Refuses an element type that the device's compiler refuses. `asctwin/arch.h` lists those of each call.
#define ASCTWIN_REQUIRE_TYPE(api, T)                        \
    static_assert(asctwin::isOneOf<T, ASCTWIN_TYPES_##api>, \
                  #api " takes only " ASCTWIN_STRING(ASCTWIN_TYPES_##api) " on this chip")

// The call named `api`: a mask, then the repeat parameters or each operand's strides.
#define ASCTWIN_VECTOR_CALL(api, ...) asctwin::vectorCall(asctwin::apiName(#api), __VA_ARGS__)
