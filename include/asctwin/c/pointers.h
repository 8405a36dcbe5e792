// What the intrinsics and the C API share: both take raw pointers, which automatic synchronisation does not see.
#pragma once

#include "asctwin/basic/flags.h"
#include "asctwin/basic/mask.h"
#include "asctwin/basic/tensor.h"
#include "asctwin/name.h"

namespace asctwin {

template <typename T>
ASCTWIN_API abi::Tensor inUb(T* pointer)
{
    return describe(pointer, abi::Space::Ub);
}

template <typename T>
ASCTWIN_API abi::Tensor inGm(T* pointer)
{
    return describe(pointer, abi::Space::Gm);
}

// The count of a call of the C API. Once the call is over, the mask is in normal mode and still holds that number.
struct CountInMask {
    uint32_t count;

    ASCTWIN_API operator abi::VectorMask() const { return counted(count); }
    ASCTWIN_API ~CountInMask() { abi::asctwin_set_count_in_mask(count); }
};

// The C API's pages allow no length of 0. Only a core that has the memory `local` minds.
ASCTWIN_API void requireLength(abi::ApiName api, abi::Space local, uint32_t bursts, uint32_t length)
{
    if (bursts == 0 || length == 0) {
        abi::asctwin_fail_empty_copy(api, bursts == 0 ? apiName("n_burst") : apiName("len_burst"), local);
    }
}

} // namespace asctwin

#define ASCTWIN_SID ASCTWIN_UNUSED("a reserved stream id, which changes no result") uint8_t sid

// Defines `name_sync`, which waits for the call to finish.
#define ASCTWIN_SYNC_FORM(name)                          \
    template <typename... Arguments>                     \
    ASCTWIN_API void name##_sync(Arguments... arguments) \
    {                                                    \
        name(arguments...);                              \
        pipe_barrier(PIPE_ALL);                          \
    }
