// `TPipe`, `TBufPool` and `LocalMemAllocator`: the ways to get on-chip memory.
#pragma once

#include <tuple>

#include "asctwin/basic/flags.h"
#include "asctwin/basic/queue.h"

namespace AscendC {
class TPipe;
struct DataCopyParams;
} // namespace AscendC

namespace asctwin {

// What `TPipe` and `TBufPool` have in common.
class Pool {
public:
    template <AscendC::TPosition SOURCE, AscendC::TPosition DESTINATION, int32_t DEPTH, auto CONFIG>
    ASCTWIN_API bool InitBuffer(AscendC::TQueBind<SOURCE, DESTINATION, DEPTH, CONFIG>& que, uint8_t num, uint32_t len)
    {
        que.handle_ = abi::asctwin_init_queue(handle_, que.SHAPE, num, len);
        return que.handle_ != 0;
    }

    template <AscendC::TPosition POSITION>
    ASCTWIN_API bool InitBuffer(AscendC::TBuf<POSITION>& buf, uint32_t len)
    {
        buf.handle_ = abi::asctwin_init_buffer(handle_, positionOf(POSITION), len);
        return buf.handle_ != 0;
    }

    // Each tuple is the address and the length of one buffer.
    template <typename Queue, typename Address, typename Length, typename... Places>
    ASCTWIN_API bool InitBuffer(Queue& que, const std::tuple<Address, Length>& first, const Places&... rest)
    {
        que.handle_ = abi::asctwin_add_queue(que.SHAPE, 0);
        static_assert(Queue::SHAPE.slots == 0 || Queue::SHAPE.slots == 1 + sizeof...(Places),
                      "the buffers are not as many as `bufferNumber` of the queue's TQueConfig");
        abi::asctwin_add_slot(handle_, que.handle_, std::get<0>(first), std::get<1>(first));
        (abi::asctwin_add_slot(handle_, que.handle_, std::get<0>(rest), std::get<1>(rest)), ...);
        return true;
    }

    template <typename Child>
    ASCTWIN_API bool InitBufPool(Child& bufPool, uint32_t len)
    {
        return bufPool.AsctwinAdopt(abi::asctwin_init_pool(handle_, Child::ASCTWIN_SHAPE, len, nullptr));
    }

    template <typename Child, typename Shared>
    ASCTWIN_API bool InitBufPool(Child& bufPool, uint32_t len, Shared& shareBuf)
    {
        const uint32_t shared = shareBuf.AsctwinHandle();
        return bufPool.AsctwinAdopt(abi::asctwin_init_pool(handle_, Child::ASCTWIN_SHAPE, len, &shared));
    }

    uint32_t handle_ = 0;
};

} // namespace asctwin

namespace AscendC {

class TPipe : public asctwin::Pool {
public:
    ASCTWIN_API TPipe() { Init(); }
    ASCTWIN_API ~TPipe() { Destroy(); }

    ASCTWIN_API void Init() { handle_ = asctwin::abi::asctwin_init_pipe(handle_, reinterpret_cast<size_t>(this)); }

    ASCTWIN_API void Reset() { asctwin::abi::asctwin_end_pipe(handle_, asctwin::abi::PipeEnd::Reset); }
    ASCTWIN_API void Destroy() { asctwin::abi::asctwin_end_pipe(handle_, asctwin::abi::PipeEnd::Destroy); }

    ASCTWIN_API void DestroyWithoutPipeAll()
    {
        asctwin::abi::asctwin_end_pipe(handle_, asctwin::abi::PipeEnd::DestroyWithoutBarrier);
    }

    // Event ids belong to the core, so these also work through the `GetTPipePtr()` of a kernel with no `TPipe`.
    ASCTWIN_API static TEventID FetchEventID(HardEvent event)
    {
        return asctwin::abi::asctwin_event_id(asctwin::sourceOf(event), asctwin::destinationOf(event), false);
    }

    template <HardEvent EVENT>
    ASCTWIN_API static TEventID FetchEventID()
    {
        return FetchEventID(EVENT);
    }

    template <HardEvent EVENT>
    ASCTWIN_API static TEventID AllocEventID()
    {
        return asctwin::abi::asctwin_event_id(asctwin::sourceOf(EVENT), asctwin::destinationOf(EVENT), true);
    }

    template <HardEvent EVENT>
    ASCTWIN_API static void ReleaseEventID(TEventID id)
    {
        asctwin::abi::asctwin_release_event_id(asctwin::sourceOf(EVENT), asctwin::destinationOf(EVENT),
                                               static_cast<uint8_t>(id));
    }

    ASCTWIN_API static uint8_t* GetBaseAddr(int8_t logicPos)
    {
        const auto space = asctwin::spaceOf(static_cast<TPosition>(logicPos));
        return reinterpret_cast<uint8_t*>(asctwin::abi::asctwin_physical_address(space, 0));
    }

    // A place in global memory to which UB data can spill. The copies are defined with `DataCopy`.
    template <typename T>
    ASCTWIN_API void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bufferSize)
    {
        spill_ = workspace.tensor_;
        spillBytes_ = bufferSize;
    }

    template <typename T>
    void WriteSpmBuffer(const LocalTensor<T>& writeBuffer, const DataCopyParams& copyParams, int32_t writeOffset = 0);
    template <typename T>
    void WriteSpmBuffer(const LocalTensor<T>& writeBuffer, int32_t writeSize, int32_t writeOffset = 0);
    template <typename T>
    void ReadSpmBuffer(const LocalTensor<T>& readBuffer, const DataCopyParams& copyParams, int32_t readOffset = 0);
    template <typename T>
    void ReadSpmBuffer(const LocalTensor<T>& readBuffer, int32_t readSize, int32_t readOffset = 0);

private:
    ASCTWIN_API static void Spill(const asctwin::abi::Spill& call) { asctwin::abi::asctwin_copy_spill(&call); }

