// The scalar unit's caches.
#pragma once

#include "asctwin/basic/tensor.h"

enum cache_line_t : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

ASCTWIN_API void dcci(const volatile __gm__ void* address, uint64_t lines, uint64_t destination = CACHELINE_OUT)
{
    if (destination != CACHELINE_UB) {
        asctwin::abi::asctwin_clean_cache(reinterpret_cast<uint64_t>(address), lines == ENTIRE_DATA_CACHE);
    }
}

namespace AscendC {

enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <typename T, CacheLine LINES, DcciDst DESTINATION = DcciDst::CACHELINE_OUT>
ASCTWIN_API void DataCacheCleanAndInvalid(const GlobalTensor<T>& dst)
{
    dcci(dst.GetPhyAddr(), static_cast<uint64_t>(LINES), static_cast<uint64_t>(DESTINATION));
}

template <typename T, CacheLine LINES, DcciDst DESTINATION>
ASCTWIN_API void DataCacheCleanAndInvalid(ASCTWIN_UNUSED("scalar access to UB is not cached") const LocalTensor<T>& dst)
{
    if constexpr (LINES == CacheLine::ENTIRE_DATA_CACHE) {
        dcci(nullptr, ENTIRE_DATA_CACHE, static_cast<uint64_t>(DESTINATION));
    }
}

template <typename T>
ASCTWIN_API T ReadGmByPassDCache(__gm__ T* addr)
{
    const auto word = asctwin::describe(addr, asctwin::abi::Space::Gm);
    return asctwin::fromBits<T>(asctwin::abi::asctwin_load_word(&word, sizeof(T)));
}

template <typename T>
ASCTWIN_API void WriteGmByPassDCache(__gm__ T* addr, T value)
{
    const auto word = asctwin::describe(addr, asctwin::abi::Space::Gm);
    asctwin::abi::asctwin_store_word(&word, sizeof(T), asctwin::toBits(value));
}

template <typename T>
ASCTWIN_API void DataCachePreload(ASCTWIN_UNUSED("prefetching changes no result") const GlobalTensor<uint64_t>& src,
                                  ASCTWIN_UNUSED("prefetching changes no result") T cacheOffset)
{}

ASCTWIN_API void ICachePreLoad(ASCTWIN_UNUSED("prefetching changes no result") int64_t preFetchLen) {}
ASCTWIN_API int64_t GetICachePreloadStatus() { return 0; }

} // namespace AscendC

#define PRELOAD(length) ::AscendC::ICachePreLoad(length)
