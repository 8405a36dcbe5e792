// The host's classes for the tiling structs, and what their functions share.
#pragma once

#include <algorithm>
#include <type_traits>

#include "asctwin/basic/units.h"
#include "asctwin/library/host/shape.h"
#include "asctwin/library/options.h"
#include "asctwin/library/tiling_structs.h"
#include "asctwin/unused.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

#define ASCTWIN_HOST_IGNORES ASCTWIN_UNUSED("the vendor's function ignores it too")

// Each has the bytes of the kernel's struct and derives from it, so that one function fills both.
#define ASCTWIN_TILING_ACCESSORS(Type, name)                            \
    void set_##name(Type value) { asctwin::op::SetField(name, value); } \
    Type get_##name() const { return name; }

#define ASCTWIN_TILING_CLASS(Name, FIELDS)                                  \
    struct Name : AscendC::tiling::Name, asctwin::op::TilingMethods<Name> { \
        static constexpr const char* kClassName = #Name;                    \
        FIELDS(ASCTWIN_TILING_ACCESSORS)                                    \
    };

namespace optiling {
ASCTWIN_TILING_STRUCTS(ASCTWIN_TILING_CLASS)
} // namespace optiling

#undef ASCTWIN_TILING_CLASS
#undef ASCTWIN_TILING_ACCESSORS

namespace asctwin {

template <typename T, typename std::enable_if<std::is_class<T>::value, int>::type = 0>
const T* passed(const T& argument)
{
    return &argument;
}

template <typename T, typename std::enable_if<!std::is_class<T>::value, int>::type = 0>
T passed(T argument)
{
    return argument;
}

// Calls a function of the runtime, which takes shapes and structs by their addresses.
template <typename Result, typename... Parameters, typename... Arguments>
bool askRuntime(bool (*function)(Parameters...), Result& result, const Arguments&... arguments)
{
    return function(passed(arguments)..., &result);
}

// A request that the host refuses leaves both values as they were.
template <typename Function, typename... Arguments>
bool askSizes(Function function, uint32_t& maxValue, uint32_t& minValue, const Arguments&... arguments)
{
    abi::HostSizes sizes = {};
    const bool isKnown = askRuntime(function, sizes, arguments...);
    if (isKnown) {
        maxValue = sizes.most;
        minValue = sizes.least;
    }
    return isKnown;
}

template <typename Plan, typename Function, typename Tiling, typename... Arguments>
bool askPlan(Function function, Tiling& tiling, const Arguments&... arguments)
{
    Plan plan = {};
    const bool isMade = askRuntime(function, plan, arguments...);
    op::SetField(tiling, op::SameBytes<Tiling>(plan));
    return isMade;
}

} // namespace asctwin
