// The context in which an operator's tiling function runs.
#pragma once

#include <algorithm>

#include "asctwin/operator/layout.h"
#include "exe_graph/runtime/extended_kernel_context.h"
#include "platform/platform_infos_def.h"

namespace gert {

class TilingData {
public:
    static std::unique_ptr<uint8_t[]> CreateCap(size_t capacity)
    {
        std::unique_ptr<uint8_t[]> room(new uint8_t[sizeof(TilingData) + capacity]());
        (new (room.get()) TilingData)->buffer_ = {room.get() + sizeof(TilingData), capacity, 0};
        return room;
    }

    size_t GetCapacity() const { return buffer_.capacity; }
    size_t GetDataSize() const { return buffer_.size; }
    void SetDataSize(size_t size) { buffer_.size = size; }
    void* GetData() { return buffer_.bytes; }
    const void* GetData() const { return buffer_.bytes; }

    template <typename T>
    ge::graphStatus Append(const T* values, size_t count)
    {
        if (buffer_.size + count * sizeof(T) > GetCapacity()) {
            return ge::GRAPH_FAILED;
        }
        std::memcpy(buffer_.bytes + buffer_.size, values, count * sizeof(T));
        for (size_t index = 0; index < count; ++index) {
            asctwin::op::NoteStruct(reinterpret_cast<const T*>(buffer_.bytes + buffer_.size) + index, true);
        }
        buffer_.size += count * sizeof(T);
        return ge::GRAPH_SUCCESS;
    }

    template <typename T>
    ge::graphStatus Append(const T& value)
    {
        return Append(&value, 1);
    }

private:
    asctwin::abi::TilingBuffer buffer_{};
};

/// Runs once before tiling, to fill the operator's own record of the chip.
class TilingParseContext : public ExtendedKernelContext {
public:
    fe::PlatFormInfos* GetPlatformInfo() const
    {
        return asctwin::op::ViewAs<fe::PlatFormInfos>(record_.around.platform);
    }
    const char* GetCompiledJson() const { return record_.around.compiled_json; }

    template <typename T>
    T* GetCompiledInfo()
    {
        return static_cast<T*>(record_.around.compile_info);
    }
};

class TilingContext : public ExtendedKernelContext {
public:
    const StorageShape* GetInputShape(size_t index) const { return ShapeOf(Inputs().At(index)); }
    bool InputIsView(ASCTWIN_UNUSED("a tensor that is not contiguous is refused") size_t index) const { return false; }
    const StorageShape* GetRequiredInputShape(size_t index) const { return GetDynamicInputShape(index, 0); }
    const StorageShape* GetOptionalInputShape(size_t index) const { return GetDynamicInputShape(index, 0); }
    const StorageShape* GetDynamicInputShape(size_t index, size_t instance) const
    {
        return ShapeOf(Inputs().Of(index, instance));
    }
    const StorageShape* GetOutputShape(size_t index) const { return ShapeOf(Outputs().At(index)); }

    fe::PlatFormInfos* GetPlatformInfo() const
    {
        return asctwin::op::ViewAs<fe::PlatFormInfos>(record_.around.platform);
    }
    int32_t GetDeterministic() const { return record_.around.deterministic; }
    int32_t GetDeterministicLevel() const { return record_.around.deterministic_level; }

    template <typename T = void>
    const T* GetCompileInfo() const
    {
        return static_cast<const T*>(record_.around.compile_info);
    }

    TilingData* GetRawTilingData() { return asctwin::op::ViewAs<TilingData>(record_.around.data); }

    template <typename T>
    T* GetTilingData()
    {
        if (GetRawTilingData() == nullptr || sizeof(T) > GetRawTilingData()->GetCapacity()) {
            return nullptr;
        }
        TilingData& data = *GetRawTilingData();
        data.SetDataSize(sizeof(T));
        asctwin::op::NoteStruct(static_cast<const T*>(data.GetData()), false);
        return static_cast<T*>(data.GetData());
    }

    size_t* GetWorkspaceSizes(size_t count)
    {
        const bool fits = Workspaces() != nullptr && Workspaces()->SetSize(count) == ge::GRAPH_SUCCESS;
        return fits ? static_cast<size_t*>(Workspaces()->MutableData()) : nullptr;
    }

    size_t GetWorkspaceNum() const { return Workspaces() == nullptr ? 0 : Workspaces()->GetSize(); }

    ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return Set(record_.tiling.blocks, blocks); }
    ge::graphStatus SetBlockDim(uint32_t blocks) { return SetSimdNumBlocks(blocks); }
    ge::graphStatus SetTilingKey(uint64_t key) { return Set(record_.tiling.key, key); }
    ge::graphStatus SetNeedAtomic(bool needed) { return Set(record_.tiling.needs_atomic, needed); }
    ge::graphStatus SetScheduleMode(uint32_t mode) { return Set(record_.tiling.schedule_mode, mode); }
    /// It is for kernels of SIMT, which no chip of the twin runs.
    ge::graphStatus SetLocalMemorySize(uint32_t bytes) { return Set(record_.tiling.local_memory_bytes, bytes); }
    uint32_t GetSimdNumBlocks() const { return record_.tiling.blocks; }
    uint32_t GetBlockDim() const { return record_.tiling.blocks; }
    uint64_t GetTilingKey() const { return record_.tiling.key; }
    bool NeedAtomic() const { return record_.tiling.needs_atomic; }
    uint32_t GetScheduleMode() const { return record_.tiling.schedule_mode; }
    uint32_t GetLocalMemorySize() const { return record_.tiling.local_memory_bytes; }

private:
    ContinuousVector* Workspaces() const { return asctwin::op::ViewAs<ContinuousVector>(record_.around.workspaces); }

    static const StorageShape* ShapeOf(const Tensor* tensor)
    {
        return tensor == nullptr ? nullptr : &tensor->GetShape();
    }

    template <typename T>
    static ge::graphStatus Set(T& field, T value)
    {
        field = value;
        return ge::GRAPH_SUCCESS;
    }
};

} // namespace gert
