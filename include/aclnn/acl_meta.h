// The objects that aclnn calls take. This header is C as well as C++.
#pragma once

#include <stdbool.h>

#include "acl/acl_base.h"

typedef int32_t aclnnStatus;
typedef struct aclOpExecutor aclOpExecutor;
typedef struct aclTensor aclTensor;
typedef struct aclTensorList aclTensorList;
typedef struct aclScalar aclScalar;
typedef struct aclScalarList aclScalarList;
typedef struct aclIntArray aclIntArray;
typedef struct aclFloatArray aclFloatArray;
typedef struct aclBoolArray aclBoolArray;

static const aclnnStatus OK = 0;

ACL_API aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                                   const int64_t* stride, int64_t offset, aclFormat format, const int64_t* storageDims,
                                   uint64_t storageDimsNum, void* tensorData);
ACL_API aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size);
ACL_API aclScalar* aclCreateScalar(void* value, aclDataType dataType);
ACL_API aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size);
ACL_API aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size);
ACL_API aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size);
ACL_API aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size);

ACL_API aclnnStatus aclDestroyTensor(const aclTensor* tensor);
ACL_API aclnnStatus aclDestroyTensorList(const aclTensorList* list);
ACL_API aclnnStatus aclDestroyScalar(const aclScalar* scalar);
ACL_API aclnnStatus aclDestroyScalarList(const aclScalarList* list);
ACL_API aclnnStatus aclDestroyIntArray(const aclIntArray* array);
ACL_API aclnnStatus aclDestroyFloatArray(const aclFloatArray* array);
ACL_API aclnnStatus aclDestroyBoolArray(const aclBoolArray* array);

ACL_API aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** viewDims, uint64_t* viewDimsNum);
ACL_API aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType);
ACL_API aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format);
ACL_API aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** address);
ACL_API aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* address);

ACL_API aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor);
ACL_API aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor);
