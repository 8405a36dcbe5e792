// A `CubeFormat` of the kernel's or of the host's, as the runtime names it.
#pragma once

#include "asctwin/abi.h"

// Host code may be C++11, where such a function has one statement.
#if __cplusplus >= 201402L
#define ASCTWIN_LONG_CONSTEXPR constexpr
#else
#define ASCTWIN_LONG_CONSTEXPR
#endif

namespace asctwin {

template <typename Format>
ASCTWIN_LONG_CONSTEXPR abi::MatrixFormat formatOf(Format format)
{
    switch (format) {
        case Format::ND:
            return abi::MatrixFormat::Nd;
        case Format::NZ:
            return abi::MatrixFormat::Nz;
        case Format::ND_ALIGN:
            return abi::MatrixFormat::NdAlign;
        case Format::VECTOR:
            return abi::MatrixFormat::Vector;
        case Format::SCALAR:
            return abi::MatrixFormat::Scalar;
        default:
            return abi::MatrixFormat::Other;
    }
}

} // namespace asctwin
