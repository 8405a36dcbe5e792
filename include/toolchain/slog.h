// The levels of the host's log.
#pragma once

#include "asctwin/operator/log.h"
#include "asctwin/unused.h"

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3

/// The module that operators log as.
constexpr int OP = 63;

inline int CheckLogLevel(ASCTWIN_UNUSED("all modules have one level") int module, int level)
{
    return asctwin::op::Logs(asctwin::op::LogLevel(level)) ? 1 : 0;
}
