// The names of the chip's memories, pipes and sizes.
#pragma once

#include "asctwin/basic/types.h"
#include "asctwin/workspace.h"

enum pipe_t : uint8_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };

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
using QuePosition = TPosition;

// In the order of the runtime's memories.
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

ASCTWIN_API constexpr Hardware GetPhyType(TPosition position)
{
    switch (position) {
        case TPosition::GM:
        case TPosition::CO2:
        case TPosition::SPM:
            return Hardware::GM;
        case TPosition::A1:
        case TPosition::B1:
        case TPosition::C1:
        case TPosition::TSCM:
            return Hardware::L1;
        case TPosition::A2:
            return Hardware::L0A;
        case TPosition::B2:
            return Hardware::L0B;
        case TPosition::C2:
            return Hardware::BIAS;
        case TPosition::CO1:
            return Hardware::L0C;
        case TPosition::C2PIPE2GM:
        case TPosition::C2PIPE2LOCAL:
            return Hardware::FIXBUF;
        default:
            return Hardware::UB;
    }
}

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t CUBE_MAX_SIZE = 256;
constexpr int32_t BYTE_PER_FRACTAL = 512;
constexpr int32_t B8_BYTE_SIZE = 1;
constexpr int32_t B16_BYTE_SIZE = 2;
constexpr int32_t B32_BYTE_SIZE = 4;
constexpr int32_t B64_BYTE_SIZE = 8;
constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr int32_t B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint32_t CACHE_LINE_SIZE = 64;
constexpr uint32_t RESERVED_WORKSPACE = asctwin::SYSTEM_WORKSPACE_BYTES;

#if __NPU_ARCH__ == 2002
constexpr uint32_t TOTAL_UB_SIZE = 256 * 1024;
#elif __NPU_ARCH__ == 3002
constexpr uint32_t TOTAL_UB_SIZE = 248 * 1024;
#elif __NPU_ARCH__ == 3003 || __NPU_ARCH__ == 3113
constexpr uint32_t TOTAL_UB_SIZE = 118 * 1024;
#else
constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024;
constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024 - 128;
constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024;
constexpr uint32_t TOTAL_L0B_SIZE = 64 * 1024;
constexpr uint32_t TOTAL_L0C_SIZE = 128 * 1024;
#endif

// The top of UB is scratch for a few instructions.
constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
constexpr uint32_t TMP_UB_OFFSET = TOTAL_UB_SIZE - TMP_UB_SIZE;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;

} // namespace AscendC

namespace asctwin {

ASCTWIN_API constexpr abi::Space spaceOf(AscendC::TPosition position)
{
    return static_cast<abi::Space>(AscendC::GetPhyType(position));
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
