// Synchronisation between cores, and between the kernels of one task.
#pragma once

#include "asctwin/basic/tensor.h"

ASCTWIN_API void wait_flag_dev(int64_t flagId) { asctwin::abi::asctwin_cross_core_wait(static_cast<uint32_t>(flagId)); }

// `message` holds the mode in bits 4 and 5, and the flag in bits 8 to 11.
ASCTWIN_API void ffts_cross_core_sync(pipe_t pipe, uint64_t message)
{
    asctwin::abi::asctwin_cross_core_set((message >> 4) & 3, asctwin::pipeOf(pipe), pipe == PIPE_ALL,
                                         (message >> 8) & 15);
}

ASCTWIN_API void set_ffts_base_addr(uint64_t address) { asctwin::abi::asctwin_set_signal_base(address); }

namespace AscendC {

ASCTWIN_API void SetSyncBaseAddr(uint64_t address) { set_ffts_base_addr(address); }

template <uint8_t MODE, pipe_t PIPE>
ASCTWIN_API void CrossCoreSetFlag(uint16_t flagId)
{
    asctwin::abi::asctwin_cross_core_set(MODE, asctwin::pipeOf(PIPE), PIPE == PIPE_ALL, flagId);
}

template <ASCTWIN_UNUSED("the device ignores it too") uint8_t MODE = 0,
          ASCTWIN_UNUSED("every pipe waits") pipe_t PIPE = PIPE_S>
ASCTWIN_API void CrossCoreWaitFlag(uint16_t flagId)
{
    wait_flag_dev(flagId);
}

template <pipe_t PIPE>
ASCTWIN_API void NotifyEvent(uint16_t flagId)
{
    CrossCoreSetFlag<2, PIPE>(flagId);
}

template <ASCTWIN_UNUSED("every pipe waits") pipe_t PIPE = PIPE_S>
ASCTWIN_API void WaitEvent(uint16_t flagId)
{
    wait_flag_dev(flagId);
}

template <bool AIV_ONLY = true>
ASCTWIN_API void SyncAll()
{
    if constexpr (AIV_ONLY) {
        asctwin::abi::asctwin_sync_all_vector_cores();
    } else {
        asctwin::abi::asctwin_cross_core_sync_all();
    }
}

template <bool AIV_ONLY = true>
ASCTWIN_API void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                         int32_t usedCores = 0)
{
    asctwin::abi::asctwin_sync_all_in_software(&gmWorkspace.tensor_, &ubWorkspace.tensor_, usedCores, AIV_ONLY);
}

template <bool AIV_ONLY = true>
ASCTWIN_API void IBSet(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                       int32_t blockIdx, int32_t eventID)
{
    asctwin::abi::asctwin_mailbox(true, &gmWorkspace.tensor_, &ubWorkspace.tensor_, blockIdx, eventID, AIV_ONLY);
}

template <bool AIV_ONLY = true>
ASCTWIN_API void IBWait(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                        int32_t blockIdx, int32_t eventID)
{
    asctwin::abi::asctwin_mailbox(false, &gmWorkspace.tensor_, &ubWorkspace.tensor_, blockIdx, eventID, AIV_ONLY);
}

ASCTWIN_API void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& gmWorkspace,
                                               const LocalTensor<int32_t>& ubWorkspace)
{
    asctwin::abi::asctwin_take_turns(asctwin::abi::TurnStep::InitDetermineComputeWorkspace, &gmWorkspace.tensor_,
                                     &ubWorkspace.tensor_);
}

ASCTWIN_API void WaitPreBlock(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace)
{
    asctwin::abi::asctwin_take_turns(asctwin::abi::TurnStep::WaitPreBlock, &gmWorkspace.tensor_, &ubWorkspace.tensor_);
}

ASCTWIN_API void NotifyNextBlock(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace)
{
    asctwin::abi::asctwin_take_turns(asctwin::abi::TurnStep::NotifyNextBlock, &gmWorkspace.tensor_,
                                     &ubWorkspace.tensor_);
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE };

template <PipeMode MODE>
class GroupBarrier {
    static_assert(MODE == PipeMode::MTE3_MODE, "GroupBarrier takes only PipeMode::MTE3_MODE");

public:
    ASCTWIN_API GroupBarrier(GM_ADDR workspace, uint32_t arriveSize, uint32_t waitSize)
        : barrier_{asctwin::describe(workspace, asctwin::abi::Space::Gm), arriveSize, waitSize, 0, 0}
    {}

    ASCTWIN_API void Arrive(uint32_t arriveIndex) { asctwin::abi::asctwin_group_arrive(&barrier_, arriveIndex); }
    ASCTWIN_API void Wait(uint32_t waitIndex) { asctwin::abi::asctwin_group_wait(&barrier_, waitIndex); }
    ASCTWIN_API uint64_t GetWorkspaceLen() const { return asctwin::abi::asctwin_group_workspace_bytes(&barrier_); }

private:
    asctwin::abi::GroupBarrier barrier_;
};

// These let the kernels of a SuperKernel overlap.
#define ASCTWIN_OF_SUPER_KERNEL ASCTWIN_UNUSED("kernels that are launched one by one are fully ordered")
template <ASCTWIN_OF_SUPER_KERNEL pipe_t AIV_PIPE = PIPE_MTE3, ASCTWIN_OF_SUPER_KERNEL pipe_t AIC_PIPE = PIPE_FIX,
          ASCTWIN_OF_SUPER_KERNEL bool FORCE = false>
ASCTWIN_API void SetNextTaskStart()
{}

template <ASCTWIN_OF_SUPER_KERNEL bool FORCE = false>
ASCTWIN_API void WaitPreTaskEnd()
{}
#undef ASCTWIN_OF_SUPER_KERNEL

} // namespace AscendC
