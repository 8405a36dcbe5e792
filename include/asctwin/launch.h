// Kernel launches. The toolchain rewrites `kernel<<<config>>>(args)` to `ASCTWIN_LAUNCH(kernel)(config)(args)`.
#pragma once

#include "asctwin/abi.h"
#include "asctwin/arch.h"
#include "asctwin/language.h"
#include "asctwin/on_chip_array.h"
#include "asctwin/unused.h"

// The first lambda calls the kernel, so that overloads and deduced templates resolve as in any call. The second gives
// the kernel's parameters if the name alone settles them, so that `NULL` and `{...}` can be arguments.
#define ASCTWIN_LAUNCH(...)                                                                                \
    ::asctwin::detail::Name<__LINE__>(                                                                     \
        #__VA_ARGS__, [=](auto&... asctwinArgs) __attribute__((nodebug)) { __VA_ARGS__(asctwinArgs...); }, \
        [=](auto asctwinTag)                                                                               \
            __attribute__((nodebug)) -> decltype(::asctwin::detail::Signature(asctwinTag, __VA_ARGS__)) {  \
                return ::asctwin::detail::Signature(asctwinTag, __VA_ARGS__);                              \
            })

namespace asctwin::detail {

using Entry = void (*)(const void*);

// clang 16 forgets `__is_pointer` after a precompiled standard library, which has a class of that name.
template <typename T>
constexpr bool IS_POINTER = false;
template <typename T>
constexpr bool IS_POINTER<T*> = true;
template <typename T>
constexpr bool IS_POINTER<T* const> = true;

struct KernelFacts {
    abi::KernelType type;
    bool autoSync;
    bool batchMode;
};

// Every combination, for the toolchain to point each kernel at its own.
#define ASCTWIN_FACTS_OF(type)                                                                                         \
    {abi::KernelType::type, false, false}, {abi::KernelType::type, false, true}, {abi::KernelType::type, true, false}, \
    {                                                                                                                  \
        abi::KernelType::type, true, true                                                                              \
    }
__attribute__((used)) static const KernelFacts KERNEL_FACTS[] __asm__("asctwin_kernel_facts") = {
    ASCTWIN_FACTS_OF(AivOnly),  ASCTWIN_FACTS_OF(AicOnly),  ASCTWIN_FACTS_OF(MixAiv10),
    ASCTWIN_FACTS_OF(MixAic10), ASCTWIN_FACTS_OF(MixAic11), ASCTWIN_FACTS_OF(MixAic12),
};
#undef ASCTWIN_FACTS_OF

// Placeholders that nothing defines: the toolchain redirects each site's references to them.
extern "C" __attribute__((weak)) const KernelFacts asctwin_site_facts;
extern "C" __attribute__((weak)) void asctwin_site_cube_entry(const void*);

struct Site {
    Entry vectorEntry;
    Entry cubeEntry;
    const KernelFacts* facts;
};

struct LaunchConfig {
    const char* name;
    uint32_t blocks;
    uint32_t dynamicUbBytes;
    void* stream;
    // If set, it has the last word on the kernel's type.
    abi::KernelType (*retype)(abi::KernelType);
    // Batch mode, whatever the kernel says.
    bool batchMode = false;
    bool isBlocking = false;
};

// The arguments travel as bytes, as they do to the device, and each core gets a copy.
template <typename... Values>
struct Pack {
    template <typename Call, typename... Unpacked>
    ASCTWIN_API void Apply(Call& call, Unpacked&... values)
    {
        call(values...);
    }
};

template <typename First, typename... Rest>
struct Pack<First, Rest...> {
    First first;
    Pack<Rest...> rest;

