// `LocalTensor` and `GlobalTensor`. Each wraps the runtime's description of itself.
#pragma once

#ifdef ASCENDC_CPU_DEBUG
#include <cstdio>
#include <string>
#endif

#include "asctwin/basic/declared_pipe.h"
#include "asctwin/basic/hardware.h"
#include "asctwin/basic/shape_info.h"
#include "asctwin/basic/tensor_address.h"

namespace asctwin {

// What both kinds of tensor are made of. Offsets are in elements of `T`.
template <typename T>
class TensorBase {
public:
    using PrimType = AscendC::PrimT<T>;

    ASCTWIN_API void SetShapeInfo(const AscendC::ShapeInfo& shapeInfo) { shapeInfo_ = shapeInfo; }
    ASCTWIN_API AscendC::ShapeInfo GetShapeInfo() const { return shapeInfo_; }

    abi::Tensor tensor_ = {0, 0, 0, 0, 0, abi::Space::Ub, dtypeOf<T>, abi::TensorKind::Invalid};
    AscendC::ShapeInfo shapeInfo_;

protected:
    static constexpr uint64_t BITS = bitsOf<T>;

    ASCTWIN_API static constexpr uint64_t BytesOf(uint64_t count) { return BITS < 8 ? count / 2 : count * (BITS / 8); }
    ASCTWIN_API uint64_t Count() const { return BITS < 8 ? tensor_.size * 2 : tensor_.size / ((BITS + 7) / 8); }

    ASCTWIN_API void Advance(uint64_t bytes)
    {
        tensor_.address += bytes;
        tensor_.size = bytes < tensor_.size ? tensor_.size - bytes : 0;
    }

    ASCTWIN_API PrimType Load(uint64_t index) const
    {
        if constexpr (sizeof(PrimType) <= sizeof(uint64_t)) {
            const uint64_t bits = abi::asctwin_load_scalar(&tensor_, BytesOf(index), sizeof(PrimType));
            return fromBits<PrimType>(BITS < 8 ? (bits >> (index % 2 * 4)) & 15 : bits);
        } else {
            return Reference(index);
        }
    }

    ASCTWIN_API void Store(uint64_t index, PrimType value) const
    {
        if constexpr (BITS < 8) {
            abi::asctwin_store_nibble(&tensor_, index, toBits(value));
        } else if constexpr (sizeof(PrimType) <= sizeof(uint64_t)) {
            abi::asctwin_store_scalar(&tensor_, BytesOf(index), sizeof(PrimType), toBits(value));
        } else {
            Reference(index) = value;
        }
    }

    ASCTWIN_API PrimType& Reference(uint64_t index) const
    {
        // An element that lies in no memory has been reported, and the kernel goes on with this one.
        alignas(PrimType) static thread_local unsigned char standIn[sizeof(PrimType)];
        void* element = abi::asctwin_reference_scalar(&tensor_, BytesOf(index), sizeof(PrimType));
        return *static_cast<PrimType*>(element != nullptr ? element : standIn);
    }
};

} // namespace asctwin

namespace AscendC {

using TTagType = int32_t;

enum class CacheMode : uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum CacheRwMode : uint8_t { READ = 1, WRITE = 2, RW = 3 };

template <typename T>
class LocalTensor : public asctwin::TensorBase<T> {
    using Base = asctwin::TensorBase<T>;

public:
    using Base::tensor_;
    using typename Base::PrimType;

    ASCTWIN_API LocalTensor() {} // NOLINT(modernize-use-equals-default): a const tensor needs a constructor of ours.

    ASCTWIN_API LocalTensor(TPosition position, uint32_t address, uint32_t count)
    {
        Place(position, address, Base::BytesOf(count));
    }

    // For a `TensorTrait`, which knows its position and its size.
    template <typename Trait = T, TPosition POSITION = Trait::tPos>
    ASCTWIN_API explicit LocalTensor(uint32_t address) : LocalTensor(POSITION, address, Trait().GetLayout().GetSize())
    {}

    ASCTWIN_API LocalTensor(const asctwin::abi::Tensor& tensor, TPosition position) : position_(position)
    {
        tensor_ = tensor;
        tensor_.dtype = asctwin::dtypeOf<T>;
    }

    // `dst = src0 + src1` and its kin.
    template <typename Expression, typename = decltype(std::declval<Expression>().Into(std::declval<LocalTensor>()))>
    ASCTWIN_API LocalTensor& operator=(const Expression& expression)
    {
        expression.Into(*this);
        return *this;
    }

    ASCTWIN_API PrimType GetValue(uint32_t index) const { return this->Load(index); }
    ASCTWIN_API PrimType& operator()(uint32_t index) const { return this->Reference(index); }

