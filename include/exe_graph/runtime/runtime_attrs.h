// An operator's attributes, which the runtime has stored.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "asctwin/operator/records.h"
#include "graph/types.h"

namespace gert {

class ContinuousVector {
public:
    template <typename T>
    static std::unique_ptr<uint8_t[]> Create(size_t capacity)
    {
        std::unique_ptr<uint8_t[]> room(new uint8_t[sizeof(ContinuousVector) + capacity * sizeof(T)]());
        (new (room.get()) ContinuousVector)->list_ = {room.get() + sizeof(ContinuousVector), 0, capacity};
        return room;
    }

    size_t GetSize() const { return list_.count; }
    size_t GetCapacity() const { return list_.capacity; }
    const void* GetData() const { return list_.items; }
    void* MutableData() { return list_.items; }

    ge::graphStatus SetSize(size_t size)
    {
        return size > GetCapacity() ? ge::GRAPH_PARAM_OUT_OF_RANGE : (list_.count = size, ge::GRAPH_SUCCESS);
    }

private:
    asctwin::abi::NodeList list_{};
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
    const ContinuousVector* Get(size_t row) const
    {
        return row < rows_.count ? static_cast<const ContinuousVector*>(rows_.items) + row : nullptr;
    }

private:
    asctwin::abi::NodeList rows_{};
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
