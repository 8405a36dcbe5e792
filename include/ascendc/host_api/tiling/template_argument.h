// Template keys: a tiling key that packs the template arguments of the kernel, from bit 0 in declared order.
// The host hands the declarations to the runtime. The build of the kernel reads them out of the preprocessed source.
#pragma once

#include "graph/c_types.h"

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_VECTORCORE 9
#define ASCENDC_TPL_MIX_AICORE 10
#define ASCENDC_TPL_MIX_VECTOR_CORE 11

#if defined(ASCTWIN_SCAN)
// The declarations stay as written.
#elif defined(ASCTWIN_OPERATOR_KERNEL)
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
#else
#include "asctwin/operator/template_key.h"

#define ASCENDC_TPL_INPUT(index) ::asctwin::op::kOfTensor
#define ASCENDC_TPL_OUTPUT(index) ::asctwin::op::kOfTensor

#define ASCTWIN_KEY_FIELD(name, coding, ...) \
    ::asctwin::op::KeyField(name, ::asctwin::abi::KeyCoding::coding, {__VA_ARGS__})
#define ASCENDC_TPL_DTYPE_DECL(name, ...) ASCTWIN_KEY_FIELD(#name, Code, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) ASCTWIN_KEY_FIELD(#name, Code, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) ASCTWIN_KEY_FIELD(#name, Code, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) ASCTWIN_KEY_FIELD(#name, Code, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) ASCTWIN_KEY_FIELD(#name, Flag, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, ...) ASCTWIN_KEY_FIELD(#name, Index, __VA_ARGS__)

#define ASCENDC_TPL_ARGS_DECL(type, ...) \
    static const std::vector<::asctwin::op::KeyField> g_tilingDeclareParams { __VA_ARGS__ }
// Whether a key is among those selected is checked when its kernel is looked up.
#define ASCENDC_TPL_SEL(...)

#define GET_TPL_TILING_KEY(...) ::asctwin::op::EncodeKey(ASCTWIN_HERE, g_tilingDeclareParams, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
#endif