    template <typename Call, typename... Unpacked>
    ASCTWIN_API void Apply(Call& call, Unpacked&... values)
    {
        rest.Apply(call, values..., first);
    }
};

ASCTWIN_API Pack<> MakePack() { return {}; }

template <typename First, typename... Rest>
ASCTWIN_API Pack<First, Rest...> MakePack(First first, Rest... rest)
{
    return {first, MakePack(rest...)};
}

// The start of a workspace is the system's, and the kernel is given the rest. The vendor's CPU debug leaves it whole.
template <typename Pointer>
ASCTWIN_API void SplitWorkspace(Pointer& workspace)
{
#ifdef ASCENDC_CPU_DEBUG
    constexpr uint64_t SYSTEM_BYTES = 0;
#else
    constexpr uint64_t SYSTEM_BYTES = arch::SYSTEM_WORKSPACE_BYTES;
#endif
    if (abi::asctwin_system_workspace() == 0) {
        abi::asctwin_set_system_workspace(reinterpret_cast<uint64_t>(workspace));
        workspace = reinterpret_cast<Pointer>(reinterpret_cast<uint64_t>(workspace) + SYSTEM_BYTES);
    }
}

// With -DHAVE_WORKSPACE the last argument, or the one before the tiling, is such a workspace.
template <typename Arg>
ASCTWIN_API void KeepSystemWorkspace(Arg& argument, size_t following)
{
#ifdef HAVE_TILING
    constexpr size_t AFTER_WORKSPACE = 1;
#else
    constexpr size_t AFTER_WORKSPACE = 0;
#endif
    if constexpr (IS_POINTER<Arg>) {
        if (following == AFTER_WORKSPACE) {
            abi::asctwin_enter_with_workspace(reinterpret_cast<uint64_t>(argument));
            SplitWorkspace(argument);
        }
    }
}

// The line is part of the type so that the toolchain can match a site's two passes by name.
template <int LINE, bool BY_POINTER, typename Lambda>
struct Callee {
    Lambda lambda;

    template <typename... Args>
    ASCTWIN_API void operator()(Args&... args)
    {
        if constexpr (BY_POINTER) {
            ASCTWIN_MARK("asctwin_launch_by_pointer_", 1);
        }
#if defined(HAVE_WORKSPACE) && !defined(ASCENDC_CPU_DEBUG)
        size_t following = sizeof...(Args);
        (KeepSystemWorkspace(args, --following), ...);
#endif
        lambda(args...);
    }
};

template <typename Call, typename Arguments>
struct Task {
    Call call;
    Arguments arguments;
    uint32_t dynamicUbBytes;

    __attribute__((nodebug, noinline, no_sanitize("thread"))) static void Enter(const void* bytes)
    {
        alignas(Task) unsigned char copy[sizeof(Task)];
        __builtin_memcpy(copy, bytes, sizeof(Task));
        auto& task = *reinterpret_cast<Task*>(copy);
        const auto core =
            abi::asctwin_enter_kernel(reinterpret_cast<size_t>(__builtin_frame_address(0)), task.dynamicUbBytes);
        block_idx = core.block;
        block_num = core.blocks;
        task.arguments.Apply(task.call);
    }

    static constexpr Site SITE = {Enter, asctwin_site_cube_entry, &asctwin_site_facts};
};

template <typename Call, typename... Args>
ASCTWIN_API void Launch(const LaunchConfig& config, Call call, Args... args)
{
    using ThisTask = Task<Call, Pack<Args...>>;
    const ThisTask task{call, MakePack(args...), config.dynamicUbBytes};
    const Site* site = &ThisTask::SITE;
    __asm__("" : "+r"(site)); // The optimiser must not read the placeholders.
    abi::LaunchArgs launch{};
    launch.name = config.name;
    launch.kernel_type = config.retype != nullptr ? config.retype(site->facts->type) : site->facts->type;
    launch.auto_sync = site->facts->autoSync;
    launch.batch_mode = site->facts->batchMode || config.batchMode;
    launch.is_blocking = config.isBlocking;
    launch.blocks = config.blocks;
    launch.stream = config.stream;
    launch.vector_entry = site->vectorEntry;
    launch.cube_entry = site->cubeEntry;
    launch.args = &task;
    launch.args_size = sizeof(task);
    abi::asctwin_launch(&launch);
}

template <typename... Params>
struct Parameters {
    static constexpr bool BY_POINTER = false;
};
struct UnknownParameters {
    static constexpr bool BY_POINTER = false;
};
struct FunctionPointer {
    static constexpr bool BY_POINTER = true;
};

// Calling it leaves a reference to the kernel, by which the toolchain finds the kernel's type even if the kernel does
// nothing and the optimiser drops its call.
template <typename Tag, typename... Params>
ASCTWIN_API Parameters<Params...> Signature(ASCTWIN_UNUSED("it only defers the choice") Tag tag,
                                            void (&kernel)(Params...))
{
    __asm__ volatile("" : : "r"(&kernel));
    return {};
}
template <typename Tag, typename Pointer, typename = char[IS_POINTER<Pointer> ? 1 : -1]>
FunctionPointer Signature(Tag, const Pointer&);

template <typename Probe>
auto ParametersOf(const Probe& probe, int) -> decltype(probe(0));
template <typename Probe>
UnknownParameters ParametersOf(const Probe&, long);

template <typename Call, typename Known>
struct Launcher {
    LaunchConfig config;
    Call call;

