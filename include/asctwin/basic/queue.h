// `TQue`, `TQueBind` and `TBuf`: handles to the runtime's queues and buffers.
#pragma once

#include "asctwin/basic/scalar_math.h"
#include "asctwin/basic/tensor.h"

#define ASCTWIN_PER_HANDLE ASCTWIN_UNUSED("InitBufHandle gives it again for each buffer")
#define ASCTWIN_IN_ORDER ASCTWIN_UNUSED("buffers are numbered in the order of these calls")

namespace AscendC {

struct TQueConfig {
    // These two choose the events of older chips' queues in L1.
    bool nd2nz = false;
    bool nz2nd = false;
    bool scmBlockGroup = false;
    uint32_t bufferLen = 0;
    uint32_t bufferNumber = 0;
    // These three are for Ascend 950.
    uint32_t consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false;
    // It matters only to queues that share the handles of a custom pool, which is refused.
    bool enableLoopQueue = false;
};

constexpr TQueConfig GetTQueConfig(int32_t mask) { return {(mask & 1) != 0, (mask & 2) != 0, (mask & 4) != 0}; }
constexpr TQueConfig GetTQueConfig(const TQueConfig* config) { return *config; }

template <TPosition SOURCE, TPosition DESTINATION, int32_t DEPTH, auto CONFIG = 0>
class TQueBind {
public:
    static constexpr TQueConfig config = GetTQueConfig(CONFIG);
    static constexpr TPosition srcPosition = SOURCE;
    static constexpr TPosition dstPosition = DESTINATION;
    static constexpr asctwin::abi::QueueShape SHAPE = {
        asctwin::positionOf(SOURCE), asctwin::positionOf(DESTINATION), DEPTH, config.bufferNumber, config.bufferLen,
        config.scmBlockGroup};

    template <typename T>
    ASCTWIN_API LocalTensor<T> AllocTensor()
    {
        return {asctwin::abi::asctwin_allocate_tensor(handle_), POSITION};
    }

    template <typename T>
    ASCTWIN_API void AllocTensor(LocalTensor<T>& tensor)
    {
        tensor = AllocTensor<T>();
    }

    template <typename T>
    ASCTWIN_API bool EnQue(const LocalTensor<T>& tensor)
    {
        return EnQue<SOURCE, DESTINATION>(tensor);
    }

    template <TPosition FROM, TPosition TO, typename T>
    ASCTWIN_API bool EnQue(const LocalTensor<T>& tensor)
    {
        return asctwin::abi::asctwin_enqueue(handle_, tensor.tensor_.buffer, asctwin::positionOf(FROM),
                                             asctwin::positionOf(TO));
    }

    template <typename T>
    ASCTWIN_API LocalTensor<T> DeQue()
    {
        return DeQue<SOURCE, DESTINATION, T>();
    }

    template <TPosition FROM, TPosition TO, typename T>
    ASCTWIN_API LocalTensor<T> DeQue()
    {
        return {asctwin::abi::asctwin_dequeue(handle_, 0, asctwin::positionOf(FROM), asctwin::positionOf(TO)),
                POSITION};
    }

    // For a kernel that has kept the tensor, and only has to wait for it.
    ASCTWIN_API void DeQue() { DeQue<uint8_t>(); }

    template <typename T>
    ASCTWIN_API void DeQue(LocalTensor<T>& tensor)
    {
        tensor = {asctwin::abi::asctwin_dequeue(handle_, tensor.tensor_.buffer, SHAPE.source, SHAPE.destination),
                  POSITION};
    }

    template <typename T>
    ASCTWIN_API void FreeTensor(const LocalTensor<T>& tensor)
    {
        asctwin::abi::asctwin_free_tensor(handle_, tensor.tensor_.buffer);
    }

    ASCTWIN_API void FreeAllEvent() { asctwin::abi::asctwin_free_all_events(handle_); }
    ASCTWIN_API int32_t GetTensorCountInQue() const { return static_cast<int32_t>(Status().waiting); }
    ASCTWIN_API bool HasTensorInQue() const { return Status().waiting > 0; }
    ASCTWIN_API bool VacantInQue() const { return GetTensorCountInQue() < DEPTH; }
    ASCTWIN_API bool HasIdleBuffer() const { return Status().idle > 0; }

    // A custom pool calls these two in place of `InitBuffer`.
    ASCTWIN_API void InitStartBufHandle(TBufHandle start, ASCTWIN_PER_HANDLE uint8_t num,
                                        ASCTWIN_PER_HANDLE uint32_t len)
    {
        handle_ = asctwin::abi::asctwin_add_queue(SHAPE, reinterpret_cast<uint64_t>(start));
    }