    template <typename Value>
    ASCTWIN_API void SetValue(uint32_t index, Value value) const
    {
        this->Store(index, static_cast<PrimType>(value));
    }

    ASCTWIN_API LocalTensor operator[](uint32_t offset) const
    {
        LocalTensor slice(tensor_, position_);
        slice.Advance(Base::BytesOf(offset));
        // The device's addresses have 32 bits, so an offset that has wrapped below 0 steps back.
        slice.tensor_.address &= UINT32_MAX;
        return slice;
    }

    template <typename U>
    ASCTWIN_API LocalTensor<U> ReinterpretCast() const
    {
        return LocalTensor<U>(tensor_, position_);
    }

    template <typename U>
    ASCTWIN_API void SetAddrWithOffset(const LocalTensor<U>& source, uint32_t offset)
    {
        *this = source[offset].template ReinterpretCast<T>();
    }

    // A length of 0 leaves the tensor all the rest of its memory.
    ASCTWIN_API void SetAddr(const TBuffAddr& address)
    {
        const auto position = static_cast<TPosition>(address.logicPos);
        const asctwin::abi::Tensor& source = address.source;
        if (source.size == address.dataLen && source.address == address.bufferAddr && source.size != 0 &&
            source.space == asctwin::spaceOf(position)) {
            *this = LocalTensor(source, position);
            return;
        }
        Place(position, address.bufferAddr, address.dataLen);
        if (address.dataLen == 0) {
            tensor_.kind = asctwin::abi::TensorKind::Global;
        }
    }

    ASCTWIN_API TBuffAddr GetAddr() const
    {
        TBuffAddr address{};
        address.dataLen = GetLength();
        address.bufferAddr = static_cast<uint32_t>(tensor_.address);
        if (position_ != TPosition::MAX) {
            address.logicPos = static_cast<uint8_t>(position_);
        }
        address.source = tensor_;
        return address;
    }

    // Libraries use this member of the device's class.
    __declspec(property(get = Address, put = SetAddr)) TBuffAddr address_;
    ASCTWIN_API TBuffAddr Address() const { return GetAddr(); }
    ASCTWIN_API asctwin::AddressMember<LocalTensor> Address() { return {GetAddr(), this}; }

    // Libraries that place a tensor field by field give it any length, so it is held to its memory only.
    ASCTWIN_API void MoveTo(const TBuffAddr& address)
    {
        SetAddr(address);
        if (tensor_.kind == asctwin::abi::TensorKind::Placed) {
            tensor_.kind = asctwin::abi::TensorKind::Global;
        }
    }

    ASCTWIN_API void InitBuffer(uint32_t bufferOffset, uint32_t bufferSize)
    {
        MoveTo({static_cast<uint32_t>(Base::BytesOf(bufferSize)), bufferOffset, nullptr, GetAddr().logicPos});
    }

    ASCTWIN_API TBufHandle GetBufferHandle() const { return reinterpret_cast<TBufHandle>(uintptr_t{tensor_.buffer}); }
    ASCTWIN_API uint32_t GetSize() const { return static_cast<uint32_t>(this->Count()); }
    ASCTWIN_API uint32_t GetLength() const { return static_cast<uint32_t>(tensor_.size); }
    ASCTWIN_API void SetSize(uint32_t count) { tensor_.size = Base::BytesOf(count); }
    ASCTWIN_API void SetBufferLen(uint32_t bytes) { tensor_.size = bytes; }
    ASCTWIN_API int32_t GetPosition() const { return static_cast<int32_t>(position_); }
    ASCTWIN_API void SetUserTag(TTagType tag) { asctwin::abi::asctwin_set_user_tag(tensor_.buffer, tag); }
    ASCTWIN_API TTagType GetUserTag() const { return asctwin::abi::asctwin_user_tag(tensor_.buffer); }

    ASCTWIN_API auto GetPhyAddr(uint32_t offset = 0) const
    {
        const uint64_t address =
            asctwin::abi::asctwin_physical_address(tensor_.space, tensor_.address + Base::BytesOf(offset));
#ifdef ASCENDC_CPU_DEBUG
        return reinterpret_cast<PrimType*>(address);
#else
        return address;
#endif
    }

#ifdef ASCENDC_CPU_DEBUG
    ASCTWIN_API void Print() const { Print(GetSize()); }
    ASCTWIN_API void Print(uint32_t count) const { asctwin::abi::asctwin_debug_print_tensor(&tensor_, 0, count); }

