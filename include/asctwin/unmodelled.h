// Options that the twin does not model. A call that turns one on gets an `unsupported` finding.
#pragma once

#include "asctwin/name.h"

namespace asctwin {

template <size_t size>
ASCTWIN_API void refuseIf(bool isOn, const char (&option)[size])
{
    if (isOn) {
        abi::asctwin_fail_option(apiName(option), false);
    }
}

// For an option that the A2 and A3 ignore.
template <size_t size>
ASCTWIN_API void refuseOnOtherChipsIf(bool isOn, const char (&option)[size])
{
    if (isOn) {
        abi::asctwin_fail_option(apiName(option), true);
    }
}

} // namespace asctwin
