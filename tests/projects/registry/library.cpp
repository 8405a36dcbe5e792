// It is loaded under two names, and so registers `Shared` twice.
#include "plan.h"
#include "register/op_def_registry.h"

static size_t workspace = 0;

static ge::graphStatus Tile(gert::TilingContext* context)
{
    context->GetWorkspaceSizes(1)[0] = workspace;
    return context->SetBlockDim(1);
}

IMPL_OP_OPTILING(Shared).Tiling(Tile);

extern "C" long PlanWith(size_t bytes) { return workspace = bytes, Plan(); }
