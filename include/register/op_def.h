// The builders of an operator's prototype. They only record, and the runtime makes the prototype of their records.
#pragma once

#include <deque> // Operators count on it.
#include <list>

#include "asctwin/numbering.h"
#include "register/op_impl_registry.h"

namespace optiling {
using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);
}

namespace asctwin {
namespace op {

template <typename Builder>
Builder& FindOrAdd(std::list<Builder>& builders, const char* name)
{
    for (Builder& builder : builders) {
        if (builder.Name() == name) {
            return builder;
        }
    }
    builders.emplace_back(name);
    return builders.back();
}

} // namespace op
} // namespace asctwin

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class ScalarType : uint32_t { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

ASCTWIN_SAME_NUMBER(IGNORE, Presence::Ignore);
ASCTWIN_SAME_NUMBER(OPTIONAL, Presence::Optional);
ASCTWIN_SAME_NUMBER(REQUIRED, Presence::Required);
ASCTWIN_SAME_NUMBER(DYNAMIC, Presence::Dynamic);
ASCTWIN_SAME_NUMBER(VIRTUAL, Presence::Virtual);
ASCTWIN_SAME_NUMBER(ScalarType::UINT64, InitialType::U64);
ASCTWIN_SAME_NUMBER(ScalarType::INT64, InitialType::I64);
ASCTWIN_SAME_NUMBER(ScalarType::UINT32, InitialType::U32);
ASCTWIN_SAME_NUMBER(ScalarType::INT32, InitialType::I32);
ASCTWIN_SAME_NUMBER(ScalarType::UINT16, InitialType::U16);
ASCTWIN_SAME_NUMBER(ScalarType::INT16, InitialType::I16);
ASCTWIN_SAME_NUMBER(ScalarType::UINT8, InitialType::U8);
ASCTWIN_SAME_NUMBER(ScalarType::INT8, InitialType::I8);
ASCTWIN_SAME_NUMBER(ScalarType::FLOAT32, InitialType::F32);
ASCTWIN_SAME_NUMBER(ScalarType::FLOAT16, InitialType::F16);

struct ScalarVar : asctwin::abi::InitialValue {
    template <typename Number>
    ScalarVar(ScalarType type, Number number) : InitialValue()
    {
        of_type = static_cast<asctwin::abi::InitialType>(type);
        whole = std::is_unsigned<Number>::value ? static_cast<uint64_t>(number) : static_cast<int64_t>(number);
        real = static_cast<float>(number);
    }
};

class OpParamDef {
public:
    explicit OpParamDef(const char* name) : name_(name)
    {
        record_.presence = record_.value_depend = Presence::Unstated;
    }

    OpParamDef& ParamType(Option option) { return record_.presence = static_cast<Presence>(option), *this; }
    OpParamDef& DataType(const std::vector<ge::DataType>& types) { return dtypes_ = Codes(types), *this; }
    OpParamDef& DataTypeList(const std::vector<ge::DataType>& types)
    {
        return record_.any_dtype = true, DataType(types);
    }
    OpParamDef& Format(const std::vector<ge::Format>& formats) { return formats_ = Codes(formats), *this; }
    OpParamDef& FormatList(const std::vector<ge::Format>& formats)
    {
        return record_.any_format = true, Format(formats);
    }
    OpParamDef& ValueDepend(Option option, ASCTWIN_UNUSED("all host functions run before the launch")
                                               DependScope scope = DependScope::ALL)
    {
        return record_.value_depend = static_cast<Presence>(option), *this;
    }
    OpParamDef& Scalar() { return record_.scalar = true, *this; }
    OpParamDef& ScalarList() { return record_.scalar_list = true, *this; }
    OpParamDef& Version(uint32_t version) { return record_.version = version, *this; }
    OpParamDef& OutputShapeDependOnCompute() { return record_.computed_shape = true, *this; }
    OpParamDef& InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::UINT64, value)); }
    OpParamDef& InitValue(const ScalarVar& value) { return InitValue(std::vector<ScalarVar>{value}); }
    OpParamDef& InitValue(const std::vector<ScalarVar>& values)
    {
        return initialValues_ = InitialValues(values), *this;
    }

    OpParamDef& Follow(const char* input, FollowType type = FollowType::ALL)
    {
        dtypeOf_ = type == FollowType::ALL || type == FollowType::DTYPE ? input : dtypeOf_;
        formatOf_ = type == FollowType::ALL || type == FollowType::FORMAT ? input : formatOf_;
        shapeOf_ = type == FollowType::ALL || type == FollowType::SHAPE ? input : shapeOf_;
        return *this;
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
    OpParamDef& To(ge::DataType type) { return record_.has_to_dtype = true, record_.to_dtype = type, *this; }
    OpParamDef& To(const char* input) { return toInput_ = input, *this; }
    OpParamDef& Comment(ASCTWIN_UNUSED("it is for documents") const char* text) { return *this; }

    const std::string& Name() const { return name_; }

    asctwin::abi::PortRecord Record() const
    {
        asctwin::abi::PortRecord record = record_;
        record.name = name_.c_str();
        record.dtypes = dtypes_.List();
        record.formats = formats_.List();
        record.dtype_of = dtypeOf_.c_str();
        record.format_of = formatOf_.c_str();
        record.shape_of = shapeOf_.c_str();
        record.to_input = toInput_.c_str();
        record.initial_values = initialValues_.List();
        return record;
    }

private:
    using Presence = asctwin::abi::Presence;
    using Codes = asctwin::op::Items<uint32_t>;
    using InitialValues = asctwin::op::Items<asctwin::abi::InitialValue>;

    /// Its texts and lists are kept below.
    asctwin::abi::PortRecord record_{};
    std::string name_, dtypeOf_, formatOf_, shapeOf_, toInput_;
    Codes dtypes_, formats_;
    InitialValues initialValues_;
};

