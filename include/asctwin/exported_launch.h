// `ACLRT_LAUNCH_KERNEL(kernel)(blocks, stream, args...)`: a launch from host code that any C++ compiler may build.
//
// `ascendc_library` puts ASCTWIN_EXPORT_LAUNCH after each kernel, and ASCTWIN_IMPORT_LAUNCH in
// `aclrtlaunch_<kernel>.h`. The host side does not know the kernel's parameters, so each argument crosses in every form
// that it could be wanted in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <type_traits>
#include <utility>

#include "asctwin/unused.h"

#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel

#define ASCTWIN_LAUNCH_FUNCTION(kernel)                                                 \
    extern "C" __attribute__((visibility("default"))) uint32_t asctwin_launch_##kernel( \
        uint32_t blocks, void* stream, const ::asctwin::LaunchArgument* arguments, size_t count)

#define ASCTWIN_IMPORT_LAUNCH(kernel)                                                        \
    ASCTWIN_LAUNCH_FUNCTION(kernel);                                                         \
    template <typename... Args>                                                              \
    inline uint32_t aclrtlaunch_##kernel(uint32_t blocks, void* stream, const Args&... args) \
    {                                                                                        \
        const ::asctwin::LaunchArgument arguments[] = {::asctwin::ArgumentOf(args)..., {}};  \
        return asctwin_launch_##kernel(blocks, stream, arguments, sizeof...(Args));          \
    }

#define ASCTWIN_EXPORT_LAUNCH(kernel)                                                                     \
    ASCTWIN_LAUNCH_FUNCTION(kernel)                                                                       \
    {                                                                                                     \
        ::asctwin::LaunchWith(ASCTWIN_LAUNCH(kernel)(blocks, nullptr, stream), kernel, arguments, count); \
        return 0;                                                                                         \
    }

namespace asctwin {

struct LaunchArgument {
    // The value of a pointer, or the address of a struct.
    const void* pointer;
    int64_t integer;
    double real;
    bool isReal;
};

inline LaunchArgument ArgumentOf(const volatile void* pointer)
{
    return {const_cast<const void*>(pointer), 0, 0, false};
}

template <typename T, typename std::enable_if<std::is_integral<T>::value || std::is_enum<T>::value, int>::type = 0>
LaunchArgument ArgumentOf(T value)
{
    return {nullptr, static_cast<int64_t>(value), static_cast<double>(value), false};
}

template <typename T, typename std::enable_if<std::is_floating_point<T>::value, int>::type = 0>
LaunchArgument ArgumentOf(T value)
{
    return {nullptr, 0, static_cast<double>(value), true};
}

template <typename T, typename std::enable_if<std::is_class<T>::value, int>::type = 0>
LaunchArgument ArgumentOf(const T& value)
{
    return {&value, 0, 0, false};
}

#ifdef __CCE__

// A struct is taken from behind a pointer, as the vendor's generated function has it.
template <typename Param>
Param ArgumentAs(const LaunchArgument& argument)
{
    if constexpr (std::is_pointer_v<Param>) {
        return static_cast<Param>(const_cast<void*>(argument.pointer));
    } else if constexpr (std::is_class_v<Param>) {
        return *static_cast<const Param*>(argument.pointer);
    } else if constexpr (std::is_enum_v<Param> || std::is_integral_v<Param>) {
        return static_cast<Param>(argument.isReal ? static_cast<int64_t>(argument.real) : argument.integer);
    } else {
        return static_cast<Param>(argument.real);
    }
}

template <typename... Params, typename Launcher, size_t... INDICES>
ASCTWIN_API void LaunchUnpacked(const Launcher& launch, const LaunchArgument* arguments,
                                ASCTWIN_UNUSED("it gives the indices") std::index_sequence<INDICES...> indices)
{
    launch(ArgumentAs<Params>(arguments[INDICES])...);
}

template <typename Launcher, typename... Params>
ASCTWIN_API void LaunchWith(const Launcher& launch, ASCTWIN_UNUSED("it gives the parameters") void (&kernel)(Params...),
                            const LaunchArgument* arguments, size_t count)
{
    if (count != sizeof...(Params)) {
        std::fprintf(stderr, "error: kernel `%s` takes %zu arguments, but is launched with %zu\n", launch.config.name,
                     sizeof...(Params), count);
        std::exit(2);
    }
    LaunchUnpacked<Params...>(launch, arguments, std::index_sequence_for<Params...>{});
}

#endif

} // namespace asctwin
