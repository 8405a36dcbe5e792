// Some of the vendor's enumerations reach the runtime by a cast. This holds each to the runtime's numbers.
#pragma once

#include "asctwin/abi.h"

#define ASCTWIN_SAME_NUMBER(vendors, ours) \
    static_assert(static_cast<int>(vendors) == static_cast<int>(asctwin::abi::ours), #vendors " is cast to " #ours)
