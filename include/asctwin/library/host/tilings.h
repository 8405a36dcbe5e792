// The host's classes for the tiling structs, and what their functions share.
#pragma once

#include <algorithm>
#include <type_traits>

#include "asctwin/library/host/shape.h"
#include "asctwin/library/options.h"
#include "asctwin/library/tiling_structs.h"
#include "asctwin/unused.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

#define ASCTWIN_HOST_IGNORES ASCTWIN_UNUSED("the vendor's function ignores it too")

// Each has the bytes of the kernel's struct and derives from it, so that one function fills both.
#define ASCTWIN_TILING_ACCESSORS(Type, name)      \
    void set_##name(Type value) { name = value; } \
    Type get_##name() const { return name; }

#define ASCTWIN_TILING_CLASS(Name, FIELDS)                                         \
    struct Name : AscendC::tiling::Name {                                          \
        FIELDS(ASCTWIN_TILING_ACCESSORS)                                           \
        size_t GetDataSize() const { return sizeof(*this); }                       \
        void SaveToBuffer(void* buffer, size_t capacity) const                     \
        {                                                                          \
            asctwin::op::SaveTiling(#Name, this, sizeof(*this), buffer, capacity); \
        }                                                                          \
    };

namespace optiling {
ASCTWIN_TILING_STRUCTS(ASCTWIN_TILING_CLASS)
} // namespace optiling

#undef ASCTWIN_TILING_CLASS
#undef ASCTWIN_TILING_ACCESSORS

namespace asctwin {

// Calls a function of the runtime, which takes shapes and structs by their addresses.
template <typename Result, typename... Parameters, typename... Arguments>
bool askRuntime(bool (*function)(Parameters...), Result& result, const Arguments&... arguments)
{
    const auto passed = [](const auto& argument) {
        if constexpr (std::is_class_v<std::remove_reference_t<decltype(argument)>>) {
            return &argument;
        } else {
            return argument;
        }
    };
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
    tiling = __builtin_bit_cast(Tiling, plan);
    return isMade;
}

} // namespace asctwin
