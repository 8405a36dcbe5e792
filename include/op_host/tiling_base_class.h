// The base of tiling strategies. An operator library tries them in turn, until one does not return GRAPH_PARAM_INVALID.
#pragma once

#include "op_host/tiling_base_util.h"
#include "platform/soc_spec.h"

namespace Ops {
namespace Base {

struct AiCoreParams {
    uint64_t ubSize = 0, blockDim = 0, numBlocks = 0, aicNum = 0, l1Size = 0, l0aSize = 0, l0bSize = 0, l0cSize = 0;
};

struct CompileInfoCommon {
    uint32_t aivNum, aicNum;
    uint64_t ubSize, l1Size, l0ASize, l0BSize, l0CSize, l2CacheSize;
    int64_t coreNum;
    int32_t socVersion;
    uint32_t rsvd;
};

class TilingBaseClass {
public:
    explicit TilingBaseClass(gert::TilingContext* context) : context_(context) {}
    virtual ~TilingBaseClass() = default;
    virtual void Reset(gert::TilingContext* context) { context_ = context; }

    ge::graphStatus DoTiling()
    {
        using Self = TilingBaseClass;
        for (const auto step : {&Self::GetShapeAttrsInfo, &Self::GetPlatformInfo, &Self::CheckCapable,
                                &Self::DoOpTiling, &Self::DoLibApiTiling, &Self::GetWorkspaceSize, &Self::PostTiling}) {
            const ge::graphStatus status = (this->*step)();
            if (status != ge::GRAPH_SUCCESS) {
                return status;
            }
        }
        return context_->SetTilingKey(GetTilingKey());
    }

protected:
    virtual ge::graphStatus GetShapeAttrsInfo() = 0;
    virtual ge::graphStatus GetPlatformInfo() = 0;
    virtual bool IsCapable() = 0;
    virtual ge::graphStatus DoOpTiling() = 0;
    virtual ge::graphStatus DoLibApiTiling() = 0;
    virtual ge::graphStatus GetWorkspaceSize() = 0;
    virtual ge::graphStatus PostTiling() = 0;
    virtual uint64_t GetTilingKey() const = 0;
    virtual void DumpTilingInfo() {}

    gert::TilingContext* context_;
    std::unique_ptr<platform_ascendc::PlatformAscendC> ascendcPlatform_;
    AiCoreParams aicoreParams_;
    uint32_t blockDim_ = 0, numBlocks_ = 0;
    uint64_t workspaceSize_ = 0, tilingKey_ = 0;

private:
    ge::graphStatus CheckCapable() { return IsCapable() ? ge::GRAPH_SUCCESS : ge::GRAPH_PARAM_INVALID; }
};

} // namespace Base
} // namespace Ops
