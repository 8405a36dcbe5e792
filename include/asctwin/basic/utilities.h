// `NumericLimits`, and the helpers of `AscendCUtils` that operators call.
#pragma once

#include <limits>

#include "asctwin/basic/system.h"
#include "asctwin/basic/vector_fill.h"

namespace asctwin {

// The bits of a float type's notable values.
template <typename T>
struct FloatBits {
    using Word = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
    static constexpr uint32_t FRACTION = std::is_same_v<T, float> ? 23 : (std::is_same_v<T, half> ? 10 : 7);
    static constexpr uint32_t SIGN = 1U << ((sizeof(T) * 8) - 1);
    static constexpr uint32_t LEAST_NORMAL = 1U << FRACTION;
    static constexpr uint32_t ENDLESS = SIGN - LEAST_NORMAL;

    ASCTWIN_API static constexpr T Value(uint32_t bits)
    {
        static_assert(!std::is_integral_v<T>, "an integer type has no such value");
        return __builtin_bit_cast(T, static_cast<Word>(bits));
    }
};

} // namespace asctwin

namespace AscendC {

#define ASCTWIN_LIMIT(Name, ofInteger, bits)                                     \
    ASCTWIN_API static constexpr T Name()                                        \
    {                                                                            \
        if constexpr (std::is_integral_v<T>) {                                   \
            return ofInteger;                                                    \
        } else {                                                                 \
            return Bits::Value(bits);                                            \
        }                                                                        \
    }                                                                            \
    ASCTWIN_API static void Name(const LocalTensor<T>& dstLocal, uint32_t count) \
    {                                                                            \
        Duplicate(dstLocal, Name(), static_cast<int32_t>(count));                \
    }

template <typename T>
struct NumericLimits {
    using Bits = asctwin::FloatBits<T>;

    ASCTWIN_LIMIT(Max, std::numeric_limits<T>::max(), Bits::ENDLESS - 1)
    ASCTWIN_LIMIT(Lowest, std::numeric_limits<T>::lowest(), Bits::SIGN | (Bits::ENDLESS - 1))
    ASCTWIN_LIMIT(Min, std::numeric_limits<T>::min(), Bits::LEAST_NORMAL)
    ASCTWIN_LIMIT(Infinity, Bits::Value(0), Bits::ENDLESS)
    ASCTWIN_LIMIT(NegativeInfinity, Bits::Value(0), Bits::SIGN | Bits::ENDLESS)
    ASCTWIN_LIMIT(QuietNaN, Bits::Value(0), Bits::ENDLESS | (Bits::LEAST_NORMAL / 2))
    ASCTWIN_LIMIT(SignalingNaN, Bits::Value(0), Bits::ENDLESS | (Bits::LEAST_NORMAL / 4))
    ASCTWIN_LIMIT(DeNormMin, Bits::Value(0), 1)
};
#undef ASCTWIN_LIMIT

struct AscendCUtils {
    ASCTWIN_API static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * ONE_BYTE_BIT_SIZE; }
    ASCTWIN_API static constexpr int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
    ASCTWIN_API static constexpr int32_t GetC0Count(int32_t elementBytes) { return DEFAULT_C0_SIZE / elementBytes; }
    ASCTWIN_API static void ResetMask() { AscendC::ResetMask(); }

    template <typename T>
    ASCTWIN_API static void SetMaskCount()
    {
        AscendC::SetMaskCount();
    }

    template <typename T>
    ASCTWIN_API static void SetMaskNorm()
    {
        AscendC::SetMaskNorm();
    }

    template <typename T, bool isSetMask = true>
    ASCTWIN_API static void SetMask(uint64_t maskHigh, uint64_t maskLow)
    {
        if constexpr (isSetMask) {
            SetVectorMask<T>(maskHigh, maskLow);
        }
    }

    template <typename T, bool isSetMask = true>
    ASCTWIN_API static void SetMask(int32_t len)
    {
        if constexpr (isSetMask) {
            SetVectorMask<T>(len);
        }
    }

    // 1 lets floats overflow to infinity, and anything else saturates them.
    ASCTWIN_API static void SetOverflow(uint64_t mode) { SetSaturationFlag<SaturationMode::FLOAT>(mode != 1); }
};

enum class EngineType : int32_t { AIC = 1, AIV = 2 };

template <EngineType ENGINE, auto FUNCTION, typename... Args>
ASCTWIN_API void Async(Args... args)
{
    if constexpr (g_coreType != (ENGINE == EngineType::AIC ? AIV : AIC)) {
        FUNCTION(args...);
    } else {
        ASCTWIN_HAS_OTHER_SIDE;
    }
}

} // namespace AscendC
