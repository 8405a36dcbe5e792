// The context in which an operator's tiling function runs.
#pragma once

#include <algorithm>

#include "asctwin/operator/layout.h"
#include "exe_graph/runtime/extended_kernel_context.h"
#include "platform/platform_infos_def.h"

namespace gert {

class TilingData {
public:
    size_t GetCapacity() const { return bytes_.size(); }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }
    void* GetData() { return bytes_.data(); }
    const void* GetData() const { return bytes_.data(); }

    template <typename T>
    ge::graphStatus Append(const T* values, size_t count)
    {
        if (size_ + count * sizeof(T) > GetCapacity()) {
            return ge::GRAPH_FAILED;
        }
        std::memcpy(bytes_.data() + size_, values, count * sizeof(T));
        for (size_t index = 0; index < count; ++index) {
            asctwin::op::NoteStruct(reinterpret_cast<const T*>(bytes_.data() + size_) + index, true);
        }
        size_ += count * sizeof(T);
        return ge::GRAPH_SUCCESS;
    }

    template <typename T>
    ge::graphStatus Append(const T& value)
    {
        return Append(&value, 1);
    }

private:
    static constexpr size_t kCapacity = size_t{64} * 1024;

    std::vector<uint8_t> bytes_ = std::vector<uint8_t>(kCapacity);
    size_t size_ = 0;
};

/// Runs once before tiling, to fill the operator's own record of the chip.
class TilingParseContext : public ExtendedKernelContext {
public:
    TilingParseContext(ComputeNodeInfo& node, void* compileInfo)
        : ExtendedKernelContext(node), compileInfo_(compileInfo)
    {}

    fe::PlatFormInfos* GetPlatformInfo() const { return &platform_; }
    /// Only operators that are written for TBE have facts there.
    const char* GetCompiledJson() const { return "{}"; }

    template <typename T>
    T* GetCompiledInfo()
    {
        return static_cast<T*>(compileInfo_);
    }

private:
    mutable fe::PlatFormInfos platform_;
    void* compileInfo_;
};

class TilingContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    const StorageShape* GetInputShape(size_t index) const { return ShapeOf(node_.inputs.At(index)); }
    bool InputIsView(ASCTWIN_UNUSED("a tensor that is not contiguous is refused") size_t index) const { return false; }
    const StorageShape* GetRequiredInputShape(size_t index) const { return GetDynamicInputShape(index, 0); }
    const StorageShape* GetOptionalInputShape(size_t index) const { return GetDynamicInputShape(index, 0); }
    const StorageShape* GetDynamicInputShape(size_t index, size_t instance) const
    {
        return ShapeOf(node_.inputs.Of(index, instance));
    }
    const StorageShape* GetOutputShape(size_t index) const { return ShapeOf(node_.outputs.At(index)); }

    fe::PlatFormInfos* GetPlatformInfo() const { return &platform_; }
    int32_t GetDeterministic() const { return GetDeterministicLevel() > 0 ? 1 : 0; }
    int32_t GetDeterministicLevel() const { return asctwin::abi::asctwin_deterministic_level(); }
    void SetCompileInfo(std::shared_ptr<void> info) { compileInfo_ = std::move(info); }

    template <typename T = void>
    const T* GetCompileInfo() const
    {
        return static_cast<const T*>(compileInfo_.get());
    }

    TilingData* GetRawTilingData() { return &data_; }

    template <typename T>
    T* GetTilingData()
    {
        if (sizeof(T) > data_.GetCapacity()) {
            return nullptr;
        }
        data_.SetDataSize(sizeof(T));
        asctwin::op::NoteStruct(static_cast<const T*>(data_.GetData()), false);
        return static_cast<T*>(data_.GetData());
    }

    size_t* GetWorkspaceSizes(size_t count)
    {
        if (count > kMaxWorkspaces) {
            return nullptr;
        }
        workspaceCount_ = count;
        return workspaces_;
    }

    size_t GetWorkspaceNum() const { return workspaceCount_; }
    size_t FirstWorkspaceBytes() const { return workspaces_[0]; }
    bool HasFurtherWorkspaces() const
    {
        return std::any_of(workspaces_ + 1, std::end(workspaces_), [](size_t bytes) { return bytes > 0; });
    }

    ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return Set(blocks_, blocks); }
    ge::graphStatus SetBlockDim(uint32_t blocks) { return SetSimdNumBlocks(blocks); }
    ge::graphStatus SetTilingKey(uint64_t key) { return Set(key_, key); }
    ge::graphStatus SetNeedAtomic(bool needed) { return Set(needAtomic_, needed); }
    ge::graphStatus SetScheduleMode(uint32_t mode) { return Set(scheduleMode_, mode); }
    /// It is for kernels of SIMT, which no chip of the twin runs.
    ge::graphStatus SetLocalMemorySize(uint32_t bytes) { return Set(localMemoryBytes_, bytes); }
    uint32_t GetSimdNumBlocks() const { return blocks_; }
    uint32_t GetBlockDim() const { return blocks_; }
    uint64_t GetTilingKey() const { return key_; }
    bool NeedAtomic() const { return needAtomic_; }
    uint32_t GetScheduleMode() const { return scheduleMode_; }
    uint32_t GetLocalMemorySize() const { return localMemoryBytes_; }

private:
    static constexpr size_t kMaxWorkspaces = 16;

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

    mutable fe::PlatFormInfos platform_;
    std::shared_ptr<void> compileInfo_;
    TilingData data_;
    size_t workspaces_[kMaxWorkspaces] = {};
    size_t workspaceCount_ = 0;
    uint32_t blocks_ = 0;
    uint64_t key_ = 0;
    bool needAtomic_ = false;
    uint32_t scheduleMode_ = 0;
    uint32_t localMemoryBytes_ = 0;
};

} // namespace gert
