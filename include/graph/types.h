// The graph engine's data types, formats and status codes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "graph/c_types.h"
#include "register/register_types.h"

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;
using graphStatus = uint32_t;
using Status = uint32_t;

constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_NOT_CHANGED = 1343242304;
constexpr graphStatus GRAPH_NULL_PTR = 50331538;
constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331644;
constexpr Status SUCCESS = GRAPH_SUCCESS;
constexpr Status FAILED = GRAPH_FAILED;

constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
static const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM};
static const std::vector<int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};

/// A type narrower than a byte gives its size as this plus its bits.
constexpr int kDataTypeSizeBitOffset = 1000;

#define ASCTWIN_ENUMERATOR(name, code, bits) DT_##name = (code),
enum DataType { ASCTWIN_DATA_TYPES(ASCTWIN_ENUMERATOR) };
#undef ASCTWIN_ENUMERATOR

#define ASCTWIN_ENUMERATOR(suffix, code) FORMAT##suffix = (code),
enum Format { ASCTWIN_FORMATS(ASCTWIN_ENUMERATOR) };
#undef ASCTWIN_ENUMERATOR

} // namespace ge

namespace asctwin {
namespace op {

/// 0 for a type with no fixed size.
inline int BitsOf(ge::DataType type)
{
#define ASCTWIN_CASE(name, code, bits) type == (code) ? (bits):
    return ASCTWIN_DATA_TYPES(ASCTWIN_CASE) 0;
#undef ASCTWIN_CASE
}

} // namespace op
} // namespace asctwin

namespace ge {

inline int GetSizeByDataType(DataType type)
{
    const int bits = asctwin::op::BitsOf(type);
    if (bits == 0) {
        return -1;
    }
    return bits % 8 == 0 ? bits / 8 : kDataTypeSizeBitOffset + bits;
}

inline int64_t GetSizeInBytes(int64_t count, DataType type)
{
    const int bits = asctwin::op::BitsOf(type);
    return count < 0 || bits == 0 ? -1 : (count * bits + 7) / 8;
}

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }
inline int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xFFFF; }
inline int32_t GetC0Format(int32_t format) { return (format >> 24) & 0xF; }
inline bool HasSubFormat(int32_t format) { return GetSubFormat(format) != 0; }
inline bool HasC0Format(int32_t format) { return GetC0Format(format) != 0; }
inline int64_t GetC0Value(int32_t format) { return HasC0Format(format) ? 1 << (GetC0Format(format) - 1) : -1; }
inline int32_t GetFormatFromSub(int32_t primary, int32_t sub) { return (primary & 0xFF) | (sub & 0xFFFF) << 8; }
inline int32_t GetFormatFromC0(int32_t format, int32_t c0) { return (format & 0xFFFFFF) | (c0 & 0xF) << 24; }

inline int32_t GetFormatFromSubAndC0(int32_t primary, int32_t sub, int32_t c0)
{
    return GetFormatFromC0(GetFormatFromSub(primary, sub), c0);
}

inline const char* GetFormatName(Format format)
{
#define ASCTWIN_CASE(suffix, code) GetPrimaryFormat(format) == (code) ? &#suffix[1]:
    return ASCTWIN_FORMATS(ASCTWIN_CASE) "UNKNOWN";
#undef ASCTWIN_CASE
}

} // namespace ge
