// The builder of an operator's prototype. It only records; the tool reads the record and draws the conclusions.
#pragma once

#include <deque>

#include "asctwin/operator/json.h"
#include "register/op_impl_registry.h"

namespace ge {
class Operator;
}

namespace optiling {
using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);
}

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class ScalarType : uint32_t { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

/// An output is filled with the bytes of this type, whatever its own.
struct ScalarVar {
    template <typename Number>
    ScalarVar(ScalarType type, Number number)
    {
        constexpr int WIDTHS[] = {64, 64, 32, 32, 16, 16, 8, 8, 32, 16};
        const int width = WIDTHS[static_cast<size_t>(type)];
        const auto real = static_cast<float>(number);
        uint64_t bits = std::is_unsigned_v<Number> ? static_cast<uint64_t>(number) : static_cast<int64_t>(number);
        if (type == ScalarType::FLOAT32) {
            std::memcpy(&bits, &real, sizeof(real));
        } else if (type == ScalarType::FLOAT16) {
            bits = asctwin::abi::asctwin_half_bits(real);
        }
        for (int shift = 0; shift < 64; shift += width) {
            word |= (bits & (~uint64_t{0} >> (64 - width))) << shift;
        }
    }

    uint64_t word = 0;
};

class OpParamDef : public asctwin::op::NamedRecord<OpParamDef> {
public:
    using NamedRecord::NamedRecord;

    OpParamDef& ParamType(Option option) { return Record("option", option); }
    OpParamDef& DataType(const std::vector<ge::DataType>& types) { return Record("dtypes", types); }
    OpParamDef& DataTypeList(const std::vector<ge::DataType>& types)
    {
        return DataType(types).Record("any_dtype", true);
    }
    OpParamDef& Format(const std::vector<ge::Format>& formats) { return Record("formats", formats); }
    OpParamDef& FormatList(const std::vector<ge::Format>& formats)
    {
        return Format(formats).Record("any_format", true);
    }
    OpParamDef& ValueDepend(Option option, ASCTWIN_UNUSED("all host functions run before the launch")
                                               DependScope scope = DependScope::ALL)
    {
        return Record("value_depend", option);
    }
    OpParamDef& Scalar() { return Record("scalar", true); }
    OpParamDef& ScalarList() { return Record("scalar_list", true); }
    OpParamDef& Version(uint32_t version) { return Record("version", version); }
    OpParamDef& OutputShapeDependOnCompute() { return Record("computed_shape", true); }
    OpParamDef& InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::UINT64, value)); }
    OpParamDef& InitValue(const ScalarVar& value) { return InitValue(std::vector<ScalarVar>{value}); }

    OpParamDef& InitValue(const std::vector<ScalarVar>& values)
    {
        std::vector<uint64_t> words;
        words.reserve(values.size());
        for (const ScalarVar& scalar : values) {
            words.push_back(scalar.word);
        }
        return Record("initial_values", words);
    }

    OpParamDef& Follow(const char* input, FollowType type = FollowType::ALL)
    {
        const auto follows = [type](FollowType part) { return type == FollowType::ALL || type == part; };
        if (follows(FollowType::DTYPE)) {
            Record("dtype_of", input);
        }
        if (follows(FollowType::FORMAT)) {
            Record("format_of", input);
        }
        return follows(FollowType::SHAPE) ? Record("shape_of", input) : *this;
    }

    OpParamDef& UnknownShapeFormat(ASCTWIN_GRAPH_ONLY const std::vector<ge::Format>& formats) { return *this; }
    OpParamDef& DataTypeForBinQuery(ASCTWIN_UNUSED("it only lets combinations share a binary")
                                        const std::vector<ge::DataType>& types)
    {
        return *this;
    }
    OpParamDef& FormatForBinQuery(ASCTWIN_UNUSED("it only lets combinations share a binary")
                                      const std::vector<ge::Format>& formats)
    {
        return *this;
    }
    // These two bear on tensors that are not contiguous, which the twin refuses.
    OpParamDef& AutoContiguous() { return *this; }
    OpParamDef& IgnoreContiguous() { return *this; }
    OpParamDef& To(ge::DataType type) { return Record("to_dtype", type); }
    OpParamDef& To(const char* input) { return Record("to_input", input); }
    OpParamDef& Comment(ASCTWIN_UNUSED("it is for documents") const char* text) { return *this; }
};

class OpAttrDef : public asctwin::op::NamedRecord<OpAttrDef> {
public:
    using NamedRecord::NamedRecord;

