// Builds the contexts of a tiling function and of its parser.
#pragma once

#include "base/context_builder/op_context_builder_base.h"
#include "exe_graph/runtime/tiling_context.h"

namespace asctwin {
namespace op {

/// The builders take as constant what the functions then write to.
template <typename T>
T* Lent(const void* object)
{
    return static_cast<T*>(const_cast<void*>(object));
}

} // namespace op
} // namespace asctwin

namespace gert {

class OpTilingContextBuilder : public OpContextBuilderBase<OpTilingContextBuilder> {
    using This = OpTilingContextBuilder;

public:
    This& CompileInfo(const void* info) { return around_.compile_info = asctwin::op::Lent<void>(info), *this; }
    This& PlatformInfo(const void* info)
    {
        return around_.platform = asctwin::op::Lent<asctwin::abi::Platform>(info), *this;
    }
    This& Deterministic(int32_t isOn) { return SetUpTo(around_.deterministic, isOn, 1); }
    This& DeterministicLevel(int32_t level) { return SetUpTo(around_.deterministic_level, level, 3); }
    This& InputTensors(const std::vector<Tensor*>& tensors) { return inputs_.Take(tensors), *this; }
    This& OutputTensors(const std::vector<Tensor*>& tensors) { return outputs_.Take(tensors), *this; }

    This& TilingData(const gert::TilingData* data)
    {
        return around_.data = asctwin::op::Lent<asctwin::abi::TilingBuffer>(data), *this;
    }

    This& TilingDataSize(size_t capacity)
    {
        ownData_.reset(gert::TilingData::CreateCap(capacity).release(), std::default_delete<uint8_t[]>());
        return TilingData(static_cast<gert::TilingData*>(ownData_.get()));
    }

    This& Workspace(const ContinuousVector* sizes)
    {
        return around_.workspaces = asctwin::op::Lent<asctwin::abi::NodeList>(sizes), *this;
    }

    ContextHolder<TilingContext> Build()
    {
        const bool isWhole = around_.compile_info != nullptr && around_.platform != nullptr;
        return isWhole ? BuildAs<TilingContext>(ownData_) : ContextHolder<TilingContext>();
    }

private:
    This& SetUpTo(int32_t& field, int32_t value, int32_t most)
    {
        return field = value >= 0 && value <= most ? value : field, *this;
    }

    std::shared_ptr<void> ownData_;
};

class OpTilingParseContextBuilder : public OpContextBuilderBase<OpTilingParseContextBuilder> {
    using This = OpTilingParseContextBuilder;

public:
    ASCTWIN_TENSOR_DESC(This, InputTensorDesc, inputs_)
    ASCTWIN_TENSOR_DESC(This, OutputTensorDesc, outputs_)
    This& CompiledJson(const char* json) { return around_.compiled_json = json, *this; }
    This& CompiledInfo(const void* info) { return around_.compile_info = asctwin::op::Lent<void>(info), *this; }
    This& PlatformInfo(const void* info)
    {
        return around_.platform = asctwin::op::Lent<asctwin::abi::Platform>(info), *this;
    }

    ContextHolder<TilingParseContext> Build() { return inputs_.Fill(), outputs_.Fill(), BuildAs<TilingParseContext>(); }
};

} // namespace gert
