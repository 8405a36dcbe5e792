// The mode that makes copies to global memory combine with what is there.
#pragma once

#include "asctwin/basic/types.h"
#include "asctwin/name.h"

namespace AscendC {

#define ASCTWIN_ATOMIC_SETTER(Name, Change)                                                           \
    template <typename T>                                                                             \
    ASCTWIN_API void Name()                                                                           \
    {                                                                                                 \
        asctwin::abi::asctwin_set_atomic(asctwin::apiName(#Name), asctwin::abi::AtomicChange::Change, \
                                         asctwin::dtypeOf<T>);                                        \
    }

ASCTWIN_ATOMIC_SETTER(SetAtomicAdd, Add)
ASCTWIN_ATOMIC_SETTER(SetAtomicMax, Max)
ASCTWIN_ATOMIC_SETTER(SetAtomicMin, Min)
ASCTWIN_ATOMIC_SETTER(SetAtomicType, Arm)
#undef ASCTWIN_ATOMIC_SETTER

ASCTWIN_API void DisableDmaAtomic()
{
    asctwin::abi::asctwin_set_atomic(asctwin::apiName("DisableDmaAtomic"), asctwin::abi::AtomicChange::Off,
                                     asctwin::abi::DType::Opaque);
}

ASCTWIN_API void SetAtomicNone() { DisableDmaAtomic(); }

enum class AtomicDtype : uint8_t {
    ATOMIC_NONE,
    ATOMIC_F32,
    ATOMIC_F16,
    ATOMIC_S16,
    ATOMIC_S32,
    ATOMIC_S8,
    ATOMIC_BF16
};
enum class AtomicOp : uint8_t { ATOMIC_SUM };

// This register governs the scalar unit's atomic stores, which the twin lacks. It has no effect on copies.
template <AtomicDtype TYPE, AtomicOp OP>
ASCTWIN_API void SetStoreAtomicConfig()
{
    asctwin::abi::asctwin_set_store_atomic(static_cast<uint16_t>(TYPE) | (static_cast<uint16_t>(OP) << 3));
}

ASCTWIN_API void GetStoreAtomicConfig(uint16_t& atomicType, uint16_t& atomicOp)
{
    atomicType = asctwin::abi::asctwin_store_atomic() & 7;
    atomicOp = asctwin::abi::asctwin_store_atomic() >> 3;
}

} // namespace AscendC
