#pragma once

#include <cstring>

#include "exe_graph/runtime/shape.h"
#include "graph/types.h"

namespace gert {

/// Which axes of a format a shape lacks, as in `"1001"`.
class ExpandDimsType {
public:
    using AxisIndex = uint64_t;
    static constexpr size_t kMaxExpandSize = 56;

    ExpandDimsType() = default;

    explicit ExpandDimsType(const char* axes)
    {
        const uint64_t count = axes == nullptr ? 0 : std::strlen(axes);
        for (AxisIndex axis = 0; axis < count && count <= kMaxExpandSize; ++axis) {
            bits_ |= count << kMaxExpandSize | static_cast<uint64_t>(axes[axis] == '1') << axis;
        }
    }

    AxisIndex GetFullSize() const { return bits_ >> kMaxExpandSize; }
    bool IsExpandIndex(AxisIndex axis) const { return (bits_ >> axis & 1) != 0; }
    bool operator==(const ExpandDimsType& other) const { return bits_ == other.bits_; }

private:
    uint64_t bits_ = 0;
};

class StorageFormat {
public:
    StorageFormat() = default;
    StorageFormat(ge::Format origin, ge::Format storage, const ExpandDimsType& expansion)
        : origin_(origin), storage_(storage), expansion_(expansion)
    {}

    ge::Format GetOriginFormat() const { return origin_; }
    ge::Format GetStorageFormat() const { return storage_; }
    ExpandDimsType GetExpandDimsType() const { return expansion_; }
    void SetOriginFormat(ge::Format format) { origin_ = format; }
    void SetStorageFormat(ge::Format format) { storage_ = format; }

private:
    ge::Format origin_ = ge::FORMAT_ND;
    ge::Format storage_ = ge::FORMAT_ND;
    ExpandDimsType expansion_;
};

} // namespace gert
