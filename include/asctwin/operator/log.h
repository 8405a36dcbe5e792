// The log of host code.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "asctwin/abi.h"

namespace asctwin {
namespace op {

enum class LogLevel { Debug, Info, Warning, Error };

inline bool Logs(LogLevel level) { return abi::asctwin_logs(static_cast<int>(level)); }

inline void LogList(LogLevel level, abi::LogOrigin origin, const char* format, va_list arguments)
{
    char text[1024];
    std::vsnprintf(text, sizeof(text), format, arguments);
    abi::asctwin_log(static_cast<int>(level), origin, text);
}

inline void Log(LogLevel level, abi::LogOrigin origin, const char* format = "", ...)
{
    va_list arguments;
    va_start(arguments, format);
    LogList(level, origin, format, arguments);
    va_end(arguments);
}

} // namespace op
} // namespace asctwin

#define ASCTWIN_HERE (::asctwin::abi::LogOrigin{__FILE__, __LINE__})

#define ASCTWIN_LOG(level, ...) ASCTWIN_LOG_AT(::asctwin::op::LogLevel::level, __VA_ARGS__)
#define ASCTWIN_LOG_AT(level, ...)                                              \
    do {                                                                        \
        if (::asctwin::op::Logs(level)) {                                       \
            ::asctwin::op::Log(level, ASCTWIN_HERE __VA_OPT__(, ) __VA_ARGS__); \
        }                                                                       \
    } while (false)