    OpAttrDef& AttrType(Option option) { return Record("option", option); }
    OpAttrDef& Version(uint32_t version) { return Record("version", version); }
    OpAttrDef& Comment(ASCTWIN_UNUSED("it is for documents") const char* text) { return *this; }

#define ASCTWIN_ATTRIBUTE_KIND(Kind, Value)             \
    OpAttrDef& Kind() { return Record("kind", #Kind); } \
    OpAttrDef& Kind(Value value) { return Kind().Record("default", value); }

    ASCTWIN_ATTRIBUTE_KIND(Bool, bool)
    ASCTWIN_ATTRIBUTE_KIND(Int, int64_t)
    ASCTWIN_ATTRIBUTE_KIND(Float, float)
    ASCTWIN_ATTRIBUTE_KIND(String, const char*)
    ASCTWIN_ATTRIBUTE_KIND(ListBool, const std::vector<bool>&)
    ASCTWIN_ATTRIBUTE_KIND(ListInt, const std::vector<int64_t>&)
    ASCTWIN_ATTRIBUTE_KIND(ListFloat, const std::vector<float>&)
    ASCTWIN_ATTRIBUTE_KIND(ListListInt, const std::vector<std::vector<int64_t>>&)
#undef ASCTWIN_ATTRIBUTE_KIND
};

/// What differs from the prototype on one family of chips.
class OpAICoreConfig {
public:
    OpAICoreConfig() = default;
    OpAICoreConfig(ASCTWIN_UNUSED("it gives defaults for the flags below") const char* soc) {}

    OpParamDef& Input(const char* name) { return asctwin::op::FindOrAdd(inputs_, name); }
    OpParamDef& Output(const char* name) { return asctwin::op::FindOrAdd(outputs_, name); }
    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) { return settings_.Set(key, value), *this; }
    OpAICoreConfig& DynamicCompileStaticFlag(ASCTWIN_GRAPH_ONLY bool flag) { return *this; }
    OpAICoreConfig& DynamicFormatFlag(ASCTWIN_GRAPH_ONLY bool flag) { return *this; }
    OpAICoreConfig& DynamicRankSupportFlag(ASCTWIN_GRAPH_ONLY bool flag) { return *this; }
    OpAICoreConfig& DynamicShapeSupportFlag(ASCTWIN_GRAPH_ONLY bool flag) { return *this; }
    OpAICoreConfig& NeedCheckSupportFlag(ASCTWIN_GRAPH_ONLY bool flag) { return *this; }
    OpAICoreConfig& PrecisionReduceFlag(ASCTWIN_GRAPH_ONLY bool flag) { return *this; }

    asctwin::op::Json Describe() const
    {
        return asctwin::op::JsonObject().Set("inputs", inputs_).Set("outputs", outputs_).Set("settings", settings_);
    }

private:
    std::deque<OpParamDef> inputs_;
    std::deque<OpParamDef> outputs_;
    asctwin::op::JsonObject settings_;
};

class OpAICoreDef {
public:
    explicit OpAICoreDef(const char* type) : functions_(&asctwin::op::FunctionsOf(type)) {}

    OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function)
    {
        return functions_->Tiling(function), *this;
    }
    OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config = {})
    {
        return configs_.Set(soc, config), *this;
    }
    OpAICoreDef& LaunchWithZeroEleOutputTensors(bool launch) { return launchesEmpty_ = launch, *this; }
    OpAICoreDef& SetCheckSupport(ASCTWIN_GRAPH_ONLY optiling::OP_CHECK_FUNC function) { return *this; }
    OpAICoreDef& SetOpSelectFormat(ASCTWIN_GRAPH_ONLY optiling::OP_CHECK_FUNC function) { return *this; }
    OpAICoreDef& SetOpSupportInfo(ASCTWIN_GRAPH_ONLY optiling::OP_CHECK_FUNC function) { return *this; }
    OpAICoreDef& SetOpSpecInfo(ASCTWIN_GRAPH_ONLY optiling::OP_CHECK_FUNC function) { return *this; }

    asctwin::op::Json Describe() const
    {
        return asctwin::op::JsonObject().Set("configs", configs_).Set("launches_empty", launchesEmpty_);
    }

private:
    asctwin::op::HostFunctions* functions_;
    asctwin::op::JsonObject configs_;
    bool launchesEmpty_ = false;
};

class OpDef {
public:
    explicit OpDef(const char* type) : type_(type), core_(type) {}

    OpParamDef& Input(const char* name) { return asctwin::op::FindOrAdd(inputs_, name); }
    OpParamDef& Output(const char* name) { return asctwin::op::FindOrAdd(outputs_, name); }
    OpAttrDef& Attr(const char* name) { return asctwin::op::FindOrAdd(attributes_, name); }
    OpAICoreDef& AICore() { return core_; }

    OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function)
    {
        return Functions().InferShape(function), *this;
    }
    OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function)
    {
        return Functions().InferDataType(function), *this;
    }
    OpDef& SetInferShapeRange(ASCTWIN_GRAPH_ONLY gert::OpImplRegisterV2::InferShapeRangeKernelFunc function)
    {
        return *this;
    }
    OpDef& FormatMatchMode(FormatCheckOption option)
    {
        return strictFormats_ = option == FormatCheckOption::STRICT, *this;
    }
    OpDef& EnableFallBack() { return *this; }

    asctwin::op::Json Describe() const
    {
        return asctwin::op::JsonObject()
            .Set("name", type_)
            .Set("inputs", inputs_)
            .Set("outputs", outputs_)
            .Set("attributes", attributes_)
            .Set("core", core_)
            .Set("strict_formats", strictFormats_)
            .Set("has_tiling", Functions().tiling != nullptr)
            .Set("infers_shape", Functions().inferShape != nullptr)
            .Set("infers_dtype", Functions().inferDataType != nullptr)
            .Set("value_inputs", Functions().valueInputs);
    }

private:
    asctwin::op::HostFunctions& Functions() const { return asctwin::op::FunctionsOf(type_); }

    std::string type_;
    std::deque<OpParamDef> inputs_;
    std::deque<OpParamDef> outputs_;
    std::deque<OpAttrDef> attributes_;
    OpAICoreDef core_;
    bool strictFormats_ = false;
};

} // namespace ops
