// The names of the chip's memories, pipes and sizes.
#pragma once

#include "asctwin/arch.h"
#include "asctwin/basic/types.h"
#include "asctwin/basic/units.h"

enum pipe_t : uint8_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };
ASCTWIN_SAME_NUMBER(PIPE_S, Pipe::S);
ASCTWIN_SAME_NUMBER(PIPE_V, Pipe::V);
ASCTWIN_SAME_NUMBER(PIPE_M, Pipe::M);
ASCTWIN_SAME_NUMBER(PIPE_MTE1, Pipe::Mte1);
ASCTWIN_SAME_NUMBER(PIPE_MTE2, Pipe::Mte2);
ASCTWIN_SAME_NUMBER(PIPE_MTE3, Pipe::Mte3);

enum event_t : int32_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {

enum class TPosition : uint8_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX,
};
ASCTWIN_COMMON_POSITIONS_AGREE;
ASCTWIN_KERNEL_POSITIONS_AGREE;
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };
ASCTWIN_SAME_NUMBER(Hardware::GM, Space::Gm);
ASCTWIN_SAME_NUMBER(Hardware::UB, Space::Ub);
ASCTWIN_SAME_NUMBER(Hardware::L1, Space::L1);
ASCTWIN_SAME_NUMBER(Hardware::L0A, Space::L0A);
ASCTWIN_SAME_NUMBER(Hardware::L0B, Space::L0B);
ASCTWIN_SAME_NUMBER(Hardware::L0C, Space::L0C);
ASCTWIN_SAME_NUMBER(Hardware::BIAS, Space::Bt);
ASCTWIN_SAME_NUMBER(Hardware::FIXBUF, Space::Fb);

ASCTWIN_API constexpr Hardware GetPhyType(TPosition position)
{
    return static_cast<Hardware>(asctwin::arch::spaceOf(static_cast<uint8_t>(position)));
}

constexpr uint16_t ONE_REPEAT_BYTE_SIZE = asctwin::arch::REPEAT_BYTES;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t DEFAULT_BLK_NUM = ONE_REPEAT_BYTE_SIZE / ONE_BLK_SIZE;
constexpr int32_t DEFAULT_C0_SIZE = ONE_BLK_SIZE;
constexpr int32_t BYTE_PER_FRACTAL = BLOCK_CUBE * DEFAULT_C0_SIZE;
constexpr int32_t B8_BYTE_SIZE = 1;
constexpr int32_t B16_BYTE_SIZE = 2;
constexpr int32_t B32_BYTE_SIZE = 4;
constexpr int32_t B64_BYTE_SIZE = 8;
constexpr int32_t B16_DATA_NUM_PER_BLOCK = ONE_BLK_SIZE / B16_BYTE_SIZE;
constexpr int32_t B32_DATA_NUM_PER_BLOCK = ONE_BLK_SIZE / B32_BYTE_SIZE;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = ONE_REPEAT_BYTE_SIZE / B16_BYTE_SIZE;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = ONE_REPEAT_BYTE_SIZE / B32_BYTE_SIZE;
constexpr uint32_t CACHE_LINE_SIZE = asctwin::arch::CACHE_LINE_BYTES;
constexpr uint32_t RESERVED_WORKSPACE = asctwin::arch::SYSTEM_WORKSPACE_BYTES;

constexpr uint32_t TOTAL_UB_SIZE = asctwin::arch::UB.bytes;
constexpr uint32_t TOTAL_L1_SIZE = asctwin::arch::L1.bytesBelowMessage;
constexpr uint32_t TOTAL_L0A_SIZE = asctwin::arch::L0A.bytes;
constexpr uint32_t TOTAL_L0B_SIZE = asctwin::arch::L0B.bytes;
constexpr uint32_t TOTAL_L0C_SIZE = asctwin::arch::L0C.bytes;

// The top of UB is scratch for a few instructions.
constexpr uint32_t TMP_UB_SIZE = asctwin::arch::RESERVED_SCRATCH_BYTES;
constexpr uint32_t TMP_UB_OFFSET = TOTAL_UB_SIZE - TMP_UB_SIZE;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;

} // namespace AscendC

namespace asctwin {

ASCTWIN_API constexpr abi::Space spaceOf(AscendC::TPosition position)
{
    return arch::spaceOf(static_cast<uint8_t>(position));
}

ASCTWIN_API constexpr abi::Position positionOf(AscendC::TPosition position)
{
    return static_cast<abi::Position>(position);
}

// `PIPE_ALL` is no pipe: callers handle it first.
ASCTWIN_API constexpr abi::Pipe pipeOf(pipe_t pipe)
{
    return pipe < PIPE_ALL ? static_cast<abi::Pipe>(pipe) : abi::Pipe::Fix;
}

} // namespace asctwin
