// A unit test of an operator's host code, as libraries write them. It is plain C++11, for any compiler.
#include "../kernels/host/expect.h"
#include "ascendc/host_api/tiling/template_argument.h"
#include "base/alog_pub.h"
#include "base/context_builder/op_infer_shape_context_builder.h"
#include "base/context_builder/op_tiling_context_builder.h"
#include "base/registry/op_impl_space_registry_v2.h"
#include "graph/operator_reg.h"
#include "op_host/tiling_base_class.h"
#include "platform/platform_info.h"
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"
#include "toolchain/slog.h"
#include "util/const_util.h"
#include "util/fp16.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(uint8_t, small);
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF(uint32_t, early);
TILING_DATA_FIELD_DEF_ARR(uint32_t, 3, list);
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, softmax);
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Tested, Outer)

} // namespace optiling

static void Fill(optiling::Outer& tiling)
{
    tiling.inner.set_small(7);
    tiling.get_list()[2] = 9;
    AscendC::SoftMaxTilingFunc(ge::Shape({8, 64}), 4, 8192, tiling.softmax);
    matmul_tiling::MatmulApiTiling matmul;
    matmul.SetShape(32, 48, 64);
    matmul.SetOrgShape(32, 48, 64);
    EXPECT(matmul.GetTiling(tiling.cube) == 0);
}

static std::vector<uint32_t> Saved(optiling::TilingDef& tiling)
{
    std::vector<uint32_t> words(tiling.GetDataSize() / 4, 77);
    tiling.SaveToBuffer(words.data(), tiling.GetDataSize());
    return words;
}

static void TilingClasses()
{
    optiling::Outer plain;
    Fill(plain);
    const std::vector<uint32_t> words = Saved(plain);
    EXPECT(words[0] == 7 && words[5] == 9 && words[6] == 8 && words[23] == 32 && Saved(plain.inner).size() == 2);

    std::vector<uint32_t> written(words.size());
    alignas(optiling::Outer) char room[sizeof(optiling::Outer)];
    auto* placed = new (room) optiling::Outer;
    placed->set_early(5);
    placed->SetDataPtr(written.data());
    Fill(*placed);
    // What was set before is lost, and nothing is saved.
    EXPECT(written == words && placed->get_early() == 5 && Saved(*placed)[0] == 77);
    placed->~Outer();
    (new (room) optiling::Outer)->set_early(6);
    EXPECT(written == words);
    optiling::Outer(written.data()).set_early(3);
    EXPECT(written[2] == 3);
}

ASCENDC_TPL_ARGS_DECL(Tested, ASCENDC_TPL_BOOL_DECL(A, 0, 1), ASCENDC_TPL_BOOL_DECL(B, 0, 1));

struct FMK_FUNC_HOST_VISIBILITY Chip {
    uint32_t cores;
    uint64_t ubBytes;
};

