// The C API's synchronisation, registers, caches and scalar helpers.
#pragma once

#include "asctwin/basic/cache.h"
#include "asctwin/basic/cross_core.h"
#include "asctwin/basic/flags.h"
#include "asctwin/c/control_intrinsics.h"

// It does nothing on a cube core.
ASCTWIN_API void asc_init()
{
    if ASCEND_IS_NOT_AIC {
        AscendC::InitSocState();
    }
}

ASCTWIN_API void asc_sync() { pipe_barrier(PIPE_ALL); }
ASCTWIN_API void asc_sync_vec() { pipe_barrier(PIPE_ALL); }
ASCTWIN_API void asc_sync_pipe(pipe_t pipe) { pipe_barrier(pipe); }
ASCTWIN_API void asc_sync_notify(pipe_t pipe, pipe_t tpipe, int32_t id) { set_flag(pipe, tpipe, id); }
ASCTWIN_API void asc_sync_wait(pipe_t pipe, pipe_t tpipe, int32_t id) { wait_flag(pipe, tpipe, id); }
ASCTWIN_API void asc_sync_data_barrier(mem_dsb_t arg) { dsb(arg); }

// Later vector work and copies wait for the pipe. The scalar unit does not.
#define ASCTWIN_C_DRAIN(name, PIPE, OTHER) \
    ASCTWIN_API void name(int32_t id)      \
    {                                      \
        set_flag(PIPE, OTHER, id);         \
        set_flag(PIPE, PIPE_V, id);        \
        wait_flag(PIPE, OTHER, id);        \
        wait_flag(PIPE, PIPE_V, id);       \
        pipe_barrier(PIPE);                \
    }

ASCTWIN_C_DRAIN(asc_sync_mte2, PIPE_MTE2, PIPE_MTE3)
ASCTWIN_C_DRAIN(asc_sync_mte3, PIPE_MTE3, PIPE_MTE2)
#undef ASCTWIN_C_DRAIN

#define ASCTWIN_C_CROSS_CORE(scope, mode)                                                                     \
    ASCTWIN_API void asc_sync_##scope##_arrive(pipe_t pipe, int64_t flag_id)                                  \
    {                                                                                                         \
        asctwin::abi::asctwin_cross_core_set(mode, asctwin::pipeOf(pipe), pipe == PIPE_ALL,                   \
                                             static_cast<uint32_t>(flag_id));                                 \
    }                                                                                                         \
    ASCTWIN_API void asc_sync_##scope##_wait(ASCTWIN_UNUSED("every pipe waits") pipe_t pipe, int64_t flag_id) \
    {                                                                                                         \
        wait_flag_dev(flag_id);                                                                               \
    }

ASCTWIN_C_CROSS_CORE(inter, 0)
ASCTWIN_C_CROSS_CORE(subblock, 1)
ASCTWIN_C_CROSS_CORE(block, 2)
#undef ASCTWIN_C_CROSS_CORE

ASCTWIN_API void asc_set_ffts_base_addr(uint64_t config) { set_ffts_base_addr(config); }
ASCTWIN_API int64_t asc_get_ffts_base_addr() { return static_cast<int64_t>(asctwin::abi::asctwin_signal_base()); }

ASCTWIN_API int64_t asc_get_block_idx() { return get_block_idx(); }
ASCTWIN_API int64_t asc_get_block_num() { return get_block_num(); }
ASCTWIN_API int64_t asc_get_sub_block_id() { return get_subblockid(); }
ASCTWIN_API int64_t asc_get_sub_block_num() { return get_subblockdim(); }
ASCTWIN_API int64_t asc_get_core_id() { return get_coreid(); }
ASCTWIN_API int64_t asc_get_system_cycle() { return get_sys_cnt(); }
ASCTWIN_API int64_t asc_get_program_counter() { return AscendC::GetProgramCounter(); }
ASCTWIN_API void asc_get_arch_ver(uint32_t& core_version) { AscendC::GetArchVersion(core_version); }
ASCTWIN_API uint64_t asc_get_phy_buf_addr(uint64_t offset) { return get_imm(offset); }
ASCTWIN_API int64_t asc_get_ctrl() { return get_ctrl(); }
ASCTWIN_API void asc_set_ctrl(uint64_t config) { set_ctrl(config); }

ASCTWIN_API void asc_dcci_single(const __gm__ void* dst) { dcci(dst, SINGLE_CACHE_LINE); }
ASCTWIN_API void asc_ub_dcci_single(const __ubuf__ void* dst) { dcci(dst, SINGLE_CACHE_LINE, CACHELINE_UB); }
ASCTWIN_API void asc_dcci_entire_all() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_ALL); }
ASCTWIN_API void asc_dcci_entire_ub() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_UB); }
ASCTWIN_API void asc_dcci_entire_out() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_OUT); }
ASCTWIN_API void asc_dcci_entire_atomic() { dcci(nullptr, ENTIRE_DATA_CACHE, CACHELINE_ATOMIC); }
ASCTWIN_API void asc_datacache_preload(const __gm__ uint64_t* address, int64_t offset) { dc_preload(address, offset); }
ASCTWIN_API void asc_icache_preload(ASCTWIN_UNUSED("prefetching changes no result") const void* addr,
                                    int64_t prefetch_len = 0)
{
    icache_preload(prefetch_len);
}
ASCTWIN_API int64_t asc_get_icache_preload_status() { return AscendC::GetICachePreloadStatus(); }

ASCTWIN_API uint64_t asc_set_nthbit(uint64_t bits, int64_t idx) { return sbitset1(bits, idx); }
ASCTWIN_API uint64_t asc_clear_nthbit(uint64_t bits, int64_t idx) { return sbitset0(bits, idx); }
ASCTWIN_API int64_t asc_clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
ASCTWIN_API int64_t asc_ffs(uint64_t value) { return sff1(value); }
ASCTWIN_API int64_t asc_ffz(uint64_t value) { return sff0(value); }
ASCTWIN_API int64_t asc_popc(uint64_t value) { return bcnt1(value); }
ASCTWIN_API int64_t asc_zero_bits_cnt(uint64_t value) { return bcnt0(value); }
ASCTWIN_API int64_t asc_sflbits(int64_t value) { return sflbits(value); }
