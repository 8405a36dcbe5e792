// The first half of a generated aclnn call: it checks the arguments, runs the tiling function and picks a kernel.
#pragma once

#include "aclnn/aclnn_base.h"
#include "asctwin/operator/run_tiling.h"

namespace asctwin::op {

struct PortTraits {
    const char* name;
    bool optional;
    bool list;
    bool computedShape;
    /// It takes a scalar or a list of them, which get a type, or that of another input. Each is negative if not given.
    bool scalar;
    int32_t toType;
    int32_t toInput;
};

/// One combination of types, and the kernels that were built for it.
struct Variant {
    /// For each input, and then each output.
    std::vector<int32_t> types;
    std::vector<int32_t> formats;
    bool deterministic;
    /// A word, by the place of the output that starts filled with it.
    std::map<size_t, uint64_t> initialValues;
    std::map<uint64_t, abi::KernelLauncher> kernels;
    /// False if the one kernel never looks at its key.
    bool keyed;
};

class Call {
public:
    Call(const char* type, bool launchesEmpty, bool strictFormats)
        : launchesEmpty_(launchesEmpty), strictFormats_(strictFormats)
    {
        node_.type = type;
    }

    void Input(const PortTraits& port, const void* object) { inputs_.emplace_back(port, object); }
    void Output(const PortTraits& port, const void* object) { outputs_.emplace_back(port, object); }

    void Attribute(bool value) { node_.attrs.AddScalar(value); }
    void Attribute(int64_t value) { node_.attrs.AddScalar(value); }
    void Attribute(double value) { node_.attrs.AddScalar(static_cast<float>(value)); }
    void Attribute(const char* value, const char* fallback)
    {
        node_.attrs.AddString(value == nullptr ? fallback : value);
    }

    template <typename T>
    void ListAttribute(const void* array, std::initializer_list<T> fallback)
    {
        if (array == nullptr) {
            return node_.attrs.AddList(fallback.begin(), fallback.size());
        }
        const abi::ObjectFacts facts = abi::asctwin_object_facts(array);
        node_.attrs.AddList(reinterpret_cast<const T*>(facts.values), facts.dims[0]);
    }

    aclnnStatus Plan(const std::vector<Variant>& variants, uint64_t* workspaceSize, aclOpExecutor** executor)
    {
        if (workspaceSize == nullptr || executor == nullptr) {
            Refuse(abi::CallRefusal::NullArgument, "the pointer for the workspace's size or for the executor is null");
        }
        for (const auto& [port, object] : inputs_) {
            Add(node_.inputs, port, port.scalar && object != nullptr ? Converted(port, object) : object);
        }
        for (const auto& [port, object] : outputs_) {
            Add(node_.outputs, port, object);
        }
        const Variant* variant = Choose(variants);
        if (status_ != ACLNN_SUCCESS) {
            return status_;
        }

        AddPrivateAttributes(node_);
        gert::TilingContext context(node_);
        const auto isEmpty = [](const gert::Tensor& output) { return output.GetShapeSize() == 0; };
        const bool runs =
            launchesEmpty_ || !std::all_of(node_.outputs.tensors.begin(), node_.outputs.tensors.end(), isEmpty);
        if (runs && RunTiling(node_, context) != ge::GRAPH_SUCCESS) {
            return Refuse(abi::CallRefusal::Tiling, "the tiling function refuses these arguments");
        }
        if (context.HasFurtherWorkspaces()) {
            return Refuse(abi::CallRefusal::Unsupported, FURTHER_WORKSPACES);
        }
        for (const auto& [place, word] : variant->initialValues) {
            arguments_[place].has_initial_value = context.NeedAtomic();
            arguments_[place].initial_value = word;
        }
        const auto kernel =
            runs && variant->keyed ? variant->kernels.find(context.GetTilingKey()) : variant->kernels.begin();
        if (kernel == variant->kernels.end()) {
            const std::string key = std::to_string(context.GetTilingKey());
            return Refuse(abi::CallRefusal::NoKernel, "there is no kernel for the tiling key " + key);
        }
        if (runs && context.GetBlockDim() == 0) {
            return Refuse(abi::CallRefusal::NoKernel, "the tiling function asks for 0 blocks");
        }
        const gert::TilingData& data = *context.GetRawTilingData();
        const abi::CallPlan plan{arguments_.data(),
                                 arguments_.size(),
                                 static_cast<const uint8_t*>(data.GetData()),
                                 std::min(data.GetDataSize(), data.GetCapacity()),
                                 context.FirstWorkspaceBytes(),
                                 context.GetBlockDim(),
                                 kernel->second};
        *workspaceSize = plan.workspace_bytes;
        *executor = reinterpret_cast<aclOpExecutor*>(abi::asctwin_new_executor(&plan));
        return ACLNN_SUCCESS;
    }

private:
    struct Destroy {
        void operator()(void* object) const { aclDestroyTensor(static_cast<aclTensor*>(object)); }
    };