    // Only UB has addresses on the host.
    ASCTWIN_API int32_t ToFile(const std::string& name) const
    {
        std::FILE* file = tensor_.space == asctwin::abi::Space::Ub ? std::fopen(name.c_str(), "wb") : nullptr;
        if (file == nullptr) {
            return -1;
        }
        const bool isWhole = std::fwrite(GetPhyAddr(), 1, GetLength(), file) == GetLength();
        return std::fclose(file) == 0 && isWhole ? 0 : -1;
    }
#endif

    TPosition position_ = TPosition::MAX;

private:
    ASCTWIN_API void Place(TPosition position, uint32_t address, uint64_t bytes)
    {
        position_ = position;
        tensor_ = {address,
                   address,
                   static_cast<uint32_t>(bytes),
                   0,
                   bytes,
                   asctwin::spaceOf(position),
                   asctwin::dtypeOf<T>,
                   asctwin::abi::TensorKind::Placed};
    }
};

template <typename T>
class GlobalTensor : public asctwin::TensorBase<T> {
    using Base = asctwin::TensorBase<T>;

public:
    using Base::tensor_;
    using typename Base::PrimType;

    ASCTWIN_API GlobalTensor() { tensor_.space = asctwin::abi::Space::Gm; }

    ASCTWIN_API explicit GlobalTensor(const asctwin::abi::Tensor& tensor)
    {
        tensor_ = tensor;
        tensor_.dtype = asctwin::dtypeOf<T>;
    }

    ASCTWIN_API void SetGlobalBuffer(__gm__ PrimType* buffer, uint64_t count)
    {
        SetGlobalBuffer(buffer);
        tensor_.size = Base::BytesOf(count);
        sized_ = true;
    }

    ASCTWIN_API void SetGlobalBuffer(__gm__ PrimType* buffer)
    {
        MoveTo(buffer);
        tensor_.size = 0;
        sized_ = false;
    }

    ASCTWIN_API PrimType GetValue(uint64_t index) const { return this->Load(index); }
    ASCTWIN_API void SetValue(uint64_t index, PrimType value) const { this->Store(index, value); }
    ASCTWIN_API __gm__ PrimType& operator()(uint64_t index) const { return this->Reference(index); }

    ASCTWIN_API GlobalTensor operator[](uint64_t offset) const
    {
        GlobalTensor slice = ReinterpretCast<T>();
        slice.Advance(Base::BytesOf(offset));
        return slice;
    }

    template <typename U>
    ASCTWIN_API GlobalTensor<U> ReinterpretCast() const
    {
        GlobalTensor<U> cast(tensor_);
        cast.sized_ = sized_;
        return cast;
    }

    ASCTWIN_API uint64_t GetSize() const
    {
        if (!sized_) {
            asctwin::abi::asctwin_size_of_unsized_tensor();
        }
        return this->Count();
    }

    ASCTWIN_API const __gm__ PrimType* GetPhyAddr() const { return GetPhyAddr(0); }

    ASCTWIN_API __gm__ PrimType* GetPhyAddr(uint64_t offset) const
    {
        return reinterpret_cast<PrimType*>(tensor_.address + Base::BytesOf(offset));
    }

    template <CacheRwMode MODE = CacheRwMode::RW>
    ASCTWIN_API void SetL2CacheHint(CacheMode mode)
    {
        asctwin::abi::asctwin_l2_hint(tensor_.origin, (MODE & READ) != 0, (MODE & WRITE) != 0,
                                      mode == CacheMode::CACHE_MODE_DISABLE);
    }

    // Libraries use this member of the device's class.
    __declspec(property(get = Address, put = MoveTo)) __gm__ PrimType* address_;
    ASCTWIN_API __gm__ PrimType* Address() const { return GetPhyAddr(0); }

    ASCTWIN_API void MoveTo(__gm__ PrimType* buffer)
    {
        tensor_.address = tensor_.origin = reinterpret_cast<uint64_t>(buffer);
        tensor_.kind = asctwin::abi::TensorKind::Global;
    }

    bool sized_ = false;
};

} // namespace AscendC

namespace asctwin {

template <typename T>
ASCTWIN_API const abi::Tensor& describe(const TensorBase<T>& tensor)
{
    return tensor.tensor_;
}

// A raw pointer that an instruction expects in `space`.
template <typename T>
ASCTWIN_API abi::Tensor describe(T* pointer, abi::Space space)
{
    using Element = std::conditional_t<std::is_void_v<T>, uint8_t, T>;
    abi::Tensor tensor = abi::asctwin_pointer(reinterpret_cast<uint64_t>(pointer), space, dtypeOf<Element>);
    if (InDeclaredPipe::depth > 0 && tensor.kind == abi::TensorKind::Pointer) {
        tensor.kind = tensor.extent > 0 ? abi::TensorKind::Placed : abi::TensorKind::Global;
    }
    return tensor;
}

} // namespace asctwin