class OpAttrDef {
public:
    explicit OpAttrDef(const char* name) : name_(name) { record_.presence = asctwin::abi::Presence::Unstated; }

    OpAttrDef& AttrType(Option option) { return record_.presence = static_cast<asctwin::abi::Presence>(option), *this; }
    OpAttrDef& Version(uint32_t version) { return record_.version = version, *this; }
    OpAttrDef& Comment(ASCTWIN_UNUSED("it is for documents") const char* text) { return *this; }

#define ASCTWIN_ATTRIBUTE_KIND(Kind, Type)                                                                         \
    OpAttrDef& Kind() { return record_.has_kind = true, record_.kind = asctwin::abi::AttributeKind::Kind, *this; } \
    OpAttrDef& Kind(Type value) { return record_.has_default = true, default_ = asctwin::op::Value(value), Kind(); }

    ASCTWIN_ATTRIBUTE_KIND(Bool, bool)
    ASCTWIN_ATTRIBUTE_KIND(Int, int64_t)
    ASCTWIN_ATTRIBUTE_KIND(Float, float)
    ASCTWIN_ATTRIBUTE_KIND(String, const char*)
    ASCTWIN_ATTRIBUTE_KIND(ListBool, const std::vector<bool>&)
    ASCTWIN_ATTRIBUTE_KIND(ListInt, const std::vector<int64_t>&)
    ASCTWIN_ATTRIBUTE_KIND(ListFloat, const std::vector<float>&)
    ASCTWIN_ATTRIBUTE_KIND(ListListInt, const std::vector<std::vector<int64_t>>&)
#undef ASCTWIN_ATTRIBUTE_KIND

    const std::string& Name() const { return name_; }

    asctwin::abi::AttributeRecord Record() const
    {
        asctwin::abi::AttributeRecord record = record_;
        record.name = name_.c_str();
        record.default_value = default_.Record();
        return record;
    }

private:
    asctwin::abi::AttributeRecord record_{};
    std::string name_;
    asctwin::op::Value default_{false};
};

/// What differs from the prototype on one family of chips.
class OpAICoreConfig {
public:
    OpAICoreConfig() = default;
    OpAICoreConfig(ASCTWIN_UNUSED("it gives defaults for the flags below") const char* soc) {}

    OpParamDef& Input(const char* name) { return asctwin::op::FindOrAdd(inputs_, name); }
    OpParamDef& Output(const char* name) { return asctwin::op::FindOrAdd(outputs_, name); }
    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value)
    {
        return settings_.emplace_back(key, value), *this;
    }
    OpAICoreConfig& DynamicCompileStaticFlag(ASCTWIN_GRAPH_ONLY bool flag) { return *this; }
    OpAICoreConfig& DynamicFormatFlag(ASCTWIN_GRAPH_ONLY bool flag) { return *this; }
    OpAICoreConfig& DynamicRankSupportFlag(ASCTWIN_GRAPH_ONLY bool flag) { return *this; }
    OpAICoreConfig& DynamicShapeSupportFlag(ASCTWIN_GRAPH_ONLY bool flag) { return *this; }
    OpAICoreConfig& NeedCheckSupportFlag(ASCTWIN_GRAPH_ONLY bool flag) { return *this; }
    OpAICoreConfig& PrecisionReduceFlag(ASCTWIN_GRAPH_ONLY bool flag) { return *this; }

