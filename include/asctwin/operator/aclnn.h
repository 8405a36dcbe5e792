// What the generated aclnn calls of an operator need.
#pragma once

#include "aclnn/aclnn_base.h"
#include "asctwin/operator/value.h"

namespace asctwin {
namespace op {

inline aclnnStatus PlanCall(const abi::OperatorCall& call, uint64_t* workspaceSize, aclOpExecutor** executor)
{
    return abi::asctwin_plan_call(&call, workspaceSize, reinterpret_cast<size_t*>(executor));
}

} // namespace op
} // namespace asctwin
