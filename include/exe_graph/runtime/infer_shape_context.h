// The contexts in which an operator works out its outputs' shapes and types.
#pragma once

#include "asctwin/unused.h"
#include "exe_graph/runtime/extended_kernel_context.h"

#define ASCTWIN_GRAPH_ONLY ASCTWIN_UNUSED("only the compiling of a graph uses it")

namespace gert {

class InferShapeContext : public ExtendedKernelContext {
public:
    const Shape* GetInputShape(size_t index) const { return ShapeOf(Inputs().At(index)); }
    const Shape* GetRequiredInputShape(size_t index) const { return GetDynamicInputShape(index, 0); }
    const Shape* GetOptionalInputShape(size_t index) const { return GetDynamicInputShape(index, 0); }
    const Shape* GetDynamicInputShape(size_t index, size_t instance) const
    {
        return ShapeOf(Inputs().Of(index, instance));
    }

    Shape* GetOutputShape(size_t index)
    {
        record_.touched_outputs = true;
        return ShapeOf(Outputs().At(index));
    }

    const Shape* GetOutputShape(size_t index) const { return ShapeOf(Outputs().At(index)); }

private:
    static Shape* ShapeOf(Tensor* tensor) { return tensor == nullptr ? nullptr : &tensor->MutableOriginShape(); }
};

class InferDataTypeContext : public ExtendedKernelContext {
public:
    ge::DataType GetInputDataType(size_t index) const { return TypeOf(Inputs().At(index)); }
    ge::DataType GetRequiredInputDataType(size_t index) const { return GetDynamicInputDataType(index, 0); }
    ge::DataType GetOptionalInputDataType(size_t index) const { return GetDynamicInputDataType(index, 0); }
    ge::DataType GetDynamicInputDataType(size_t index, size_t instance) const
    {
        return TypeOf(Inputs().Of(index, instance));
    }
    ge::DataType GetOutputDataType(size_t index) const { return TypeOf(Outputs().At(index)); }

    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type)
    {
        Tensor* output = Outputs().At(index);
        if (output == nullptr) {
            return ge::GRAPH_FAILED;
        }
        output->SetDataType(type);
        return ge::GRAPH_SUCCESS;
    }

private:
    static ge::DataType TypeOf(const Tensor* tensor)
    {
        return tensor == nullptr ? ge::DT_UNDEFINED : tensor->GetDataType();
    }
};

/// Ranges matter only while a graph is compiled, so only unit tests call a function that takes them.
template <typename T>
class Range {
public:
    Range() = default;
    Range(T* min, T* max) : min_(min), max_(max) {}
    explicit Range(T* both) : Range(both, both) {}

    bool operator==(const Range& other) const { return *min_ == *other.min_ && *max_ == *other.max_; }
    const T* GetMin() const { return min_; }
    const T* GetMax() const { return max_; }
    T* GetMin() { return min_; }
    T* GetMax() { return max_; }
    void SetMin(T* min) { min_ = min; }
    void SetMax(T* max) { max_ = max; }

private:
    T* min_ = nullptr;
    T* max_ = nullptr;
};

class InferShapeRangeContext : public ExtendedKernelContext {
public:
    const Range<Shape>* GetInputShapeRange(size_t index) const { return RangeOf(Inputs(), Inputs().At(index), 0); }
    const Range<Shape>* GetRequiredInputShapeRange(size_t index) const { return GetDynamicInputShapeRange(index, 0); }
    const Range<Shape>* GetOptionalInputShapeRange(size_t index) const { return GetDynamicInputShapeRange(index, 0); }

    const Range<Shape>* GetDynamicInputShapeRange(size_t index, size_t instance) const
    {
        return RangeOf(Inputs(), Inputs().Of(index, instance), 0);
    }

    Range<Shape>* GetOutputShapeRange(size_t index)
    {
        return RangeOf(Outputs(), Outputs().At(index), Inputs().tensor_count);
    }

private:
    /// There is one for each input, and then one for each output.
    Range<Shape>* RangeOf(const asctwin::op::Ports& ports, const Tensor* tensor, size_t first) const
    {
        auto* ranges = static_cast<Range<Shape>*>(record_.around.shape_ranges);
        return tensor == nullptr ? nullptr : ranges + first + (tensor - ports.At(0));
    }
};

} // namespace gert
