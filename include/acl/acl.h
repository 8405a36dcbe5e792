// The ACL host runtime.
#pragma once

#include "acl/acl_base.h"
#include "acl/acl_mdl.h"
#include "acl/acl_op.h"
#include "acl/acl_rt.h"

ACL_API aclError aclInit(const char* configPath);
ACL_API aclError aclFinalize(void);
ACL_API const char* aclGetRecentErrMsg(void);
