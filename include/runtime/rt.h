// The calls of the runtime below ACL that the host code of kernels makes.
#pragma once

#include "acl/acl_base.h"

typedef int32_t rtError_t;
typedef void* rtStream_t;

static const int32_t RT_ERROR_NONE = 0;

ACL_API rtError_t rtGetC2cCtrlAddr(uint64_t* addr, uint32_t* len);
ACL_API rtError_t rtGetSocVersion(char* ver, uint32_t maxLen);
ACL_API rtError_t rtGetAiCoreCount(uint32_t* aiCoreCnt);