    template <typename... Args>
    ASCTWIN_API void operator()(Args... args) const
    {
        Launch(config, call, args...);
    }
};

template <typename Param, typename Arg>
constexpr bool GETS_A_TYPE = __is_same(Arg, void*) && IS_POINTER<Param> && !__is_convertible_to(Arg, Param);

template <typename Param, typename Arg>
ASCTWIN_API Param AsParameter(Arg argument)
{
    if constexpr (GETS_A_TYPE<Param, Arg>) {
        return static_cast<Param>(argument);
    } else {
        return argument;
    }
}

template <typename Call, typename... Params>
struct Launcher<Call, Parameters<Params...>> {
    LaunchConfig config;
    Call call;

    ASCTWIN_API void operator()(Params... args) const { Launch(config, call, args...); }

    // A launch, unlike a call, takes a `void*` for any pointer.
    template <typename... Args, bool (*)[(GETS_A_TYPE<Params, Args> || ...) ? 1 : -1] = nullptr>
    ASCTWIN_API void operator()(Args... args) const
    {
        Launch(config, call, AsParameter<Params>(args)...);
    }

    // The kernel's default arguments fill in the rest.
    template <typename... Args, char (*)[sizeof...(Args) < sizeof...(Params)] = nullptr>
    ASCTWIN_API void operator()(Args... args) const
    {
        Launch(config, call, args...);
    }
};

// The second item of a configuration is a size. Older programs give a reserved pointer there, which the device ignores.
struct DynamicSize {
    uint32_t bytes = 0;

    DynamicSize() = default;
    template <typename T>
    ASCTWIN_API DynamicSize(T size)
    {
        if constexpr (__is_integral(T)) {
            bytes = static_cast<uint32_t>(size);
        }
    }
};

template <typename Call, typename Known>
struct Kernel {
    const char* name;
    Call call;

    ASCTWIN_API Launcher<Call, Known> operator()(uint32_t blocks, DynamicSize size = {}, void* stream = nullptr) const
    {
        return {{name, blocks, size.bytes, stream, nullptr}, call};
    }
};

template <typename Known>
constexpr bool NAMES_FUNCTION = false;
template <typename... Params>
constexpr bool NAMES_FUNCTION<Parameters<Params...>> = true;

template <typename Known, typename Lambda, typename Probe>
struct Caller {
    Lambda lambda;
    Probe probe;

    template <typename... Args>
    ASCTWIN_API void operator()(Args&... args)
    {
        if constexpr (NAMES_FUNCTION<Known>) {
            probe(0);
        }
        lambda(args...);
    }
};

template <int LINE, typename Lambda, typename Probe>
ASCTWIN_API auto Name(const char* name, Lambda lambda, Probe probe)
{
    using Known = decltype(ParametersOf(probe, 0));
    return Kernel<Callee<LINE, Known::BY_POINTER, Caller<Known, Lambda, Probe>>, Known>{name, {{lambda, probe}}};
}

} // namespace asctwin::detail
