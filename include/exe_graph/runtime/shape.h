#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>

#include "asctwin/abi.h"

// A program that only makes shapes of its own links no library for them.
extern "C" __attribute__((weak)) void asctwin_read_past_rank();

namespace gert {

class Shape {
public:
    static constexpr size_t kMaxDimNum = sizeof(asctwin::abi::NodeShape::dims) / sizeof(int64_t);
    static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

    Shape() = default;

    Shape(const std::initializer_list<int64_t>& dims)
    {
        for (const int64_t dim : dims) {
            AppendDim(dim);
        }
    }

    size_t GetDimNum() const { return shape_.rank; }
    void SetDimNum(size_t rank) { shape_.rank = rank; }
    bool IsScalar() const { return shape_.rank == 0; }
    void SetScalar() { shape_.rank = 0; }

    int64_t GetDim(size_t axis) const
    {
        NoteRead(axis);
        return axis < kMaxDimNum ? shape_.dims[axis] : kInvalidDimValue;
    }

    void SetDim(size_t axis, int64_t size)
    {
        if (axis < kMaxDimNum) {
            shape_.dims[axis] = size;
            shape_.rank = axis < shape_.rank ? shape_.rank : axis + 1;
        }
    }

    Shape& AppendDim(int64_t size)
    {
        SetDim(shape_.rank, size);
        return *this;
    }

    const int64_t& operator[](size_t axis) const
    {
        NoteRead(axis);
        return shape_.dims[axis];
    }

    int64_t& operator[](size_t axis) { return shape_.dims[axis]; }

    int64_t GetShapeSize() const
    {
        int64_t size = 1;
        for (size_t axis = 0; axis < shape_.rank; ++axis) {
            if (__builtin_mul_overflow(size, shape_.dims[axis], &size)) {
                return kInvalidDimValue;
            }
        }
        return size;
    }

    bool operator==(const Shape& other) const
    {
        return shape_.rank == other.shape_.rank &&
               __builtin_memcmp(shape_.dims, other.shape_.dims, shape_.rank * sizeof(int64_t)) == 0;
    }

    bool operator!=(const Shape& other) const { return !(*this == other); }

private:
    void NoteRead(size_t axis) const
    {
        if (axis >= shape_.rank && &asctwin_read_past_rank != nullptr) {
            asctwin_read_past_rank();
        }
    }

    asctwin::abi::NodeShape shape_{};
};

class StorageShape {
public:
    StorageShape() = default;

    StorageShape(const std::initializer_list<int64_t>& origin, const std::initializer_list<int64_t>& storage)
        : origin_(origin), storage_(storage)
    {}

    const Shape& GetShape() const { return origin_; }
    const Shape& GetOriginShape() const { return origin_; }
    const Shape& GetStorageShape() const { return storage_; }
    Shape& MutableOriginShape() { return origin_; }
    Shape& MutableStorageShape() { return storage_; }
    bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }

private:
    Shape origin_;
    Shape storage_;
};

} // namespace gert