static ge::graphStatus Parse(gert::TilingParseContext* context)
{
    *context->GetCompiledInfo<Chip>() = {Ops::Base::GetAivCoreNum(context), Ops::Base::GetUbSize(context)};
    return std::string(context->GetCompiledJson()) == "[]" ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

static ge::graphStatus Tile(gert::TilingContext* context)
{
    const gert::Tensor* axes = context->GetRequiredInputTensor(2);
    EXPECT(context->GetOptionalInputShape(1) == nullptr && gert::TensorPlacementUtils::IsOnHost(axes->GetPlacement()));
    EXPECT(Ops::Base::GetOpInfo(context) == "Tested:first" && context->GetDeterministic() == 1);
    EXPECT(context->GetInputDesc(0)->GetExpandDimsType().IsExpandIndex(1) && context->GetWorkspaceSizes(3) == nullptr);
    context->GetWorkspaceSizes(1)[0] = context->GetInputTensor(0)->GetSize();
    *context->GetTilingData<int64_t>() = axes->GetData<int32_t>()[1] * context->GetAttrs()->GetListInt(1)->GetData()[0];
    return context->SetBlockDim(context->GetCompileInfo<Chip>()->cores);
}

static ge::graphStatus InferRange(gert::InferShapeRangeContext* context)
{
    *context->GetOutputShapeRange(0)->GetMax() = *context->GetInputShapeRange(0)->GetMax();
    return ge::GRAPH_SUCCESS;
}

IMPL_OP(Tested).Tiling(Tile).TilingParse<Chip>(Parse).InferShape(Ops::Base::InferShape4Elewise).InferShapeRange(InferRange)
    .InferOutDataTypeSameWithFirstInput();

using Functions = gert::OpImplKernelRegistry::OpImplFunctions;

static void Tiling(const Functions& functions, gert::Tensor& x)
{
    fe::PlatFormInfos platform;
    Chip chip{};
    auto parsing = gert::OpTilingParseContextBuilder().IONum(1, 1).CompiledJson("[]").CompiledInfo(&chip).PlatformInfo(&platform).Build();
    // Tests describe the chip after they have built the context.
    platform.Init();
    platform.SetPlatformRes("SoCInfo", {{"ai_core_cnt", "5"}, {"vector_core_cnt", "10"}});
    platform.SetPlatformRes("AICoreSpec", {{"ub_size", "4096"}});
    const auto parse = [&] { return functions.tiling_parse(reinterpret_cast<gert::KernelContext*>(parsing.GetContext())); };
    EXPECT(parse() == ge::GRAPH_SUCCESS && chip.cores == 5 && chip.ubBytes == 4096);
    platform.SetPlatformRes("SoCInfo", {{"core_type_list", "CubeCore,VectorCore"}, {"vector_core_cnt", "10"}});
    platform.SetPlatformRes("version", {{"Short_SoC_version", "Ascend910B"}, {"NpuArch", "2201"}});
    platform.SetCoreNumByCoreType("VectorCore");
    EXPECT(parse() == ge::GRAPH_SUCCESS && chip.cores == 10 && chip.ubBytes == 4096 - 256 && platform.GetCoreNum() == 10);
    std::string text;
    EXPECT(!platform.GetPlatformRes("SoCInfo", "ai_core_cnt", text) && platform.GetPlatformRes("version", "NpuArch", text) && text == "2201");

    size_t bytes = 0;
    const auto room = gert::Tensor::CreateFollowing(2, ge::DT_INT32, bytes);
    auto* axes = reinterpret_cast<gert::Tensor*>(room.get());
    axes->GetData<int32_t>()[1] = 6;
    const auto sizes = gert::ContinuousVector::Create<size_t>(2);
    auto* workspaces = reinterpret_cast<gert::ContinuousVector*>(sizes.get());
    EXPECT(gert::OpTilingContextBuilder().Build().GetContext() == nullptr);
    gert::ContextHolder<gert::TilingContext> holder = gert::OpTilingContextBuilder()
        .OpType("Tested").OpName("first").IOInstanceNum({1, 0, 1}, {1}).InputTensors({&x, axes}).OutputTensors({&x})
        .AppendAttr(true).AppendAttr(std::vector<int64_t>{7}).Deterministic(1)
        .CompileInfo(&chip).PlatformInfo(&platform).TilingDataSize(8).Workspace(workspaces).Build();
    gert::TilingContext* context = holder.GetContext();
    EXPECT(functions.tiling(context) == ge::GRAPH_SUCCESS && context->GetBlockDim() == 10);
    EXPECT(*static_cast<int64_t*>(context->GetRawTilingData()->GetData()) == 42);
    EXPECT(workspaces->GetSize() == 1 && *static_cast<const size_t*>(workspaces->GetData()) == 12);
}

static void Inference(const Functions& functions, gert::Tensor& x)
{
    gert::OpInferShapeContextBuilder builder;
    gert::OpContextBuilderBase<gert::OpInferShapeContextBuilder>& common = builder;
    auto shapes = common.IONum(1, 1).InputTensors({&x}).Build();
    EXPECT(functions.infer_shape(shapes.GetContext()) == 0 && *shapes.GetContext()->GetOutputShape(0) == x.GetOriginShape());
    auto types = gert::OpInferDataTypeContextBuilder().IONum(1, 1).InputTensorDesc(0, ge::DT_INT8, ge::FORMAT_ND, ge::FORMAT_ND).Build();
    EXPECT(functions.infer_datatype(types.GetContext()) == 0 && types.GetContext()->GetOutputDataType(0) == ge::DT_INT8);
    gert::Tensor least;
    gert::Range<gert::Tensor> range(&least, &x);
    auto ranges = gert::OpInferShapeRangeContextBuilder().IONum(1, 1).InputTensorsRange({&range}).Build();
    EXPECT(functions.infer_shape_range(ranges.GetContext()) == 0);
    EXPECT(*ranges.GetContext()->GetOutputShapeRange(0)->GetMax() == x.GetOriginShape());
}

static void Logs()
{
    EXPECT(CheckLogLevel(OP, DLOG_WARN) == 0 && error_message::ReportPredefinedErrMsg("E0", {"key"}, {}) == -1);
    DlogRecord(OP, DLOG_ERROR, "record");
    DlogFlush();
    EXPECT(dlog_setlevel(OP, 9, 0) == -1 && dlog_setlevel(OP, DLOG_INFO, 0) == 0 && AlogCheckDebugLevel(OP, DLOG_DEBUG) == 0);
    AlogRecord(OP, DLOG_TYPE_DEBUG, DLOG_INFO, "alog %d", 1);
    OpLogSub(OP, DLOG_WARN, "op", "sub %d", 2);
    dlog_error(APP, "dlog");
    OP_LOGE_WITH_INVALID_INPUT("op", "x");
    REPORT_PREDEFINED_ERR_MSG("E1", std::vector<const char*>{"key"}, std::vector<const char*>{"value"});
}

int main()
{
    gert::DefaultOpImplSpaceRegistryV2& registries = gert::DefaultOpImplSpaceRegistryV2::GetInstance();
    registries.SetSpaceRegistry(std::make_shared<gert::OpImplSpaceRegistryV2>());
    EXPECT(registries.GetSpaceRegistry()->GetOpImpl("Other") == nullptr);
    const Functions& functions = *registries.GetSpaceRegistry()->GetOpImpl("Tested");
    const gert::StorageFormat format(ge::FORMAT_ND, ge::FORMAT_ND, gert::ExpandDimsType("010"));
    gert::Tensor x({{2, 3}, {2, 3}}, format, gert::kOnDeviceHbm, ge::DT_FLOAT16, nullptr);
    Tiling(functions, x);
    Inference(functions, x);
    TilingClasses();
    Logs();

    const int32_t packed = ge::GetFormatFromSubAndC0(ge::FORMAT_FRACTAL_Z, 3, 5);
    EXPECT(packed == 0x5000304 && ge::GetC0Value(packed) == 16 && std::string(ge::GetFormatName(ge::FORMAT_NCHW)) == "NCHW");
    EXPECT(static_cast<int>(platform_ascendc::SocVersion::KIRINX90) == 20 && sizeof(matmul_tiling::half) == 8);
    EXPECT(ge::GetFormatFromC0(ge::GetFormatFromSub(4, 3), 5) == packed && ge::GetC0Format(packed) == 5);
    EXPECT(ge::HasSubFormat(packed) && ge::HasC0Format(packed) && !ge::HasC0Format(4) && sizeof(ge::float64_t) == 8);
    x.SetData(gert::TensorData(static_cast<gert::TensorAddress>(&x)));
    EXPECT(x.GetAddr() == &x && x.GetSize() == 0);
    EXPECT(GET_TPL_TILING_KEY(false, 1, ) == 2 && Ops::Base::CeilDiv(33U, AscendC::ONE_BLK_SIZE) == 2);
    char word[8] = {};
    int number = 0;
    EXPECT(sscanf_s("ab 4", "%7s %d", word, sizeof word, &number) == 2 && number == 4 && int(op::fp16_t(2.5F)) == 2);
    return Verdict();
}
