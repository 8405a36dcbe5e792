// The graph engine's shape, which the tiling functions of the high-level API take.
#pragma once

#include <vector>

#include "graph/ascend_string.h"
#include "graph/types.h"

namespace ge {

// The twin has no graphs, but headers that are shared with their code declare functions of these.
class Operator;
class Tensor; // NOLINT(bugprone-forward-declaration-namespace)
class TensorDesc;

class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t axis) const { return axis < dims_.size() ? dims_[axis] : 0; }
    std::vector<int64_t> GetDims() const { return dims_; }

    graphStatus SetDim(size_t axis, int64_t size)
    {
        if (axis >= dims_.size()) {
            return GRAPH_FAILED;
        }
        dims_[axis] = size;
        return GRAPH_SUCCESS;
    }

    /// 0 for a scalar, and -1 if a dimension is unknown.
    int64_t GetShapeSize() const
    {
        int64_t size = dims_.empty() ? 0 : 1;
        for (const int64_t dim : dims_) {
            if (dim < 0) {
                return UNKNOWN_DIM;
            }
            size *= dim;
        }
        return size;
    }

private:
    std::vector<int64_t> dims_;
};

} // namespace ge
