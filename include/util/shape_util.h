// Shapes that a graph does not know yet, and the inference that most operators share.
#pragma once

#include "log/log.h"

namespace Ops {
namespace Base {

inline bool IsUnknownRank(const gert::Shape& shape)
{
    return shape.GetDimNum() == 1 && shape.GetDim(0) == ge::UNKNOWN_DIM_NUM;
}

inline bool IsUnknownShape(const gert::Shape& shape)
{
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        if (shape.GetDim(axis) == ge::UNKNOWN_DIM) {
            return true;
        }
    }
    return false;
}

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape)
{
    static const gert::Shape single{1};
    return shape.IsScalar() ? single : shape;
}

inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }

inline void SetUnknownShape(int64_t rank, gert::Shape& shape)
{
    shape.SetScalar();
    for (int64_t axis = 0; axis < rank; ++axis) {
        shape.AppendDim(ge::UNKNOWN_DIM);
    }
}

/// False if the shapes do not broadcast.
inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result)
{
    using asctwin::abi::NodeShape;
    asctwin::op::Items<NodeShape> records;
    for (const gert::Shape* shape : shapes) {
        records.Add(*asctwin::op::ViewAs<const NodeShape>(shape));
    }
    return asctwin::abi::asctwin_broadcast_shapes(records.List(), asctwin::op::ViewAs<NodeShape>(result));
}

inline bool BroadcastShape(const gert::Shape* left, const gert::Shape* right, gert::Shape* result)
{
    return BroadcastShape(std::vector<const gert::Shape*>{left, right}, result);
}

/// Every output has the shape of the first input.
inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context)
{
    for (size_t output = 0; output < context->GetComputeNodeOutputNum(); ++output) {
        *context->GetOutputShape(output) = *context->GetInputShape(0);
    }
    return ge::GRAPH_SUCCESS;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context)
{
    const bool fits = BroadcastShape(context->GetInputShape(0), context->GetInputShape(1), context->GetOutputShape(0));
    OP_CHECK_IF(!fits, OP_LOGE(context, "the inputs' shapes do not broadcast"), return ge::GRAPH_FAILED);
    return ge::GRAPH_SUCCESS;
}

} // namespace Base
} // namespace Ops
