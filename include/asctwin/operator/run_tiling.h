// Runs an operator's tiling function as the framework does.
#pragma once

#include "register/op_def_registry.h"

namespace asctwin::op {

constexpr const char* FURTHER_WORKSPACES = "the tiling function asks for a second workspace, and the twin has only one";

inline gert::Tensor MakeTensor(ge::DataType type, ge::Format format, const gert::Shape& shape, const void* values)
{
    gert::Tensor tensor;
    tensor.SetDataType(type);
    tensor.SetOriginFormat(format);
    tensor.SetStorageFormat(format);
    tensor.MutableOriginShape() = shape;
    tensor.MutableStorageShape() = shape;
    tensor.SetAddr(values);
    return tensor;
}

inline const HostFunctions& RegisteredFunctions(const std::string& type)
{
    Prototypes::All(); // Making a prototype registers the functions that it names.
    return FunctionsOf(type);
}

/// Call it once the prototype's own attributes are in place.
inline void AddPrivateAttributes(gert::ComputeNodeInfo& node)
{
    for (const auto& add : RegisteredFunctions(node.type).privateAttributes) {
        add(node.attrs);
    }
}

inline ge::graphStatus RunTiling(gert::ComputeNodeInfo& node, gert::TilingContext& context)
{
    const HostFunctions& functions = RegisteredFunctions(node.type);
    if (functions.tilingParse != nullptr) {
        const std::shared_ptr<void> compileInfo = functions.newCompileInfo();
        gert::TilingParseContext parsing(node, compileInfo.get());
        if (const ge::graphStatus status = functions.tilingParse(&parsing); status != ge::GRAPH_SUCCESS) {
            return status;
        }
        context.SetCompileInfo(compileInfo);
    }
    gert::TilingData& data = *context.GetRawTilingData();
    abi::asctwin_tiling_begin(data.GetData(), data.GetCapacity());
    const ge::graphStatus status = functions.tiling(&context);
    abi::asctwin_tiling_end(data.GetDataSize());
    return status;
}

/// No more than the buffer holds, whatever size was set.
inline std::vector<uint8_t> TilingBytes(gert::TilingContext& context)
{
    const gert::TilingData& data = *context.GetRawTilingData();
    const auto* bytes = static_cast<const uint8_t*>(data.GetData());
    return {bytes, bytes + std::min(data.GetDataSize(), data.GetCapacity())};
}

} // namespace asctwin::op
