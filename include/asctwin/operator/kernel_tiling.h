// In an operator's kernel, the struct that GET_TILING_DATA and its kin give is held to the one that the host wrote.
#pragma once

#include "asctwin/operator/layout.h"
#include "asctwin/tiling.h"

#undef ASCTWIN_TAKE_TILING
#define ASCTWIN_TAKE_TILING(Whole, Part, offset, variable, tiling) \
    ::asctwin::op::Room<Part> asctwinRoomFor##variable;            \
    auto& variable = ::asctwin::op::TakeTiling<Whole>(asctwinRoomFor##variable, (uint64_t)(tiling), offset);

#undef GET_TILING_DATA_PTR_WITH_STRUCT
#define GET_TILING_DATA_PTR_WITH_STRUCT(type, pointer, tiling) \
    type* pointer = ::asctwin::op::PointAtTiling<type>((uint64_t)(tiling));

namespace asctwin::op {

template <typename T>
struct Room {
    alignas(T) unsigned char bytes[sizeof(T)];
};

template <typename Whole>
ASCTWIN_API abi::TakenTiling Compared(uint64_t tiling)
{
    if constexpr (HasLayout<Whole>::value) {
        return abi::asctwin_tiling_take(tiling, DescribeStruct<std::remove_cv_t<Whole>>);
    } else {
        return {~size_t{0}, nullptr};
    }
}

/// The `Part` at `offset` of a `Whole`. Nothing past the host's data is read.
template <typename Whole, typename Part>
ASCTWIN_API Part& TakeTiling(Room<Part>& room, uint64_t tiling, size_t offset)
{
    const abi::TakenTiling taken = Compared<Whole>(tiling);
    const size_t left = taken.bytes > offset ? taken.bytes - offset : 0;
    __builtin_memcpy(room.bytes, reinterpret_cast<const void*>(tiling + offset),
                     left < sizeof(Part) ? left : sizeof(Part));
    return *reinterpret_cast<Part*>(taken.watched == nullptr ? room.bytes
                                                             : static_cast<unsigned char*>(taken.watched) + offset);
}

template <typename Whole>
ASCTWIN_API Whole* PointAtTiling(uint64_t tiling)
{
    void* watched = Compared<Whole>(tiling).watched;
    return static_cast<Whole*>(watched != nullptr ? watched : reinterpret_cast<void*>(tiling));
}

} // namespace asctwin::op
