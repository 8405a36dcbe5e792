// Reads the values of an input that the host depends on.
#pragma once

#include "log/log.h"

namespace Ops {
namespace Base {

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
    return asctwin::abi::asctwin_values_as_shape(
        asctwin::op::ViewAs<const asctwin::abi::NodeTensor>(context->GetInputTensor(input)),
        asctwin::op::ViewAs<asctwin::abi::NodeShape>(&shape));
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

} // namespace Base
} // namespace Ops
