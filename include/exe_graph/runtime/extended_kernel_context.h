// What the contexts of tiling and of inference have in common.
#pragma once

#include "exe_graph/runtime/compute_node_info.h"

namespace gert {

/// Any kind of context, as the registry hands out a tiling parser.
class KernelContext;

/// Only the runtime makes one. No class that derives from it may add a member.
class ExtendedKernelContext {
public:
    const ComputeNodeInfo* GetComputeNodeInfo() const
    {
        return asctwin::op::ViewAs<const ComputeNodeInfo>(&record_.node);
    }
    const char* GetNodeType() const { return GetComputeNodeInfo()->GetNodeType(); }
    const char* GetNodeName() const { return GetComputeNodeInfo()->GetNodeName(); }
    const RuntimeAttrs* GetAttrs() const { return GetComputeNodeInfo()->GetAttrs(); }
    size_t GetComputeNodeInputNum() const { return GetComputeNodeInfo()->GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return GetComputeNodeInfo()->GetOutputsNum(); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t index) const { return Inputs().Parameter(index); }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t index) const { return Outputs().Parameter(index); }

    const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return Inputs().At(index); }
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return Outputs().At(index); }
    const CompileTimeTensorDesc* GetRequiredInputDesc(size_t index) const { return Inputs().Of(index, 0); }
    const CompileTimeTensorDesc* GetOptionalInputDesc(size_t index) const { return Inputs().Of(index, 0); }

    const CompileTimeTensorDesc* GetDynamicInputDesc(size_t index, size_t instance) const
    {
        return Inputs().Of(index, instance);
    }

    const Tensor* GetInputTensor(size_t index) const { return Inputs().At(index); }
    const Tensor* GetRequiredInputTensor(size_t index) const { return Inputs().Of(index, 0); }
    const Tensor* GetOptionalInputTensor(size_t index) const { return Inputs().Of(index, 0); }
    const Tensor* GetDynamicInputTensor(size_t index, size_t instance) const { return Inputs().Of(index, instance); }

protected:
    ExtendedKernelContext() = default;

    const asctwin::op::Ports& Inputs() const { return asctwin::op::PortsOf(record_.node.inputs); }
    const asctwin::op::Ports& Outputs() const { return asctwin::op::PortsOf(record_.node.outputs); }

    mutable asctwin::abi::NodeContext record_;
};

} // namespace gert
