// Builds the contexts in which an operator works out its outputs' shapes, their ranges and their types.
#pragma once

#include "base/context_builder/op_context_builder_base.h"
#include "exe_graph/runtime/infer_shape_context.h"

namespace gert {

class OpInferShapeContextBuilder : public OpContextBuilderBase<OpInferShapeContextBuilder> {
    using This = OpInferShapeContextBuilder;

public:
    ASCTWIN_TENSOR_DESC(This, OutputTensorDesc, outputs_)
    This& InputTensors(const std::vector<Tensor*>& tensors) { return inputs_.Take(tensors), *this; }

    ContextHolder<InferShapeContext> Build() { return outputs_.Fill(), BuildAs<InferShapeContext>(); }
};

class OpInferDataTypeContextBuilder : public OpContextBuilderBase<OpInferDataTypeContextBuilder> {
    using This = OpInferDataTypeContextBuilder;

public:
    ASCTWIN_TENSOR_DESC(This, InputTensorDesc, inputs_)

    This& OutputTensorDesc(size_t index, ge::Format origin, ge::Format storage, const ExpandDimsType& expansion = {})
    {
        return outputs_.Describe(index, ge::DT_MAX, {origin, storage, expansion}), *this;
    }

    ContextHolder<InferDataTypeContext> Build()
    {
        return inputs_.Fill(), outputs_.Fill(), BuildAs<InferDataTypeContext>();
    }
};

class OpInferShapeRangeContextBuilder : public OpContextBuilderBase<OpInferShapeRangeContextBuilder> {
    using This = OpInferShapeRangeContextBuilder;

public:
    ASCTWIN_TENSOR_DESC(This, OutputTensorDesc, outputs_)
    This& InputTensorsRange(const std::vector<Range<Tensor>*>& ranges) { return given_ = ranges, *this; }

    ContextHolder<InferShapeRangeContext> Build()
    {
        const auto all = std::make_shared<Ranges>();
        std::vector<Tensor*> least;
        for (Range<Tensor>* range : given_) {
            least.push_back(range->GetMin());
            all->ranges.emplace_back(&range->GetMin()->MutableOriginShape(), &range->GetMax()->MutableOriginShape());
        }
        inputs_.Take(least);
        outputs_.Fill();
        all->outputBounds.resize(2 * outputs_.tensors.size());
        for (size_t bound = 0; bound < all->outputBounds.size(); bound += 2) {
            all->ranges.emplace_back(&all->outputBounds[bound], &all->outputBounds[bound + 1]);
        }
        around_.shape_ranges = all->ranges.data();
        return BuildAs<InferShapeRangeContext>(all);
    }

private:
    struct Ranges {
        std::vector<Range<Shape>> ranges;
        std::vector<Shape> outputBounds;
    };

    std::vector<Range<Tensor>*> given_;
};

} // namespace gert