private:
    friend class OpDef;

    void Define(void* definition, const char* soc) const
    {
        using asctwin::op::RecordsOf;
        asctwin::op::Items<asctwin::abi::SettingRecord> settings;
        for (const auto& setting : settings_) {
            settings.Add({setting.first.c_str(), setting.second.c_str()});
        }
        asctwin::abi::asctwin_define_config(definition, soc, RecordsOf(inputs_).List(), RecordsOf(outputs_).List(),
                                            settings.List());
    }

    std::list<OpParamDef> inputs_;
    std::list<OpParamDef> outputs_;
    std::list<std::pair<std::string, std::string>> settings_;
};

class OpAICoreDef {
public:
    OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function)
    {
        return record_.callbacks.tiling = asctwin::op::CallbackOf(function), *this;
    }
    OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config = {})
    {
        return configs_.emplace_back(soc, config), *this;
    }
    OpAICoreDef& LaunchWithZeroEleOutputTensors(bool launch) { return record_.launches_empty = launch, *this; }
    OpAICoreDef& SetCheckSupport(ASCTWIN_GRAPH_ONLY optiling::OP_CHECK_FUNC function) { return *this; }
    OpAICoreDef& SetOpSelectFormat(ASCTWIN_GRAPH_ONLY optiling::OP_CHECK_FUNC function) { return *this; }
    OpAICoreDef& SetOpSupportInfo(ASCTWIN_GRAPH_ONLY optiling::OP_CHECK_FUNC function) { return *this; }
    OpAICoreDef& SetOpSpecInfo(ASCTWIN_GRAPH_ONLY optiling::OP_CHECK_FUNC function) { return *this; }

private:
    friend class OpDef;

    /// That of the whole operator, but for its texts and lists.
    asctwin::abi::OperatorRecord record_{};
    std::list<std::pair<std::string, OpAICoreConfig>> configs_;
};

class OpDef {
public:
    explicit OpDef(const char* type) : type_(type) {}

    OpParamDef& Input(const char* name) { return asctwin::op::FindOrAdd(inputs_, name); }
    OpParamDef& Output(const char* name) { return asctwin::op::FindOrAdd(outputs_, name); }
    OpAttrDef& Attr(const char* name) { return asctwin::op::FindOrAdd(attributes_, name); }
    OpAICoreDef& AICore() { return core_; }

    OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function)
    {
        return core_.record_.callbacks.infer_shape = asctwin::op::CallbackOf(function), *this;
    }
    OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function)
    {
        return core_.record_.callbacks.infer_dtype = asctwin::op::CallbackOf(function), *this;
    }
    OpDef& SetInferShapeRange(gert::OpImplRegisterV2::InferShapeRangeKernelFunc function)
    {
        return core_.record_.callbacks.infer_shape_range = asctwin::op::CallbackOf(function), *this;
    }
    OpDef& FormatMatchMode(FormatCheckOption option)
    {
        return core_.record_.strict_formats = option == FormatCheckOption::STRICT, *this;
    }
    OpDef& EnableFallBack() { return *this; }

    void Define(void* definition) const
    {
        const auto inputs = asctwin::op::RecordsOf(inputs_), outputs = asctwin::op::RecordsOf(outputs_);
        const auto attributes = asctwin::op::RecordsOf(attributes_);
        asctwin::abi::OperatorRecord record = core_.record_;
        record.name = type_.c_str();
        record.inputs = inputs.List();
        record.outputs = outputs.List();
        record.attributes = attributes.List();
        asctwin::abi::asctwin_define_operator(definition, &record);
        for (const auto& config : core_.configs_) {
            config.second.Define(definition, config.first.c_str());
        }
    }

private:
    std::string type_;
    std::list<OpParamDef> inputs_;
    std::list<OpParamDef> outputs_;
    std::list<OpAttrDef> attributes_;
    OpAICoreDef core_;
};

} // namespace ops
