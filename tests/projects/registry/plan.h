// An aclnn call of the operator `Shared`, which tells whose tiling function it has run by the workspace that it needs.
#pragma once

#include "asctwin/operator/aclnn.h"

static long Plan()
{
    using namespace asctwin;
    const abi::CallKernel kernel{0, [](const uint64_t*, uint32_t, bool, void*) {}};
    const abi::CallVariant variant{{}, {&kernel, 1}, false, false};
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    const aclnnStatus status = op::PlanCall({"Shared", false, false, {}, {}, {}, {&variant, 1}}, &bytes, &executor);
    return status == ACLNN_SUCCESS ? static_cast<long>(bytes) : status;
}
