// Reads the values of an input that the host depends on.
#pragma once

#include "log/log.h"

namespace Ops::Base {

template <typename T>
void GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape)
{
    shape.SetScalar();
    for (int64_t index = 0; index < tensor->GetShapeSize(); ++index) {
        shape.AppendDim(static_cast<int64_t>(tensor->GetData<T>()[index]));
    }
}

/// False unless the input is of integers of 32 or 64 bits, and its values are there.
template <typename Context>
bool GetConstIntToShape(Context* context, int64_t input, gert::Shape& shape)
{
    const gert::Tensor* tensor = context->GetInputTensor(input);
    const bool hasValues = tensor != nullptr && tensor->GetData<uint8_t>() != nullptr;
    if (hasValues && tensor->GetDataType() == ge::DT_INT32) {
        return GetValueToShape<int32_t>(tensor, shape), true;
    }
    if (hasValues && tensor->GetDataType() == ge::DT_UINT32) {
        return GetValueToShape<uint32_t>(tensor, shape), true;
    }
    if (hasValues && (tensor->GetDataType() == ge::DT_INT64 || tensor->GetDataType() == ge::DT_UINT64)) {
        return GetValueToShape<int64_t>(tensor, shape), true;
    }
    return false;
}

template <typename Context, typename T>
bool GetConstInt(Context* context, int64_t input, T& value)
{
    gert::Shape values;
    if (!GetConstIntToShape(context, input, values) || values.IsScalar()) {
        return false;
    }
    value = static_cast<T>(values.GetDim(0));
    return true;
}

} // namespace Ops::Base
