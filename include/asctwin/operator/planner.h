// The program that an operator's host code is linked into: `planner STEP REQUEST ANSWER`.
// The request is a list of 64-bit words, and the answer is JSON.
#pragma once

#include <fstream>

#include "asctwin/operator/run_tiling.h"

namespace asctwin::op {

class Request {
public:
    explicit Request(const char* path) : file_(path, std::ios::binary) {}

    gert::ComputeNodeInfo Node()
    {
        gert::ComputeNodeInfo node;
        node.type = Text();
        ReadPorts(node.inputs);
        ReadPorts(node.outputs);
        for (auto count = Word<size_t>(); count > 0; --count) {
            ReadAttribute(node.attrs);
        }
        AddPrivateAttributes(node);
        abi::asctwin_set_deterministic(Word<bool>());
        return node;
    }

private:
    enum class AttributeKind : uint8_t { Bool, Int, Float, String, ListBool, ListInt, ListFloat, ListListInt };

    template <typename T>
    T Word()
    {
        char bytes[sizeof(uint64_t)] = {};
        file_.read(bytes, sizeof(bytes));
        T value;
        std::memcpy(&value, bytes, sizeof(T));
        return value;
    }

    template <typename T>
    std::vector<T> List()
    {
        std::vector<T> items(Word<size_t>());
        std::generate(items.begin(), items.end(), [this] { return Word<T>(); });
        return items;
    }

    std::string Text()
    {
        const std::vector<char> letters = List<char>();
        return {letters.begin(), letters.end()};
    }

    gert::Shape ReadShape()
    {
        gert::Shape shape;
        for (const int64_t dim : List<int64_t>()) {
            shape.AppendDim(dim);
        }
        return shape;
    }

    void ReadPorts(Ports& ports)
    {
        for (auto parameters = Word<size_t>(); parameters > 0; --parameters) {
            ports.BeginParameter();
            for (auto tensors = Word<size_t>(); tensors > 0; --tensors) {
                const auto type = Word<ge::DataType>();
                const auto format = Word<ge::Format>();
                const gert::Shape shape = ReadShape();
                const std::vector<uint8_t>& values = values_.emplace_back(List<uint8_t>());
                gert::Tensor tensor = MakeTensor(type, format, shape, values.empty() ? nullptr : values.data());
                tensor.SetOriginFormat(Word<ge::Format>());
                tensor.MutableOriginShape() = ReadShape();
                ports.Add(tensor);
            }
        }
    }

    template <typename T>
    void ReadList(gert::RuntimeAttrs& attrs)
    {
        const std::vector<T> items = List<T>();
        attrs.AddList(items.data(), items.size());
    }

    void ReadAttribute(gert::RuntimeAttrs& attrs)
    {
        switch (Word<AttributeKind>()) {
            case AttributeKind::String:
                return attrs.AddString(Text());
            case AttributeKind::ListBool:
                return ReadList<uint8_t>(attrs);
            case AttributeKind::ListInt:
                return ReadList<int64_t>(attrs);
            case AttributeKind::ListFloat:
                return ReadList<float>(attrs);
            case AttributeKind::ListListInt: {
                gert::ContinuousVectorVector rows;
                for (auto count = Word<size_t>(); count > 0; --count) {
                    rows.AddRow(List<int64_t>());
                }
                return attrs.AddRows(rows);
            }
            default:
                return attrs.AddScalar(Word<uint64_t>());
        }
    }

    std::ifstream file_;
    std::deque<std::vector<uint8_t>> values_;
};

inline JsonObject DescribeOperators()
{
    std::vector<JsonObject> classes;
    for (const TilingClass& tiling : TilingClasses()) {
        std::vector<JsonObject> fields;
        for (const TilingField& field : tiling.fields) {
            JsonObject& record = fields.emplace_back().Set("type", field.type).Set("name", field.name);
            record.Set("offset", field.offset).Set("count", field.count).Set("nested", field.nested);
        }
        classes.emplace_back().Set("owner", tiling.owner).Set("name", tiling.name).Set("fields", fields);
    }
    return JsonObject().Set("operators", Prototypes::All()).Set("tiling_classes", classes);
}

inline JsonObject InferTypes(gert::ComputeNodeInfo& node)
{
    gert::InferDataTypeContext context(node);
    const ge::graphStatus status = RegisteredFunctions(node.type).inferDataType(&context);
    std::vector<ge::DataType> types;
    for (const gert::Tensor& output : node.outputs.tensors) {
        types.push_back(output.GetDataType());
    }
    return JsonObject().Set("status", status).Set("result", types);
}

inline JsonObject InferShapes(gert::ComputeNodeInfo& node)
{
    gert::InferShapeContext context(node);
    const ge::graphStatus status = RegisteredFunctions(node.type).inferShape(&context);
    std::vector<std::vector<int64_t>> shapes;
    for (const gert::Tensor& output : node.outputs.tensors) {
        std::vector<int64_t>& dims = shapes.emplace_back();
        for (size_t axis = 0; axis < std::min(output.GetOriginShape().GetDimNum(), gert::Shape::kMaxDimNum); ++axis) {
            dims.push_back(output.GetOriginShape().GetDim(axis));
        }
    }
    shapes.resize(context.TouchedOutputs() ? shapes.size() : 0);
    return JsonObject().Set("status", status).Set("result", shapes);
}

inline JsonObject Tile(gert::ComputeNodeInfo& node)
{
    gert::TilingContext context(node);
    ge::graphStatus status = RunTiling(node, context);
    if (context.HasFurtherWorkspaces()) {
        std::fprintf(stderr, "%s\n", FURTHER_WORKSPACES);
        status = ge::GRAPH_FAILED;
    }
    JsonObject tiling;
    tiling.Set("layouts", Json{abi::asctwin_tiling_layouts()}).Set("skips_initial_values", !context.NeedAtomic());
    tiling.Set("key", context.GetTilingKey()).Set("blocks", context.GetBlockDim()).Set("data", TilingBytes(context));
    tiling.Set("workspace_bytes", context.FirstWorkspaceBytes()).Set("read_past_rank", readPastRank);
    return JsonObject().Set("status", status).Set("result", tiling);
}

inline int Plan(const std::string& step, const char* requestPath, const char* answerPath)
{
    Request request(requestPath);
    gert::ComputeNodeInfo node = request.Node();
    const JsonObject answer = step == "describe" ? JsonObject().Set("status", 0).Set("result", DescribeOperators())
                              : step == "types"  ? InferTypes(node)
                              : step == "shapes" ? InferShapes(node)
                                                 : Tile(node);
    std::ofstream file(answerPath);
    return file << answer.Describe().text << std::flush ? 0 : 1;
}

} // namespace asctwin::op