    asctwin::abi::Tensor spill_ = GlobalTensor<uint8_t>().tensor_;
    int32_t spillBytes_ = 0;
};

template <TPosition POSITION, uint32_t MOST_BUFFERS = 4>
class TBufPool : public asctwin::Pool {
public:
    static constexpr asctwin::abi::PoolShape ASCTWIN_SHAPE = {asctwin::positionOf(POSITION), MOST_BUFFERS};

    ASCTWIN_API ~TBufPool() { asctwin::abi::asctwin_release_pool(handle_); }

    ASCTWIN_API void Reset() { asctwin::abi::asctwin_reset_pool(handle_); }

    ASCTWIN_API uint32_t AsctwinHandle() const { return handle_; }
    ASCTWIN_API bool AsctwinAdopt(uint32_t handle)
    {
        handle_ = handle;
        return handle != 0;
    }
};

// The members of a pool class of the user's, which chooses addresses itself.
#define EXTERN_IMPL_BUFPOOL(POOL, POSITION, MOST_BUFFERS)                                                     \
public:                                                                                                       \
    static constexpr AscendC::TPosition poolPos = (POSITION);                                                 \
    static constexpr int32_t bufSize = (MOST_BUFFERS);                                                        \
    static constexpr asctwin::abi::PoolShape ASCTWIN_SHAPE = {asctwin::positionOf(POSITION), (MOST_BUFFERS)}; \
    ASCTWIN_API void Init() { AsctwinAdopt(0); }                                                              \
    ASCTWIN_API void Reset()                                                                                  \
    {                                                                                                         \
        asctwin::abi::asctwin_free_pool(asctwinPool_);                                                        \
        AsctwinAdopt(asctwinPool_);                                                                           \
    }                                                                                                         \
    ASCTWIN_API AscendC::TBufHandle GetBufHandle(uint8_t offset) { return &asctwinHandles_[offset]; }         \
    ASCTWIN_API void SetCurAddr(uint32_t address) { asctwinAddress_ = address; }                              \
    ASCTWIN_API uint32_t GetCurAddr() const { return asctwinAddress_; }                                       \
    ASCTWIN_API void SetCurBufSize(uint8_t count) { asctwinBuffers_ = count; }                                \
    ASCTWIN_API uint8_t GetCurBufSize() const { return asctwinBuffers_; }                                     \
    ASCTWIN_API uint32_t AsctwinHandle() const { return asctwinPool_; }                                       \
    ASCTWIN_API bool AsctwinAdopt(uint32_t handle)                                                            \
    {                                                                                                         \
        asctwinPool_ = handle;                                                                                \
        asctwinAddress_ = asctwin::abi::asctwin_pool_start(handle, asctwin::positionOf(POSITION));            \
        asctwinBuffers_ = 0;                                                                                  \
        return handle != 0;                                                                                   \
    }                                                                                                         \
    uint32_t asctwinPool_ = 0;                                                                                \
    uint32_t asctwinAddress_ = 0;                                                                             \
    uint8_t asctwinBuffers_ = 0;                                                                              \
    uint8_t asctwinHandles_[(MOST_BUFFERS)] = {}

template <typename T, TPosition POSITION>
ASCTWIN_API bool PopStackBuffer(LocalTensor<T>& popLocal)
{
    popLocal = {asctwin::abi::asctwin_spare_memory(asctwin::spaceOf(POSITION)), POSITION};
    return true;
}

template <Hardware MEMORY = Hardware::UB>
class LocalMemAllocator {
    static constexpr TPosition POSITIONS[8] = {TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
                                               TPosition::B2, TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM};
    static constexpr TPosition DEFAULT_POSITION = POSITIONS[static_cast<int32_t>(MEMORY)];

public:
    ASCTWIN_API uint32_t GetCurAddr() const { return next_; }

    template <TPosition POSITION, typename T>
    ASCTWIN_API LocalTensor<T> Alloc(uint32_t tileSize)
    {
        static_assert(GetPhyType(POSITION) == MEMORY, "the position does not lie in this allocator's memory");
        const LocalTensor<T> tensor(POSITION, next_, tileSize);
        asctwin::abi::asctwin_place_tensor(&tensor.tensor_);
        next_ += tensor.GetLength();
        return tensor;
    }

    template <TPosition POSITION, typename T, uint32_t TILE_SIZE>
    ASCTWIN_API LocalTensor<T> Alloc()
    {
        return Alloc<POSITION, T>(TILE_SIZE);
    }

    template <typename T>
    ASCTWIN_API LocalTensor<T> Alloc(uint32_t tileSize)
    {
        return Alloc<DEFAULT_POSITION, T>(tileSize);
    }

    template <typename T, uint32_t TILE_SIZE>
    ASCTWIN_API LocalTensor<T> Alloc()
    {
        return Alloc<DEFAULT_POSITION, T>(TILE_SIZE);
    }

    template <typename Trait>
    ASCTWIN_API LocalTensor<Trait> Alloc()
    {
        return Alloc<Trait::tPos, Trait>(Trait().GetLayout().GetSize());
    }

private:
    uint32_t next_ = 0;
};

} // namespace AscendC

ASCTWIN_API AscendC::TPipe* GetTPipePtr()
{
    return reinterpret_cast<AscendC::TPipe*>(asctwin::abi::asctwin_pipe_address());
}

namespace AscendC {
using ::GetTPipePtr;
} // namespace AscendC
