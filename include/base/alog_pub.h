// The log, as applications and newer libraries write to it.
#pragma once

#include "base/log_types.h"

inline int32_t AlogCheckDebugLevel(uint32_t module, int32_t level)
{
    return CheckLogLevel(static_cast<int32_t>(module), level);
}

template <typename... Arguments>
int32_t AlogRecord(uint32_t module, ASCTWIN_ONE_LOG uint32_t type, int32_t level, const char* format,
                   Arguments... arguments)
{
    DlogRecord(static_cast<int32_t>(module), level, format, arguments...);
    return 0;
}
