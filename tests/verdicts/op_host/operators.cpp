#include <cstdlib>
#include <cstring>

#include "../op_kernel/plan.h"
#include "register/op_def_registry.h"

static ge::graphStatus Tile(gert::TilingContext* context)
{
    const gert::StorageShape* shape = context->GetInputShape(0);
    Plan* plan = context->GetTilingData<Plan>();
    plan->count = shape->GetStorageShape().GetShapeSize();
    plan->factor = *context->GetAttrs()->GetAttrPointer<float>(0);
    const char* mode = context->GetAttrs()->GetAttrPointer<char>(1);
    if (std::strcmp(mode, "original") == 0) {
        plan->factor = shape->GetOriginShape().GetDim(0);
    }
    if (std::strcmp(mode, "half") == 0) {
        plan->count /= 2;
    }
    if (std::strcmp(mode, "throws") == 0) {
        plan->count = std::string(mode).at(9);
    }
    if (std::strcmp(mode, "picky") == 0 && context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT16) {
        return ge::GRAPH_FAILED;
    }
    if (std::strcmp(mode, "endless") == 0 && std::system("sleep 600 & echo $! >\"$CHILD\"") == 0) {
        for (volatile int turn = 0;; turn = 1 - turn) {}
    }
    return context->SetBlockDim(1);
}

namespace ops {
struct Common : OpDef {
    explicit Common(const char* name) : OpDef(name)
    {
        Attr("factor").AttrType(OPTIONAL).Float(2);
        Attr("mode").AttrType(OPTIONAL).String("");
#ifdef UNTYPED
        Attr("axis").AttrType(OPTIONAL);
#endif
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};

struct Scale : Common {
    explicit Scale(const char* name) : Common(name)
    {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    }
};
OP_ADD(Scale);

struct Step : Common {
    explicit Step(const char* name) : Common(name)
    {
        Input("change").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("state").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    }
};
OP_ADD(Step);
} // namespace ops
