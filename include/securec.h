// The bounds-checked C functions that host code links on the device's machine.
#pragma once

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <tuple>
#include <type_traits>

#include "asctwin/operator/layout.h"

using errno_t = int;

#ifndef EOK
#define EOK 0
#endif

// With these, the destination has been cleared.
#define EINVAL_AND_RESET 150
#define ERANGE_AND_RESET 162
#define EOVERLAP_AND_RESET 182

#define SECUREC_MEM_MAX_LEN 0x7fffffffUL

namespace asctwin {

inline errno_t checkRoom(const void* dst, size_t capacity)
{
    if (capacity == 0 || capacity > SECUREC_MEM_MAX_LEN) {
        return ERANGE;
    }
    return dst == nullptr ? EINVAL : EOK;
}

} // namespace asctwin

inline errno_t memset_s(void* dst, size_t capacity, int byte, size_t count)
{
    if (const errno_t fault = asctwin::checkRoom(dst, capacity)) {
        return fault;
    }
    std::memset(dst, byte, count < capacity ? count : capacity);
    return count > capacity ? ERANGE_AND_RESET : EOK;
}

inline errno_t memmove_s(void* dst, size_t capacity, const void* src, size_t count)
{
    if (const errno_t fault = asctwin::checkRoom(dst, capacity)) {
        return fault;
    }
    if (src == nullptr || count > capacity) {
        std::memset(dst, 0, capacity);
        return src == nullptr ? EINVAL_AND_RESET : ERANGE_AND_RESET;
    }
    std::memmove(dst, src, count);
    return EOK;
}

inline errno_t memcpy_s(void* dst, size_t capacity, const void* src, size_t count)
{
    const auto to = reinterpret_cast<size_t>(dst);
    const auto from = reinterpret_cast<size_t>(src);
    const errno_t result = memmove_s(dst, capacity, src, count);
    if (result == EOK && to != from && (to < from ? from - to : to - from) < count) {
        std::memset(dst, 0, capacity);
        return EOVERLAP_AND_RESET;
    }
    return result;
}

/// Tiling functions save their struct so.
template <typename T, std::enable_if_t<asctwin::op::HAS_LAYOUT<T>, int> = 0>
errno_t memcpy_s(void* dst, size_t capacity, const T* src, size_t count)
{
    const errno_t result = memcpy_s(dst, capacity, static_cast<const void*>(src), count);
    if (result == EOK && count == sizeof(T)) {
        asctwin::op::NoteStruct(static_cast<const T*>(dst), true);
    }
    return result;
}

inline errno_t strcpy_s(char* dst, size_t capacity, const char* src)
{
    if (const errno_t fault = asctwin::checkRoom(dst, capacity)) {
        return fault;
    }
    return memcpy_s(dst, capacity, src, src == nullptr ? 0 : std::strlen(src) + 1);
}

inline errno_t strcat_s(char* dst, size_t capacity, const char* src)
{
    if (const errno_t fault = asctwin::checkRoom(dst, capacity)) {
        return fault;
    }
    const size_t used = strnlen(dst, capacity);
    const errno_t result = used == capacity ? EINVAL_AND_RESET : strcpy_s(dst + used, capacity - used, src);
    if (result != EOK) {
        dst[0] = '\0';
    }
    return result;
}

/// -1 if the text had to be cut.
inline int vsnprintf_s(char* dst, size_t capacity, size_t count, const char* format, va_list arguments)
{
    const size_t room = count < capacity ? count + 1 : capacity;
    const int length = std::vsnprintf(dst, room, format, arguments);
    return length >= 0 && static_cast<size_t>(length) < room ? length : -1;
}

inline int snprintf_s(char* dst, size_t capacity, size_t count, const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf_s(dst, capacity, count, format, arguments);
    va_end(arguments);
    return length;
}

/// The size that follows the buffer of a `%s`, `%c` or `%[` is dropped, so only a width in the format limits the text.
template <typename... Arguments>
int sscanf_s(const char* text, const char* format, Arguments... arguments)
{
    const auto target = [](auto argument) {
        if constexpr (std::is_pointer_v<decltype(argument)>) {
            return std::make_tuple(argument);
        } else {
            return std::tuple<>();
        }
    };
    return std::apply([&](auto... targets) { return std::sscanf(text, format, targets...); },
                      std::tuple_cat(target(arguments)...));
}

#define sprintf_s(dst, capacity, ...) snprintf_s(dst, capacity, capacity, __VA_ARGS__)
