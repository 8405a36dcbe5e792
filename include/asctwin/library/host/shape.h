// What the host's functions of the high-level API take.
#pragma once

#include "asctwin/abi.h"
#include "graph/tensor.h"

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

} // namespace AscendC

namespace asctwin {

inline abi::HostShape hostShape(const AscendC::TensorShape& shape)
{
    abi::HostShape described = {
        {}, static_cast<uint32_t>(shape.GetDimNum()), shape.GetDim(shape.GetDimNum() - 1), shape.GetShapeSize()};
    size_t axis = 0;
    for (int64_t& dim : described.dims) {
        dim = shape.GetDim(axis++);
    }
    return described;
}

} // namespace asctwin
