// Where a core stands in its launch, its workspace and its control register.
#pragma once

#include "asctwin/clock.h"
#include "asctwin/basic/hardware.h"

ASCTWIN_API int64_t get_block_idx() { return block_idx; }
ASCTWIN_API int64_t get_block_num() { return block_num; }
ASCTWIN_API int64_t get_subblockid() { return asctwin::abi::asctwin_core_facts().sub_block; }
ASCTWIN_API int64_t get_subblockdim() { return asctwin::abi::asctwin_core_facts().sub_blocks; }
ASCTWIN_API int64_t get_coreid() { return asctwin::abi::asctwin_core_facts().physical; }
ASCTWIN_API int64_t get_sys_cnt()
{
    ASCTWIN_READS_CLOCK();
    return static_cast<int64_t>(asctwin::abi::asctwin_system_cycle());
}
ASCTWIN_API void trap() { asctwin::abi::asctwin_trap(); }

ASCTWIN_API __gm__ uint8_t* GetSysWorkSpacePtr()
{
    return reinterpret_cast<uint8_t*>(asctwin::abi::asctwin_system_workspace());
}

namespace AscendC {

using ::GetSysWorkSpacePtr;

ASCTWIN_API int64_t GetBlockIdx() { return asctwin::abi::asctwin_core_facts().index; }
ASCTWIN_API int64_t GetBlockNum() { return get_block_num(); }
ASCTWIN_API int64_t GetSubBlockIdx() { return get_subblockid(); }
ASCTWIN_API int64_t GetSubBlockNum() { return get_subblockdim(); }
ASCTWIN_API int64_t GetTaskRatio() { return get_subblockdim(); }
ASCTWIN_API int64_t GetTaskRation() { return get_subblockdim(); }
ASCTWIN_API int64_t GetSystemCycle() { return get_sys_cnt(); }
ASCTWIN_API int64_t GetProgramCounter() { return reinterpret_cast<int64_t>(__builtin_return_address(0)); }
ASCTWIN_API constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
ASCTWIN_API void GetArchVersion(uint32_t& coreVersion) { coreVersion = asctwin::abi::asctwin_arch_version(); }

ASCTWIN_API void InitSocState() { asctwin::abi::asctwin_init_soc_state(); }
ASCTWIN_API void Trap() { trap(); }

template <ASCTWIN_UNUSED("idle cycles change no result") int COUNT = 1>
ASCTWIN_API void Nop()
{}

ASCTWIN_API void SetSysWorkspaceForce(GM_ADDR workspace)
{
    asctwin::abi::asctwin_set_system_workspace(reinterpret_cast<uint64_t>(workspace));
}

/// The first one stays: an operator's kernel often passes its own workspace, after the framework has set the system's.
ASCTWIN_API void SetSysWorkspace(GM_ADDR workspace)
{
    if (GetSysWorkSpacePtr() == nullptr) {
        SetSysWorkspaceForce(workspace);
    }
}

ASCTWIN_API GM_ADDR GetUserWorkspace(GM_ADDR workspace)
{
#ifdef ASCENDC_CPU_DEBUG
    return workspace;
#else
    uint8_t* system = GetSysWorkSpacePtr();
    return (system != nullptr ? system : workspace) + RESERVED_WORKSPACE;
#endif
}

enum class SaturationMode : uint8_t {
    FLOAT = static_cast<uint8_t>(asctwin::abi::Saturating::Floats),
    INT = static_cast<uint8_t>(asctwin::abi::Saturating::Integers),
    CAST = static_cast<uint8_t>(asctwin::abi::Saturating::Casts),
};

template <SaturationMode MODE>
ASCTWIN_API void SetSaturationFlag(bool enableSat)
{
    asctwin::abi::asctwin_set_saturation(static_cast<asctwin::abi::Saturating>(MODE), enableSat);
}

template <SaturationMode MODE>
ASCTWIN_API bool GetSaturationFlag()
{
    return asctwin::abi::asctwin_saturation(static_cast<asctwin::abi::Saturating>(MODE));
}

// Bit 48 is the only one that this chip lets a kernel reach: 0 saturates floats.
template <int8_t START_BIT, int8_t END_BIT>
ASCTWIN_API void SetCtrlSpr(int64_t value)
{
    static_assert(START_BIT == 48 && END_BIT == 48, "this chip supports only bit 48 of CTRL");
    SetSaturationFlag<SaturationMode::FLOAT>((value & 1) == 0);
}

template <int8_t START_BIT, int8_t END_BIT>
ASCTWIN_API int64_t GetCtrlSpr()
{
    static_assert(START_BIT == 48 && END_BIT == 48, "this chip supports only bit 48 of CTRL");
    return GetSaturationFlag<SaturationMode::FLOAT>() ? 0 : 1;
}

template <int8_t START_BIT, int8_t END_BIT>
ASCTWIN_API void ResetCtrlSpr()
{
    SetCtrlSpr<START_BIT, END_BIT>(1);
}

} // namespace AscendC

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif
