// Time stamps, and `clock`, which on a core counts cycles.
#pragma once

#include <ctime>

#include "asctwin/clock.h"
#include "asctwin/debug/dump.h"

// The attribute makes it a better match than the C library's function.
ASCTWIN_API clock_t clock() __attribute__((enable_if(true, "")))
{
    ASCTWIN_READS_CLOCK();
    return asctwin::abi::asctwin_is_on_core() ? static_cast<clock_t>(asctwin::abi::asctwin_system_cycle())
                                              : std::clock();
}
