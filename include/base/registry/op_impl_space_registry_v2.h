// How a unit test finds the functions that an operator has registered.
#pragma once

#include "register/op_impl_registry.h"

namespace gert {

struct OpImplKernelRegistry : OpImplRegisterV2 {
    using KernelFunc = ge::graphStatus (*)(KernelContext*);

    /// Each is null unless it has been registered.
    struct OpImplFunctions {
        InferShapeKernelFunc infer_shape;
        InferShapeRangeKernelFunc infer_shape_range;
        InferDataTypeKernelFunc infer_datatype;
        TilingKernelFunc tiling;
        KernelFunc tiling_parse;
        void* (*compile_info_creator)();
        void (*compile_info_deleter)(void*);
    };
    using OpImplFunctionsV2 = OpImplFunctions;
};

/// Each one sees the operators of all the libraries that are loaded.
class OpImplSpaceRegistryV2 {
    using Registry = OpImplKernelRegistry;

public:
    /// Null for a type that nothing has registered.
    const Registry::OpImplFunctions* GetOpImpl(const char* type) const
    {
        asctwin::abi::HostCallbacks own{};
        if (!asctwin::abi::asctwin_registered_functions(type, &own)) {
            return nullptr;
        }
        return &(found_[type] = {reinterpret_cast<Registry::InferShapeKernelFunc>(own.infer_shape),
                                 reinterpret_cast<Registry::InferShapeRangeKernelFunc>(own.infer_shape_range),
                                 reinterpret_cast<Registry::InferDataTypeKernelFunc>(own.infer_dtype),
                                 reinterpret_cast<Registry::TilingKernelFunc>(own.tiling),
                                 reinterpret_cast<Registry::KernelFunc>(own.parser.parse), own.parser.new_record,
                                 own.parser.delete_record});
    }

private:
    mutable std::map<std::string, Registry::OpImplFunctions> found_;
};

class DefaultOpImplSpaceRegistryV2 {
public:
    static DefaultOpImplSpaceRegistryV2& GetInstance()
    {
        static DefaultOpImplSpaceRegistryV2 instance;
        return instance;
    }

    /// Null until one has been set.
    std::shared_ptr<OpImplSpaceRegistryV2> GetSpaceRegistry() const { return registry_; }
    void ClearSpaceRegistry() { registry_ = nullptr; }

    ge::graphStatus SetSpaceRegistry(const std::shared_ptr<OpImplSpaceRegistryV2>& registry)
    {
        return registry_ = registry, ge::GRAPH_SUCCESS;
    }

private:
    std::shared_ptr<OpImplSpaceRegistryV2> registry_;
};

} // namespace gert
