// The compiler's intrinsics for the control register, for addresses and for bits.
#pragma once

#include "asctwin/basic/scalar_math.h"
#include "asctwin/basic/system.h"

ASCTWIN_API int64_t get_ctrl() { return static_cast<int64_t>(asctwin::abi::asctwin_control()); }
ASCTWIN_API void set_ctrl(uint64_t bits) { asctwin::abi::asctwin_set_control(bits); }

// What a pointer to this offset in UB holds.
ASCTWIN_API uint64_t get_imm(uint64_t offset)
{
    return asctwin::abi::asctwin_physical_address(asctwin::abi::Space::Ub, offset);
}

ASCTWIN_API constexpr uint64_t sbitset0(uint64_t bits, int64_t index) { return bits & ~(uint64_t{1} << (index & 63)); }
ASCTWIN_API constexpr uint64_t sbitset1(uint64_t bits, int64_t index) { return bits | (uint64_t{1} << (index & 63)); }
ASCTWIN_API int64_t bcnt0(uint64_t bits) { return AscendC::GetBitCount<0>(bits); }
ASCTWIN_API int64_t bcnt1(uint64_t bits) { return AscendC::GetBitCount<1>(bits); }
ASCTWIN_API int64_t clz(uint64_t bits) { return AscendC::CountLeadingZero(bits); }
ASCTWIN_API int64_t sff0(uint64_t bits) { return AscendC::GetSFFValue<0>(bits); }
ASCTWIN_API int64_t sff1(uint64_t bits) { return AscendC::GetSFFValue<1>(bits); }
ASCTWIN_API int64_t sflbits(int64_t bits) { return AscendC::CountBitsCntSameAsSignBit(bits); }

ASCTWIN_API void dc_preload(ASCTWIN_UNUSED("prefetching changes no result") const __gm__ void* address,
                            ASCTWIN_UNUSED("prefetching changes no result") int64_t offset)
{}
ASCTWIN_API void icache_preload(ASCTWIN_UNUSED("prefetching changes no result") int64_t length) {}
