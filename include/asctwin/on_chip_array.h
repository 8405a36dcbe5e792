// Arrays in on-chip memory. The toolchain rewrites `__ubuf__ float x[N];` to
// `float (&x)[N] = ASCTWIN_ON_CHIP(__ubuf__);`, so that the name keeps its type and refers to the core's memory.
#pragma once

#include "asctwin/abi.h"
#include "asctwin/language.h"

// The lambda's type is different for each declaration, and for each instance of one in a template.
#define ASCTWIN_ON_CHIP(space) \
    ::asctwin::detail::DeclareArray<__builtin_FUNCTION()[0] != 0>(::asctwin::detail::MEMORY##space, [] {})

namespace asctwin::detail {

constexpr abi::Space MEMORY__ubuf__ = abi::Space::Ub;
constexpr abi::Space MEMORY__cbuf__ = abi::Space::L1;
constexpr abi::Space MEMORY__ca__ = abi::Space::L0A;
constexpr abi::Space MEMORY__cb__ = abi::Space::L0B;
constexpr abi::Space MEMORY__cc__ = abi::Space::L0C;

template <typename Declaration>
struct OnChipArray {
    abi::Space space;
    static inline uint8_t identity = 0;

    template <typename Element, size_t COUNT>
    using Sized = Element[COUNT];
    template <typename Element>
    using Unsized = Element[];

    template <typename Element, size_t COUNT>
    ASCTWIN_API operator Sized<Element, COUNT>&() const
    {
        const uint64_t address = abi::asctwin_declare_array(&identity, space, sizeof(Element) * COUNT);
        return *reinterpret_cast<Sized<Element, COUNT>*>(address);
    }

    template <typename Element>
    ASCTWIN_API operator Unsized<Element>&() const
    {
        return *reinterpret_cast<Unsized<Element>*>(abi::asctwin_declare_dynamic_array(space));
    }
};

template <bool IN_FUNCTION, typename Declaration>
ASCTWIN_API OnChipArray<Declaration> DeclareArray(abi::Space space, ASCTWIN_UNUSED("its type tells declarations apart")
                                                                        Declaration declaration)
{
    static_assert(IN_FUNCTION, "the twin supports arrays in on-chip memory only inside a function");
    return {space};
}

} // namespace asctwin::detail
