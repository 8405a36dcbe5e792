// The log, as the parts of CANN and older libraries write to it.
#pragma once

#include "base/log_types.h"

#define dlog_debug(module, ...) ASCTWIN_LOG(Debug, __VA_ARGS__)
#define dlog_info(module, ...) ASCTWIN_LOG(Info, __VA_ARGS__)
#define dlog_warn(module, ...) ASCTWIN_LOG(Warning, __VA_ARGS__)
#define dlog_error(module, ...) ASCTWIN_LOG(Error, __VA_ARGS__)
#define Dlog(module, level, ...) ASCTWIN_LOG_AT(::asctwin::op::LogLevel(level), __VA_ARGS__)
#define DlogSub(module, part, level, ...) Dlog(module, level, __VA_ARGS__)

/// It takes the place of `ASCEND_GLOBAL_LOG_LEVEL`. -1 for a number that is no level.
inline int32_t dlog_setlevel(ASCTWIN_ONE_LOG int32_t module, int32_t level, ASCTWIN_ONE_LOG int32_t enableEvent)
{
    return asctwin::abi::asctwin_set_log_level(level) ? 0 : -1;
}

inline void DlogFlush() { std::fflush(stderr); }
