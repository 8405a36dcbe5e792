#pragma once

#include <memory>
#include <new>

#include "exe_graph/runtime/storage_format.h"
#include "exe_graph/runtime/tensor_data.h"

namespace asctwin {
namespace op {

/// The first base of a `Tensor`, since unit tests pass the address of a tensor as that of its shape.
struct ShapeFirst {
    gert::StorageShape shape_;
};

} // namespace op
} // namespace asctwin

namespace gert {

class CompileTimeTensorDesc {
public:
    ge::DataType GetDataType() const { return type_; }
    const StorageFormat& GetFormat() const { return format_; }
    StorageFormat& MutableFormat() { return format_; }
    ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
    ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
    ExpandDimsType GetExpandDimsType() const { return format_.GetExpandDimsType(); }
    void SetDataType(ge::DataType type) { type_ = type; }
    void SetOriginFormat(ge::Format format) { format_.SetOriginFormat(format); }
    void SetStorageFormat(ge::Format format) { format_.SetStorageFormat(format); }

private:
    StorageFormat format_;
    ge::DataType type_ = ge::DT_UNDEFINED;
};

/// Laid out as an `abi::NodeTensor`. Only an input that is declared value-dependent has data on the host.
class Tensor : private asctwin::op::ShapeFirst, public CompileTimeTensorDesc {
public:
    Tensor() = default;

    Tensor(const StorageShape& shape, const StorageFormat& format, ge::DataType type)
    {
        shape_ = shape;
        MutableFormat() = format;
        SetDataType(type);
    }

    Tensor(const StorageShape& shape, const StorageFormat& format, TensorPlacement place, ge::DataType type,
           TensorAddress address)
        : Tensor(shape, format, type)
    {
        data_ = TensorData(address, nullptr, ge::GetSizeInBytes(GetShapeSize(), type), place);
    }

    /// A tensor with room for its values after it.
    static std::unique_ptr<uint8_t[]> CreateFollowing(ge::DataType type, size_t valueBytes, size_t& allBytes)
    {
        if (__builtin_add_overflow(sizeof(Tensor), valueBytes, &allBytes)) {
            return nullptr;
        }
        std::unique_ptr<uint8_t[]> room(new uint8_t[allBytes]());
        (new (room.get()) Tensor({}, {}, type))->SetData(TensorData(nullptr, nullptr, valueBytes, kFollowing));
        return room;
    }

    static std::unique_ptr<uint8_t[]> CreateFollowing(int64_t count, ge::DataType type, size_t& allBytes)
    {
        return CreateFollowing(type, static_cast<size_t>(ge::GetSizeInBytes(count, type)), allBytes);
    }

    const StorageShape& GetShape() const { return shape_; }
    StorageShape& GetShape() { return shape_; }
    const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
    const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
    Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }
    Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }

    const TensorData& GetTensorData() const { return data_; }
    TensorData& MutableTensorData() { return data_; }
    void SetData(const TensorData& data) { data_ = data; }
    size_t GetSize() const { return data_.GetSize(); }
    void SetSize(size_t bytes) { data_.SetSize(bytes); }
    TensorPlacement GetPlacement() const { return data_.GetPlacement(); }
    void SetPlacement(TensorPlacement place) { data_.SetPlacement(place); }
    void* GetAddr() { return GetPlacement() == kFollowing ? this + 1 : data_.GetAddr(); }
    const void* GetAddr() const { return GetPlacement() == kFollowing ? this + 1 : data_.GetAddr(); }

    template <typename T>
    const T* GetData() const
    {
        return static_cast<const T*>(GetAddr());
    }

    template <typename T>
    T* GetData()
    {
        return static_cast<T*>(GetAddr());
    }

private:
    TensorData data_;
};

/// A tensor with strides, which the twin lacks.
class TensorV2;

} // namespace gert