    template <typename Pool>
    ASCTWIN_API void InitBufHandle(Pool* pool, ASCTWIN_IN_ORDER uint32_t index, ASCTWIN_IN_ORDER TBufHandle handle,
                                   uint32_t address, uint32_t len)
    {
        asctwin::abi::asctwin_add_slot(pool->asctwinPool_, handle_, address, AlignUp(len, ONE_BLK_SIZE));
    }

    uint32_t handle_ = 0;

private:
    static constexpr TPosition POSITION =
        GetPhyType(DESTINATION) == Hardware::GM || SOURCE == TPosition::CO1 ? SOURCE : DESTINATION;

    ASCTWIN_API asctwin::abi::QueueStatus Status() const { return asctwin::abi::asctwin_queue_status(handle_); }
};

} // namespace AscendC

namespace asctwin {

// Where the data in a `TQue` at this position comes from, and where it goes.
constexpr AscendC::TPosition queueSource(AscendC::TPosition position)
{
    using AscendC::TPosition;
    switch (position) {
        case TPosition::A2:
            return TPosition::A1;
        case TPosition::B2:
            return TPosition::B1;
        case TPosition::C2:
        case TPosition::C2PIPE2GM:
            return TPosition::C1;
        case TPosition::VECOUT:
        case TPosition::VECCALC:
        case TPosition::CO1:
        case TPosition::CO2:
            return position;
        default:
            return TPosition::GM;
    }
}

constexpr AscendC::TPosition queueDestination(AscendC::TPosition position)
{
    using AscendC::TPosition;
    const bool leaves = position == TPosition::VECOUT || position == TPosition::CO1 || position == TPosition::CO2;
    return leaves ? TPosition::GM : position;
}

} // namespace asctwin

namespace AscendC {

template <TPosition POSITION, int32_t DEPTH, auto CONFIG = 0>
class TQue : public TQueBind<asctwin::queueSource(POSITION), asctwin::queueDestination(POSITION), DEPTH, CONFIG> {};

template <TPosition SOURCE, int32_t DEPTH = 1, auto CONFIG = 0>
using TSCM = TQueBind<SOURCE, TPosition::TSCM, DEPTH, CONFIG>;

template <TPosition POSITION = TPosition::LCM>
class TBuf {
public:
    template <typename T>
    ASCTWIN_API LocalTensor<T> Get() const
    {
        return {asctwin::abi::asctwin_buffer_tensor(handle_), POSITION};
    }

    template <typename T>
    ASCTWIN_API LocalTensor<T> Get(uint32_t len) const
    {
        return GetWithOffset<T>(len, 0);
    }

    // The tensor may still reach all of the buffer, as on the device.
    template <typename T>
    ASCTWIN_API LocalTensor<T> GetWithOffset(uint32_t size, uint32_t bufOffset) const
    {
        return {asctwin::abi::asctwin_buffer_part(handle_, bufOffset, size * asctwin::bitsOf<T> / 8), POSITION};
    }

    ASCTWIN_API TBuffAddr GetBufferAddr(ASCTWIN_UNUSED("a TBuf has one buffer") TBufHandle handle) const
    {
        return Get<uint8_t>().GetAddr();
    }

    // A `TBuf` can be used as a queue that orders nothing.
    template <typename T>
    ASCTWIN_API LocalTensor<T> AllocTensor() const
    {
        return Get<T>();
    }

    template <typename T>
    ASCTWIN_API LocalTensor<T> DeQue() const
    {
        return Get<T>();
    }

    template <typename T>
    ASCTWIN_API void EnQue(ASCTWIN_UNUSED("the device does nothing either") const LocalTensor<T>& tensor) const
    {}

    template <typename T>
    ASCTWIN_API void FreeTensor(ASCTWIN_UNUSED("the device does nothing either") const LocalTensor<T>& tensor) const
    {}

    ASCTWIN_API void InitStartBufHandle(ASCTWIN_PER_HANDLE TBufHandle start, ASCTWIN_PER_HANDLE uint8_t num,
                                        ASCTWIN_PER_HANDLE uint32_t len)
    {}

    template <typename Pool>
    ASCTWIN_API void InitBufHandle(ASCTWIN_UNUSED("a TBuf has no events for its pool to wait for") Pool* pool,
                                   ASCTWIN_IN_ORDER uint32_t index, ASCTWIN_IN_ORDER TBufHandle handle,
                                   uint32_t address, uint32_t len)
    {
        handle_ =
            asctwin::abi::asctwin_place_buffer(asctwin::positionOf(POSITION), address, AlignUp(len, ONE_BLK_SIZE));
    }

    uint32_t handle_ = 0;
};

} // namespace AscendC

#undef ASCTWIN_PER_HANDLE
#undef ASCTWIN_IN_ORDER
