// A local tensor's address as a value, and as the member `address_`.
#pragma once

#include "asctwin/basic/hardware.h"

namespace AscendC {

using TBufHandle = uint8_t*;

// A place in on-chip memory, for `SetAddr`.
struct TBuffAddr {
    uint32_t dataLen = 0;
    uint32_t bufferAddr = 0;
    TBufHandle bufferHandle = nullptr;
    uint8_t logicPos = static_cast<uint8_t>(TPosition::VECCALC);
    // The tensor that it was taken from, whose buffer the checks know.
    asctwin::abi::Tensor source{};
};

} // namespace AscendC

namespace asctwin {

// `tensor.address_.field = x` assigns to a temporary, and moves the tensor. A copy that has a name changes only itself.
#define ASCTWIN_ADDRESS_FIELD(Type, field)                                  \
    __declspec(property(get = get_##field, put = set_##field)) Type field;  \
    ASCTWIN_API Type get_##field() const { return TBuffAddr::field; }       \
    ASCTWIN_API void set_##field(Type value)& { TBuffAddr::field = value; } \
    ASCTWIN_API void set_##field(Type value)&&                              \
    {                                                                       \
        TBuffAddr::field = value;                                           \
        owner->MoveTo(*this);                                               \
    }

template <typename Tensor>
struct AddressMember : AscendC::TBuffAddr {
    ASCTWIN_ADDRESS_FIELD(uint32_t, dataLen)
    ASCTWIN_ADDRESS_FIELD(uint32_t, bufferAddr)
    ASCTWIN_ADDRESS_FIELD(uint8_t, logicPos)

    Tensor* owner;
};
#undef ASCTWIN_ADDRESS_FIELD

} // namespace asctwin
