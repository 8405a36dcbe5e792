// What the builders of contexts share. Unit tests call an operator's host functions with what they build.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "asctwin/operator/value.h"
#include "exe_graph/runtime/extended_kernel_context.h"
#include "graph/ascend_string.h"

namespace asctwin {
namespace op {

/// A context, with all that it points into and that is not the test's.
struct BuiltContext {
    abi::NodeContext record;
    std::shared_ptr<void> node;
    std::shared_ptr<void> extra;
};

/// The inputs or the outputs of a builder.
struct PortsBuilder {
    std::vector<gert::Tensor> tensors;
    std::vector<uint32_t> counts;

    size_t Declared() const
    {
        size_t total = 0;
        for (const uint32_t count : counts) {
            total += count;
        }
        return total;
    }

    /// The tensors are copied, and their values are not.
    void Take(const std::vector<gert::Tensor*>& given)
    {
        tensors.clear();
        for (gert::Tensor* tensor : given) {
            tensors.push_back(*tensor);
            if (tensor->GetPlacement() == gert::kFollowing) {
                tensors.back().SetData(gert::TensorData(tensor->GetAddr(), nullptr, tensor->GetSize(), gert::kOnHost));
            }
        }
    }

    /// Gives each declared tensor a place.
    void Fill() { tensors.resize(Declared()); }

    void Describe(size_t index, ge::DataType type, const gert::StorageFormat& format)
    {
        Fill();
        if (index < tensors.size()) {
            tensors[index] = gert::Tensor({}, format, type);
        }
    }

    abi::PortsRecord Record() const
    {
        return {{ViewAs<const abi::NodeTensor>(tensors.data()), tensors.size()}, ListOf(counts)};
    }
};

} // namespace op
} // namespace asctwin

namespace gert {

template <typename Context>
class ContextHolder {
public:
    ContextHolder() = default;
    explicit ContextHolder(std::unique_ptr<asctwin::op::BuiltContext> built) : built_(std::move(built)) {}

    /// Null if the builder lacked something.
    Context* GetContext() { return built_ == nullptr ? nullptr : asctwin::op::ViewAs<Context>(&built_->record); }

private:
    std::unique_ptr<asctwin::op::BuiltContext> built_;
};

template <typename Builder>
class OpContextBuilderBase {
public:
    virtual ~OpContextBuilderBase() = default;

    Builder& OpType(const ge::AscendString& type) { return type_ = type, Self(); }
    Builder& OpName(const ge::AscendString& name) { return name_ = name, Self(); }

    /// One tensor for each parameter, unless the numbers have been given already.
    Builder& IONum(size_t inputs, size_t outputs)
    {
        const bool isFirst = inputs_.counts.empty() && outputs_.counts.empty();
        return isFirst ? IOInstanceNum(std::vector<uint32_t>(inputs, 1), std::vector<uint32_t>(outputs, 1)) : Self();
    }

    Builder& IOInstanceNum(const std::vector<uint32_t>& inputs, const std::vector<uint32_t>& outputs)
    {
        return inputs_.counts = inputs, outputs_.counts = outputs, Self();
    }

    Builder& AppendAttr(bool value) { return Append(value); }
    Builder& AppendAttr(int64_t value) { return Append(value); }
    Builder& AppendAttr(float value) { return Append(value); }
    Builder& AppendAttr(const ge::AscendString& value) { return Append(value.GetString()); }
    Builder& AppendAttr(const std::vector<bool>& value) { return Append(value); }
    Builder& AppendAttr(const std::vector<int64_t>& value) { return Append(value); }
    Builder& AppendAttr(const std::vector<float>& value) { return Append(value); }
    Builder& AppendAttr(const std::vector<std::vector<int64_t>>& value) { return Append(value); }
    /// The twin has no attribute that is a list of texts. Shared headers may name it, and a call does not link.
    Builder& AppendAttr(const std::vector<ge::AscendString>& value);

protected:
    Builder& Self() { return static_cast<Builder&>(*this); }

    template <typename Context>
    ContextHolder<Context> BuildAs(std::shared_ptr<void> extra = nullptr) const
    {
        const auto attributes = asctwin::op::RecordsOf(attributes_);
        const asctwin::abi::NodeRecord node = {type_.GetString(), name_.GetString(), inputs_.Record(),
                                               outputs_.Record(), attributes.List()};
        std::unique_ptr<asctwin::op::BuiltContext> built(new asctwin::op::BuiltContext());
        built->node.reset(asctwin::abi::asctwin_build_node(&node, around_, &built->record),
                          asctwin::abi::asctwin_free_node);
        built->extra = std::move(extra);
        return ContextHolder<Context>(std::move(built));
    }

    asctwin::op::PortsBuilder inputs_;
    asctwin::op::PortsBuilder outputs_;
    asctwin::abi::Surroundings around_{};

private:
    friend Builder;
    OpContextBuilderBase() = default;

    template <typename T>
    Builder& Append(const T& value)
    {
        return attributes_.emplace_back(value), Self();
    }

    ge::AscendString type_;
    ge::AscendString name_;
    std::vector<asctwin::op::Value> attributes_;
};

} // namespace gert

#define ASCTWIN_TENSOR_DESC(Builder, Name, ports)                                         \
    Builder& Name(size_t index, ge::DataType type, ge::Format origin, ge::Format storage, \
                  const ExpandDimsType& expansion = {})                                   \
    {                                                                                     \
        return (ports).Describe(index, type, {origin, storage, expansion}), *this;        \
    }
