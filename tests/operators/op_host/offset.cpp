#include "register/op_def_registry.h"

struct HostPlan {
    uint32_t count;
    uint32_t deterministic;
};

static ge::graphStatus Tile(gert::TilingContext* context)
{
    const uint32_t count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    *context->GetTilingData<HostPlan>() = {count, uint32_t(context->GetDeterministic())};
    context->SetNeedAtomic(count != 3);
    context->GetWorkspaceSizes(2)[1] = count == 5 ? 64 : 0;
    context->SetScheduleMode(count == 41);
    return context->SetBlockDim(count == 40 || count == 41 ? 40 : 1);
}

namespace ops {

class Offset : public OpDef {
public:
    explicit Offset(const char* name) : OpDef(name)
    {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_INT32}).FormatList({ge::FORMAT_ND});
        Input("step").ParamType(REQUIRED).Follow("x").Scalar().To("x");
        Output("y").ParamType(REQUIRED).Follow("x").InitValue({ScalarType::INT16, 1});
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};

OP_ADD(Offset);

} // namespace ops
