// The choices of high-level calls that the kernel and the host's tiling functions both name.
#pragma once

#include <stdint.h>

namespace AscendC {

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

struct TransDataConfig {
    DataFormat srcFormat;
    DataFormat dstFormat;
};

// `A` is an axis that is kept, and `R` one that is reduced.
enum class ReducePattern : uint8_t {
    AR,
    RA,
    R,
    ARA,
    ARAR,
    ARARA,
    ARARAR,
    ARARARA,
    ARARARAR,
    ARARARARA,
    RAR,
    RARA,
    RARAR,
    RARARA,
    RARARAR,
    RARARARA,
};

enum class TopKMode : uint8_t { TOPK_NORMAL, TOPK_NSMALL };
enum class TopKAlgo : uint8_t { RADIX_SELECT, MERGE_SORT };
enum class TopKOrder : uint8_t { UNSET, LARGEST, SMALLEST };

struct TopKConfig {
    TopKAlgo algo = TopKAlgo::MERGE_SORT;
    TopKOrder order = TopKOrder::UNSET;
    bool sorted = true;
};

enum class SortType : uint8_t { RADIX_SORT, MERGE_SORT };

struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false;
    bool hasSrcIndex = false;
    bool hasDstIndex = false;
};

} // namespace AscendC
