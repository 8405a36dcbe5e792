// One call of an operator: its tensors and attributes.
#pragma once

#include <string>
#include <vector>

#include "exe_graph/runtime/runtime_attrs.h"
#include "exe_graph/runtime/tensor.h"

namespace gert {

/// Where the tensors of one declared parameter lie among those that were passed.
class AnchorInstanceInfo {
public:
    size_t GetInstanceStart() const { return instances_.start; }
    size_t GetInstanceNum() const { return instances_.count; }

private:
    asctwin::abi::NodeInstances instances_{};
};

} // namespace gert

namespace asctwin {
namespace op {

/// The inputs, or the outputs. Each accessor gives null for what is not there.
struct Ports : abi::NodePorts {
    gert::Tensor* At(size_t index) const
    {
        return index < tensor_count ? ViewAs<gert::Tensor>(tensors + index) : nullptr;
    }

    gert::Tensor* Of(size_t parameter, size_t instance) const
    {
        const gert::AnchorInstanceInfo* place = Parameter(parameter);
        const bool present = place != nullptr && instance < place->GetInstanceNum();
        return present ? At(place->GetInstanceStart() + instance) : nullptr;
    }

    const gert::AnchorInstanceInfo* Parameter(size_t index) const
    {
        return index < declared.count ? ViewAs<const gert::AnchorInstanceInfo>(declared.items + index) : nullptr;
    }
};

inline const Ports& PortsOf(const abi::NodePorts& ports) { return *ViewAs<const Ports>(&ports); }

} // namespace op
} // namespace asctwin

namespace gert {

class ComputeNodeInfo {
public:
    const char* GetNodeType() const { return node_.op_type; }
    const char* GetNodeName() const { return node_.name; }
    size_t GetInputsNum() const { return Inputs().tensor_count; }
    size_t GetOutputsNum() const { return Outputs().tensor_count; }
    size_t GetIrInputsNum() const { return Inputs().declared.count; }
    size_t GetIrOutputsNum() const { return Outputs().declared.count; }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t index) const { return Inputs().Parameter(index); }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t index) const { return Outputs().Parameter(index); }
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return Inputs().At(index); }
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return Outputs().At(index); }
    const RuntimeAttrs* GetAttrs() const { return asctwin::op::ViewAs<const RuntimeAttrs>(&node_.attributes); }

private:
    const asctwin::op::Ports& Inputs() const { return asctwin::op::PortsOf(node_.inputs); }
    const asctwin::op::Ports& Outputs() const { return asctwin::op::PortsOf(node_.outputs); }

    asctwin::abi::NodeView node_{};
};

} // namespace gert
