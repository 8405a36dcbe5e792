// Reports of errors, which a framework shows to its user. Here they go to the log.
#pragma once

#include <string>
#include <vector>

#include "asctwin/operator/log.h"

namespace error_message {

using char_t = char;

inline int32_t ReportPredefinedErrMsg(const char* code, const std::vector<const char*>& keys = {},
                                      const std::vector<const char*>& values = {})
{
    if (keys.size() != values.size()) {
        return -1;
    }
    std::string text = code;
    for (size_t index = 0; index < keys.size(); ++index) {
        text.append(index == 0 ? ": " : ", ").append(keys[index]).append(" = ").append(values[index]);
    }
    if (asctwin::op::Logs(asctwin::op::LogLevel::Error)) {
        asctwin::op::Log(asctwin::op::LogLevel::Error, {}, "%s", text.c_str());
    }
    return 0;
}

} // namespace error_message

namespace ge {
using error_message::ReportPredefinedErrMsg;
} // namespace ge

#define REPORT_PREDEFINED_ERR_MSG(...) ::error_message::ReportPredefinedErrMsg(__VA_ARGS__)
#define REPORT_USER_DEFINED_ERR_MSG(code, ...) ASCTWIN_LOG(Error, __VA_ARGS__)
// Libraries log the same text as an error just before.
#define REPORT_INNER_ERR_MSG(code, ...) ASCTWIN_LOG(Info, __VA_ARGS__)
