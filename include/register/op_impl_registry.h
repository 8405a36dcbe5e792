// Registers an operator's host functions by the name of its type.
#pragma once

// Operators count on these arriving with the registry.
#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "asctwin/operator/registration.h"
#include "asctwin/operator/value.h"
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

namespace asctwin {
namespace op {

/// Every kind of context is an `abi::NodeContext`.
template <typename Context>
abi::ContextFunction CallbackOf(ge::graphStatus (*function)(Context*))
{
    static_assert(sizeof(Context) == sizeof(abi::NodeContext), "a context has no members of its own");
    return reinterpret_cast<abi::ContextFunction>(function);
}

/// What one `IMPL_OP` registers.
class HostFunctions : public gert::OpImplRegisterV2 {
public:
    explicit HostFunctions(const char* type) : type_(type) {}

    HostFunctions& InferShape(InferShapeKernelFunc function)
    {
        return callbacks_.infer_shape = CallbackOf(function), *this;
    }
    HostFunctions& InferDataType(InferDataTypeKernelFunc function)
    {
        return callbacks_.infer_dtype = CallbackOf(function), *this;
    }
    HostFunctions& Tiling(TilingKernelFunc function, ASCTWIN_GRAPH_ONLY size_t maxBytes = 0)
    {
        return callbacks_.tiling = CallbackOf(function), *this;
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
        using Number = typename std::conditional<std::is_integral<T>::value, int64_t, float>::type;
        using Stored = typename std::conditional<std::is_arithmetic<T>::value, Number, std::string>::type;
        privateAttributes_.emplace_back(static_cast<Stored>(value));
        return *this;
    }

    HostFunctions& GenSimplifiedKey(ASCTWIN_UNUSED("it only lets combinations share a binary") KeyFunc function)
    {
        return *this;
    }
    HostFunctions& InferShapeRange(InferShapeRangeKernelFunc function)
    {
        return callbacks_.infer_shape_range = CallbackOf(function), *this;
    }
    /// The kernel's parameters follow the prototype's call of this name.
    HostFunctions& OutputShapeDependOnCompute(ASCTWIN_GRAPH_ONLY std::initializer_list<int32_t> outputs)
    {
        return *this;
    }

    template <typename CompileInfo>
    HostFunctions& TilingParse(TilingParseFunc function)
    {
        callbacks_.parser.parse = CallbackOf(function);
        callbacks_.parser.new_record = []() -> void* { return new CompileInfo(); };
        callbacks_.parser.delete_record = [](void* record) { delete static_cast<CompileInfo*>(record); };
        return *this;
    }

    HostFunctions& InputsDataDependency(std::initializer_list<int32_t> inputs)
    {
        for (const int32_t input : inputs) {
            valueInputs_.Add(input);
        }
        return *this;
    }

    HostFunctions& TilingInputsDataDependency(
        std::initializer_list<int32_t> inputs,
        ASCTWIN_UNUSED("tiling gives the same on either CPU") std::initializer_list<gert::TilingPlacement> places = {})
    {
        return InputsDataDependency(inputs);
    }

    size_t Register() const
    {
        return abi::asctwin_register_functions(type_, &callbacks_, valueInputs_.List(),
                                               RecordsOf(privateAttributes_).List());
    }

private:
    const char* type_;
    abi::HostCallbacks callbacks_{};
    Items<int32_t> valueInputs_;
    std::vector<Value> privateAttributes_;
};

} // namespace op
} // namespace asctwin

#define ASCTWIN_JOIN_EXPANDED(left, right) left##right
#define ASCTWIN_UNIQUE_NAME(prefix, counter) ASCTWIN_JOIN_EXPANDED(prefix, counter)

#define IMPL_OP(type) \
    ASCTWIN_REGISTRATION ASCTWIN_UNIQUE_NAME(asctwinHostFunctions, __COUNTER__) = ::asctwin::op::HostFunctions(#type)
#define IMPL_OP_OPTILING(type) IMPL_OP(type)
#define IMPL_OP_INFERSHAPE(type) IMPL_OP(type)
// Tiling that the device's own CPU would run is run on the host.
#define DEVICE_IMPL_OP_OPTILING(type) IMPL_OP(type)

// Operators count on these too.
using std::map;
using std::string;
using std::vector;

namespace ops {}
namespace optiling {}
