// Registers an operator's host functions by the name of its type.
#pragma once

// Operators count on these arriving with the registry.
#include <algorithm>
#include <cmath>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

#include "exe_graph/runtime/infer_shape_context.h"
#include "exe_graph/runtime/tiling_context.h"
#include "graph/tensor.h"
#include "graph/utils/type_utils.h"
#include "securec.h"

namespace gert {

struct OpImplRegisterV2 {
    using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
    using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
    using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);
    using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
    using KeyFunc = ge::graphStatus (*)(TilingContext*, ge::char_t*);
    using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);
};

enum class TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

} // namespace gert

namespace asctwin::op {

struct HostFunctions : gert::OpImplRegisterV2 {
    InferShapeKernelFunc inferShape = nullptr;
    InferDataTypeKernelFunc inferDataType = nullptr;
    TilingKernelFunc tiling = nullptr;
    TilingParseFunc tilingParse = nullptr;
    std::shared_ptr<void> (*newCompileInfo)() = nullptr;
    /// The inputs whose values the host functions read.
    std::vector<int32_t> valueInputs;
    /// Each adds an attribute that follows those of the prototype.
    std::vector<std::function<void(gert::RuntimeAttrs&)>> privateAttributes;

    HostFunctions& InferShape(InferShapeKernelFunc function) { return inferShape = function, *this; }
    HostFunctions& InferDataType(InferDataTypeKernelFunc function) { return inferDataType = function, *this; }
    HostFunctions& Tiling(TilingKernelFunc function, ASCTWIN_GRAPH_ONLY size_t maxBytes = 0)
    {
        return tiling = function, *this;
    }
    HostFunctions& InferOutDataTypeSameWithFirstInput()
    {
        return InferDataType([](gert::InferDataTypeContext* context) {
            for (size_t output = 0; output < context->GetComputeNodeOutputNum(); ++output) {
                context->SetOutputDataType(output, context->GetInputDataType(0));
            }
            return ge::GRAPH_SUCCESS;
        });
    }

    template <typename T>
    HostFunctions& PrivateAttr(ASCTWIN_UNUSED("attributes are read by their place") const char* name, T value)
    {
        privateAttributes.push_back([value](gert::RuntimeAttrs& attrs) {
            if constexpr (std::is_integral_v<T>) {
                attrs.AddScalar(static_cast<int64_t>(value));
            } else if constexpr (std::is_floating_point_v<T>) {
                attrs.AddScalar(static_cast<float>(value));
            } else {
                attrs.AddString(value);
            }
        });
        return *this;
    }

    HostFunctions& GenSimplifiedKey(ASCTWIN_UNUSED("it only lets combinations share a binary") KeyFunc function)
    {
        return *this;
    }
    HostFunctions& InferShapeRange(ASCTWIN_GRAPH_ONLY InferShapeRangeKernelFunc function) { return *this; }
    /// The kernel's parameters follow the prototype's call of this name.
    HostFunctions& OutputShapeDependOnCompute(ASCTWIN_GRAPH_ONLY std::initializer_list<int32_t> outputs)
    {
        return *this;
    }

    template <typename CompileInfo>
    HostFunctions& TilingParse(TilingParseFunc function)
    {
        tilingParse = function;
        newCompileInfo = []() -> std::shared_ptr<void> { return std::make_shared<CompileInfo>(); };
        return *this;
    }

    HostFunctions& InputsDataDependency(std::initializer_list<int32_t> inputs)
    {
        valueInputs.insert(valueInputs.end(), inputs);
        return *this;
    }

    HostFunctions& TilingInputsDataDependency(
        std::initializer_list<int32_t> inputs,
        ASCTWIN_UNUSED("tiling gives the same on either CPU") std::initializer_list<gert::TilingPlacement> places = {})
    {
        return InputsDataDependency(inputs);
    }
};

inline HostFunctions& FunctionsOf(const std::string& type)
{
    static std::map<std::string, HostFunctions> functions;
    return functions[type];
}

} // namespace asctwin::op

#define ASCTWIN_JOIN_EXPANDED(left, right) left##right
#define ASCTWIN_UNIQUE_NAME(prefix, counter) ASCTWIN_JOIN_EXPANDED(prefix, counter)

#define IMPL_OP(type)                                   \
    ASCTWIN_UNUSED("making it registers the functions") \
    static auto& ASCTWIN_UNIQUE_NAME(asctwinHostFunctions, __COUNTER__) = ::asctwin::op::FunctionsOf(#type)
#define IMPL_OP_OPTILING(type) IMPL_OP(type)
#define IMPL_OP_INFERSHAPE(type) IMPL_OP(type)
// Tiling that the device's own CPU would run is run on the host.
#define DEVICE_IMPL_OP_OPTILING(type) IMPL_OP(type)

// Operators count on these too.
using std::map, std::string, std::vector;

namespace ops {}
namespace optiling {}
