// The bounds-checked C functions that host code links on the device's machine.
#pragma once

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <type_traits>

#include "asctwin/abi.h"
#include "asctwin/indices.h"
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

inline errno_t moveSecurely(void* dst, const void* src, const abi::SecureWrite& write)
{
    if (write.written > 0) {
        std::memmove(static_cast<char*>(dst) + write.offset, src, write.written);
    } else if (write.cleared > 0) {
        std::memset(dst, 0, write.cleared);
    }
    return write.status;
}

inline void* scanTarget(void* target) { return target; }
inline void* scanTarget(ASCTWIN_UNUSED("see sscanf_s") size_t capacity) { return nullptr; }

template <int... INDEX>
int scanInto(const char* text, const char* format, void* const* targets,
             ASCTWIN_UNUSED("it gives the indices") Indices<INDEX...> indices)
{
    return std::sscanf(text, format, targets[INDEX]...);
}

} // namespace asctwin

inline errno_t memset_s(void* dst, size_t capacity, int byte, size_t count)
{
    const asctwin::abi::SecureWrite write = asctwin::abi::asctwin_secure_fill(dst, capacity, count);
    if (write.written > 0) {
        std::memset(dst, byte, write.written);
    }
    return write.status;
}

inline errno_t memmove_s(void* dst, size_t capacity, const void* src, size_t count)
{
    return asctwin::moveSecurely(dst, src, asctwin::abi::asctwin_secure_copy(dst, capacity, src, count, true));
}

inline errno_t memcpy_s(void* dst, size_t capacity, const void* src, size_t count)
{
    return asctwin::moveSecurely(dst, src, asctwin::abi::asctwin_secure_copy(dst, capacity, src, count, false));
}

/// Tiling functions save their struct so.
template <typename T, typename std::enable_if<asctwin::op::HasLayout<T>::value, int>::type = 0>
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
    return asctwin::moveSecurely(dst, src, asctwin::abi::asctwin_secure_text(dst, capacity, src));
}

inline errno_t strcat_s(char* dst, size_t capacity, const char* src)
{
    return asctwin::moveSecurely(dst, src, asctwin::abi::asctwin_secure_append(dst, capacity, src));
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
    void* to[sizeof...(Arguments) + 1] = {};
    size_t count = 0;
    for (void* target : std::initializer_list<void*>{asctwin::scanTarget(arguments)...}) {
        to[count] = target;
        count += target != nullptr ? 1 : 0;
    }
    return asctwin::scanInto(text, format, to, asctwin::IndicesBelow<sizeof...(Arguments)>());
}

#define sprintf_s(dst, capacity, ...) snprintf_s(dst, capacity, capacity, __VA_ARGS__)
