// The logging and checking macros of the operator libraries. The first argument names the operator, and is not needed.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cinttypes>

#include "asctwin/operator/dlog.h"
#include "base/err_msg.h"
#include "register/op_impl_registry.h"

constexpr int32_t OP_MODULE_ID = OP;

#define OP_LOGD(origin, ...) ASCTWIN_LOG(Debug, __VA_ARGS__)
#define OP_LOGI(origin, ...) ASCTWIN_LOG(Info, __VA_ARGS__)
#define OP_LOGW(origin, ...) ASCTWIN_LOG(Warning, __VA_ARGS__)
#define OP_LOGE(origin, ...) ASCTWIN_LOG(Error, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define D_OP_LOGD OP_LOGD
#define D_OP_LOGI OP_LOGI
#define D_OP_LOGW OP_LOGW
#define D_OP_LOGE OP_LOGE
#define OP_LOG_FULL(level, origin, ...) ASCTWIN_LOG_AT(::asctwin::op::LogLevel(level), __VA_ARGS__)
#define OpLogSub(module, level, origin, ...) OP_LOG_FULL(level, origin, __VA_ARGS__)
#define OpLogErrSub OpLogSub
#define OP_LOGE_LIBOPAPI_REPORT OP_LOGE

#ifndef likely
#define likely(condition) __builtin_expect(static_cast<bool>(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(static_cast<bool>(condition), 0)
#endif

#define OP_CHECK_IF(condition, log, leave) \
    do {                                   \
        if (condition) {                   \
            log;                           \
            leave;                         \
        }                                  \
    } while (false)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)

#define ASCTWIN_LOG_INVALID(what, ...) \
    ASCTWIN_LOG(Error, "invalid " what ": %s", ::asctwin::op::Joined(__VA_ARGS__).c_str())
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(origin, ...) ASCTWIN_LOG_INVALID("argument", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_OPEN(origin, ...) ASCTWIN_LOG_INVALID("file", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_PARSE(origin, ...) ASCTWIN_LOG_INVALID("file", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_PATH(origin, ...) ASCTWIN_LOG_INVALID("path", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG(origin, ...) ASCTWIN_LOG_INVALID("configuration", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON(origin, ...) ASCTWIN_LOG_INVALID("configurations", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(origin, ...) ASCTWIN_LOG_INVALID("configuration", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(origin, ...) ASCTWIN_LOG_INVALID("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(origin, ...) ASCTWIN_LOG_INVALID("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(origin, ...) ASCTWIN_LOG_INVALID("dtypes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(origin, ...) ASCTWIN_LOG_INVALID("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(origin, ...) ASCTWIN_LOG_INVALID("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(origin, ...) ASCTWIN_LOG_INVALID("formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(origin, ...) ASCTWIN_LOG_INVALID("list size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(origin, ...) ASCTWIN_LOG_INVALID("list size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(origin, ...) ASCTWIN_LOG_INVALID("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(origin, ...) ASCTWIN_LOG_INVALID("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(origin, ...) ASCTWIN_LOG_INVALID("shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(origin, ...) ASCTWIN_LOG_INVALID("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(origin, ...) ASCTWIN_LOG_INVALID("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(origin, ...) ASCTWIN_LOG_INVALID("ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(origin, ...) ASCTWIN_LOG_INVALID("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(origin, ...) ASCTWIN_LOG_INVALID("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(origin, ...) ASCTWIN_LOG_INVALID("sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(origin, ...) ASCTWIN_LOG_INVALID("stride", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(origin, ...) ASCTWIN_LOG_INVALID("number of tensors", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(origin, ...) ASCTWIN_LOG_INVALID("numbers of tensors", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(origin, ...) ASCTWIN_LOG_INVALID("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(origin, ...) ASCTWIN_LOG_INVALID("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(origin, ...) ASCTWIN_LOG_INVALID("values", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(origin, ...) ASCTWIN_LOG_INVALID("attribute", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(origin, ...) ASCTWIN_LOG_INVALID("attribute size", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(origin, ...) ASCTWIN_LOG_INVALID("input", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(origin, ...) ASCTWIN_LOG_INVALID("dtype", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(origin, ...) ASCTWIN_LOG_INVALID("format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(origin, ...) ASCTWIN_LOG_INVALID("shape", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPEDIM(origin, ...) ASCTWIN_LOG_INVALID("rank", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(origin, ...) ASCTWIN_LOG_INVALID("size", __VA_ARGS__)

namespace asctwin {
namespace op {

template <typename First, typename... Rest>
std::string Joined(const First& first, const Rest&... rest)
{
    std::ostringstream text;
    // A list is evaluated in order.
    const std::ostream* const written[] = {&(text << first), &(text << "; " << rest)...};
    return static_cast<const std::ostringstream*>(written[0])->str();
}

} // namespace op
} // namespace asctwin

namespace Ops {
namespace Base {

inline uint64_t GetTid() { return static_cast<uint64_t>(syscall(SYS_gettid)); }
inline const char* GetSafeStr(const char* text) { return text; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline const char* GetOpInfo(const char* name) { return name == nullptr ? "nil" : name; }
inline std::string GetOpInfo(const std::string& name) { return name; }

inline std::string GetOpInfo(const gert::ExtendedKernelContext* context)
{
    return context == nullptr ? "nil:nil" : std::string(context->GetNodeType()) + ':' + context->GetNodeName();
}

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

inline std::string ToString(const gert::Shape& shape)
{
    std::string text;
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        text += (axis == 0 ? "" : ", ") + std::to_string(shape.GetDim(axis));
    }
    return '[' + text + ']';
}

} // namespace Base
} // namespace Ops