    struct Given {
        size_t place;
        ge::DataType type;
        ge::Format format;
    };

    /// Only the first reason counts.
    aclnnStatus Refuse(abi::CallRefusal refusal, const std::string& reason)
    {
        if (status_ == ACLNN_SUCCESS) {
            status_ = abi::asctwin_refuse_call(refusal, ("aclnn" + node_.type + ": " + reason).c_str());
        }
        return status_;
    }

    /// A scalar's input is a tensor on the host.
    const void* Converted(const PortTraits& port, const void* scalars)
    {
        if (abi::asctwin_object_facts(scalars).values == nullptr &&
            abi::asctwin_object_facts(scalars).member_count == 0) {
            return nullptr;
        }
        int32_t type = port.toType;
        if (port.toInput >= 0 && inputs_[port.toInput].second != nullptr) {
            const abi::ObjectFacts leader = abi::asctwin_object_facts(inputs_[port.toInput].second);
            const bool hasMember = leader.member_count > 0 && leader.members[0] != nullptr;
            type = hasMember ? abi::asctwin_object_facts(leader.members[0]).dtype : leader.dtype;
        }
        if (converted_.emplace_back(abi::asctwin_converted_scalars(scalars, type)) == nullptr) {
            Refuse(abi::CallRefusal::Unsupported, std::string("the twin cannot convert `") + port.name + '`');
        }
        return converted_.back().get();
    }

    void Add(Ports& ports, const PortTraits& port, const void* object)
    {
        ports.BeginParameter();
        arguments_.push_back({object, port.list, port.computedShape, false, 0});
        if (object != nullptr && port.list) {
            const abi::ObjectFacts list = abi::asctwin_object_facts(object);
            std::for_each_n(list.members, list.member_count,
                            [&](const void* member) { AddTensor(ports, port, member); });
        } else if (object != nullptr || !port.optional) {
            AddTensor(ports, port, object);
        }
    }

    void AddTensor(Ports& ports, const PortTraits& port, const void* tensor)
    {
        const std::string name = std::string("`") + port.name + '`';
        if (tensor == nullptr) {
            Refuse(abi::CallRefusal::NullArgument, name + " is null");
            return;
        }
        const abi::ObjectFacts facts = abi::asctwin_object_facts(tensor);
        if (!facts.is_contiguous) {
            Refuse(abi::CallRefusal::Unsupported, name + " is not contiguous, and the twin does not copy it so");
        }
        gert::Shape shape;
        std::for_each_n(facts.dims, facts.rank, [&shape](size_t dim) { shape.AppendDim(static_cast<int64_t>(dim)); });
        const Given& given =
            given_.emplace_back(Given{arguments_.size() - 1, ge::DataType(facts.dtype), Seen(facts.format)});
        ports.Add(MakeTensor(given.type, given.format, shape, facts.values));
    }

    /// Formats that only name the axes count as plain, unless the operator asks to tell them apart.
    ge::Format Seen(int32_t code) const
    {
        const auto format = static_cast<ge::Format>(code);
        const bool namesAxes = format == ge::FORMAT_NCHW || format == ge::FORMAT_NHWC || format == ge::FORMAT_NCDHW ||
                               format == ge::FORMAT_DHWCN || format == ge::FORMAT_NCL;
        return namesAxes && !strictFormats_ ? ge::FORMAT_ND : format;
    }

    /// The one whose formats are those given, or else one that declares the plain format where they are not.
    const Variant* Choose(const std::vector<Variant>& variants)
    {
        const bool deterministic = abi::asctwin_deterministic_level() > 0;
        for (const bool exact : {true, false}) {
            for (const Variant& variant : variants) {
                const auto fits = [&](const Given& one) {
                    const ge::Format declared = Seen(variant.formats[one.place]);
                    const bool takesAny = !exact && !strictFormats_ && declared == ge::FORMAT_ND;
                    return variant.types[one.place] == one.type && (declared == one.format || takesAny);
                };
                if (variant.deterministic == deterministic && std::all_of(given_.begin(), given_.end(), fits)) {
                    return &variant;
                }
            }
        }
        std::string names;
        for (const Given& one : given_) {
            names += ' ' + ge::TypeUtils::DataTypeToSerialString(one.type);
            names += one.format == ge::FORMAT_ND ? "" : '/' + ge::TypeUtils::FormatToSerialString(one.format);
        }
        Refuse(abi::CallRefusal::BadArgument, "the operator does not declare these types:" + names);
        return nullptr;
    }

    bool launchesEmpty_;
    bool strictFormats_;
    aclnnStatus status_ = ACLNN_SUCCESS;
    gert::ComputeNodeInfo node_;
    std::vector<std::pair<PortTraits, const void*>> inputs_;
    std::vector<std::pair<PortTraits, const void*>> outputs_;
    std::vector<std::unique_ptr<void, Destroy>> converted_;
    std::vector<abi::CallArgument> arguments_;
    /// Each tensor, with the place of its argument.
    std::vector<Given> given_;
};

} // namespace asctwin::op
