// A list of tensors, as a kernel is given it: a word with the offset of the addresses, then for each tensor a word
// with its rank and index and a word for each dimension, and then the addresses. A list with no shapes has in their
// place a word with its count, and a word of 32 ones.
#pragma once

#include "kernel_operator.h"

namespace AscendC {

template <typename T>
class TensorDesc {
public:
    ASCTWIN_API void SetShapeAddr(uint64_t* shapePtr) { shape_ = shapePtr; }
    ASCTWIN_API uint64_t GetDim() const { return rank_; }
    ASCTWIN_API uint64_t GetIndex() const { return index_; }
    ASCTWIN_API uint64_t GetShape(uint32_t offset) const { return shape_[offset]; }
    ASCTWIN_API __gm__ T* GetDataPtr() const { return data_; }

    ASCTWIN_API GlobalTensor<T> GetDataObj() const
    {
        uint64_t count = 1;
        for (uint64_t axis = 0; axis < rank_; ++axis) {
            count *= shape_[axis];
        }
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_, count);
        return tensor;
    }

private:
    friend class ListTensorDesc;

    uint64_t rank_ = 0;
    uint64_t index_ = 0;
    uint64_t* shape_ = nullptr;
    __gm__ T* data_ = nullptr;
};

class ListTensorDesc {
public:
    ListTensorDesc() = default;
    ASCTWIN_API ListTensorDesc(__gm__ void* data, uint32_t length = UNSTATED, uint32_t count = UNSTATED)
    {
        Init(data, length, count);
    }

    ASCTWIN_API void Init(__gm__ void* data, uint32_t length = UNSTATED, uint32_t count = UNSTATED)
    {
        words_ = static_cast<__gm__ uint64_t*>(data);
        if (length != UNSTATED && count != UNSTATED) {
            const uint32_t size = GetSize();
            ASCTWIN_ASSERT(count == size, "shapeSize == GetSize()", "the list has %u tensors, not %u", size, count);
            const uint64_t bytes = words_[0] + (size * sizeof(uint64_t));
            ASCTWIN_ASSERT(length == bytes, "length is the list's", "the list has %lu bytes, not %u", bytes, length);
        }
    }

    template <typename T>
    ASCTWIN_API __gm__ T* GetDataPtr(uint32_t index) const
    {
        return reinterpret_cast<__gm__ T*>(Addresses()[index]);
    }

    template <typename T>
    ASCTWIN_API void GetDesc(TensorDesc<T>& desc, uint32_t index) const
    {
        desc.data_ = GetDataPtr<T>(index);
        __gm__ uint64_t* head = words_ + 1;
        ASCTWIN_ASSERT(HasShapes(), "the list has shapes");
        desc.rank_ = static_cast<uint32_t>(*head);
        for (uint32_t skipped = 0; skipped < index && Next(head) < Addresses(); ++skipped) {
            head = Next(head);
            // The device steps through the list by the first tensor's rank.
            ASCTWIN_ASSERT(static_cast<uint32_t>(*head) == desc.rank_, "the tensors have one rank",
                           "GetDesc cannot read past tensor %u, whose rank is not the first one's", skipped + 1);
        }
        desc.index_ = index;
        for (uint64_t axis = 0; axis < desc.rank_; ++axis) {
            desc.shape_[axis] = head[1 + axis];
        }
    }

    ASCTWIN_API uint32_t GetSize() const
    {
        if (!HasShapes()) {
            return words_[1] >> 32;
        }
        uint32_t count = 0;
        for (__gm__ uint64_t* head = words_ + 1; head < Addresses(); head = Next(head)) {
            ++count;
        }
        return count;
    }

private:
    static constexpr uint32_t UNSTATED = ~0U;

    ASCTWIN_API bool HasShapes() const
    {
        return words_[0] != 3 * sizeof(uint64_t) || static_cast<uint32_t>(words_[1]) != 0 || words_[2] != UNSTATED;
    }

    ASCTWIN_API __gm__ uint64_t* Addresses() const { return words_ + (words_[0] / sizeof(uint64_t)); }
    static ASCTWIN_API __gm__ uint64_t* Next(__gm__ uint64_t* head) { return head + 1 + static_cast<uint32_t>(*head); }

    __gm__ uint64_t* words_ = nullptr;
};

} // namespace AscendC
