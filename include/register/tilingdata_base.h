// Tiling data that the host defines with macros. Such a class is laid out as the bytes that it saves: each field is
// aligned to its size, and a nested class and the whole to 8 bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "asctwin/indices.h"
#include "asctwin/operator/records.h"
#include "asctwin/operator/registration.h"
#include "asctwin/operator/tiling_class.h"
#include "graph/ascend_string.h"
#include "securec.h"

namespace asctwin {
namespace op {

/// Numbers the fields of a class, each of which adds an overload of `DescribeField`.
template <int NUMBER>
using FieldIndex = std::integral_constant<int, NUMBER>;

template <typename Class, int... Index>
size_t RegisterTilingClass(const char* owner, ASCTWIN_UNUSED("it gives the indices") Indices<Index...> fields)
{
    const std::vector<abi::TilingFieldRecord> records{Class::DescribeField(FieldIndex<Index + 1>())...};
    return abi::asctwin_register_tiling_class(owner, Class::kClassName, ListOf(records));
}

} // namespace op
} // namespace asctwin

#define ASCTWIN_NEXT_FIELD \
    ASCTWIN_UNUSED("it only picks an overload")::asctwin::op::FieldIndex<__COUNTER__ - kCounterBase> asctwinIndex

#define ASCTWIN_DESCRIBE_FIELD(type, field, count, nested)                                 \
    static ::asctwin::abi::TilingFieldRecord DescribeField(ASCTWIN_NEXT_FIELD)             \
    {                                                                                      \
        return {#type, #field, offsetof(TilingSelf, asctwinField_##field), count, nested}; \
    }

#define BEGIN_TILING_DATA_DEF(name)                               \
    struct alignas(8) name : ::asctwin::op::TilingMethods<name> { \
        using TilingSelf = name;                                  \
        static constexpr const char* kClassName = #name;          \
        static constexpr int kCounterBase = __COUNTER__;          \
        name() = default;                                         \
        explicit name(void* asctwinData) { SetDataPtr(asctwinData); }

#define TILING_DATA_FIELD_DEF(type, field)                                                 \
    type asctwinField_##field{};                                                           \
    void set_##field(type value) { ::asctwin::op::SetField(asctwinField_##field, value); } \
    type get_##field() const { return asctwinField_##field; }                              \
    ASCTWIN_DESCRIBE_FIELD(type, field, 0, false)

#define TILING_DATA_FIELD_DEF_ARR(type, count, field)                                                           \
    type asctwinField_##field[count]{};                                                                         \
    void set_##field(const type* values) { std::memmove(get_##field(), values, sizeof(asctwinField_##field)); } \
    type* get_##field() const { return *::asctwin::op::PlaceOf(asctwinField_##field); }                         \
    ASCTWIN_DESCRIBE_FIELD(type, field, static_cast<size_t>(count), false)

#define TILING_DATA_FIELD_DEF_STRUCT(type, field)                              \
    alignas(8) type field{};                                                   \
    static ::asctwin::abi::TilingFieldRecord DescribeField(ASCTWIN_NEXT_FIELD) \
    {                                                                          \
        return {#type, #field, offsetof(TilingSelf, field), 0, true};          \
    }

#define END_TILING_DATA_DEF                                            \
    static constexpr int kFieldCount = __COUNTER__ - kCounterBase - 1; \
    }                                                                  \
    ;

#define REGISTER_TILING_DATA_CLASS(owner, name)           \
    ASCTWIN_REGISTRATION asctwinTilingClass##owner##name( \
        ::asctwin::op::RegisterTilingClass<name>(#owner, ::asctwin::IndicesBelow<name::kFieldCount>()));
