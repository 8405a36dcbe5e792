// The functions behind the logging macros of CANN. All modules share one log, which is standard error.
#pragma once

#include "asctwin/operator/log.h"
#include "asctwin/unused.h"

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3

#define ASCTWIN_ONE_LOG ASCTWIN_UNUSED("there is one log, with one level")

/// The module that operators log as.
constexpr int OP = 63;

// Libraries declare these again, so they have the linkage of C.
extern "C" {

inline int32_t CheckLogLevel(ASCTWIN_ONE_LOG int32_t module, int32_t level)
{
    return asctwin::op::Logs(asctwin::op::LogLevel(level)) ? 1 : 0;
}

inline void DlogRecord(int32_t module, int32_t level, const char* format, ...)
{
    if (CheckLogLevel(module, level) == 1) {
        va_list arguments;
        va_start(arguments, format);
        asctwin::op::LogList(asctwin::op::LogLevel(level), {}, format, arguments);
        va_end(arguments);
    }
}

} // extern "C"
