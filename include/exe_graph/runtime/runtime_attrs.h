// An operator's attributes, which the runtime has stored.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "asctwin/operator/records.h"

namespace gert {

class ContinuousVector {
public:
    size_t GetSize() const { return list_.count; }
    size_t GetCapacity() const { return list_.count; }
    const void* GetData() const { return list_.items; }
    void* MutableData() { return const_cast<void*>(list_.items); }

private:
    asctwin::abi::HostList<void> list_{};
};

template <typename T>
class TypedContinuousVector : public ContinuousVector {
public:
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
    T* MutableData() { return static_cast<T*>(ContinuousVector::MutableData()); }
};

class ContinuousVectorVector {
public:
    size_t GetSize() const { return rows_.count; }
    const ContinuousVector* Get(size_t row) const { return row < rows_.count ? rows_.items + row : nullptr; }

private:
    asctwin::abi::HostList<ContinuousVector> rows_{};
};

class RuntimeAttrs {
public:
    size_t GetAttrNum() const { return values_.count; }

    template <typename T>
    const T* GetAttrPointer(size_t index) const
    {
        return index < values_.count ? static_cast<const T*>(values_.items[index]) : nullptr;
    }

    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    const TypedContinuousVector<int64_t>* GetListInt(size_t index) const
    {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
    }
    const TypedContinuousVector<float>* GetListFloat(size_t index) const
    {
        return GetAttrPointer<TypedContinuousVector<float>>(index);
    }
    const ContinuousVectorVector* GetListListInt(size_t index) const
    {
        return GetAttrPointer<ContinuousVectorVector>(index);
    }

private:
    asctwin::abi::HostList<const void*> values_{};
};

} // namespace gert
