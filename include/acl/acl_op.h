// Single-operator models. The twin runs none: loading or running one is an `unsupported` finding.
#pragma once

#include "acl/acl_rt.h"

typedef struct aclopAttr aclopAttr;
typedef enum aclEngineType { ACL_ENGINE_SYS, ACL_ENGINE_AICORE, ACL_ENGINE_VECTOR } aclopEngineType;

ACL_API aclopAttr* aclopCreateAttr(void);
ACL_API void aclopDestroyAttr(const aclopAttr* attr);
ACL_API aclError aclopSetAttrBool(aclopAttr* attr, const char* attrName, uint8_t attrValue);
ACL_API aclError aclopSetAttrInt(aclopAttr* attr, const char* attrName, int64_t attrValue);
ACL_API aclError aclopSetAttrFloat(aclopAttr* attr, const char* attrName, float attrValue);
ACL_API aclError aclopSetAttrString(aclopAttr* attr, const char* attrName, const char* attrValue);
ACL_API aclError aclopSetAttrDataType(aclopAttr* attr, const char* attrName, aclDataType attrValue);
ACL_API aclError aclopSetAttrListBool(aclopAttr* attr, const char* attrName, int numValues, const uint8_t* values);
ACL_API aclError aclopSetAttrListInt(aclopAttr* attr, const char* attrName, int numValues, const int64_t* values);
ACL_API aclError aclopSetAttrListFloat(aclopAttr* attr, const char* attrName, int numValues, const float* values);
ACL_API aclError aclopSetAttrListString(aclopAttr* attr, const char* attrName, int numValues, const char** values);
ACL_API aclError aclopSetAttrListDataType(aclopAttr* attr, const char* attrName, int numValues,
                                          const aclDataType values[]);
ACL_API aclError aclopSetAttrListListInt(aclopAttr* attr, const char* attrName, int numLists, const int* numValues,
                                         const int64_t* const values[]);

ACL_API aclError aclopSetModelDir(const char* modelDir);
ACL_API aclError aclopLoad(const void* model, size_t modelSize);
ACL_API aclError aclopExecute(const char* opType, int numInputs, const aclTensorDesc* const inputDesc[],
                              const aclDataBuffer* const inputs[], int numOutputs,
                              const aclTensorDesc* const outputDesc[], aclDataBuffer* const outputs[],
                              const aclopAttr* attr, aclrtStream stream);
ACL_API aclError aclopExecuteV2(const char* opType, int numInputs, aclTensorDesc* inputDesc[], aclDataBuffer* inputs[],
                                int numOutputs, aclTensorDesc* outputDesc[], aclDataBuffer* outputs[], aclopAttr* attr,
                                aclrtStream stream);
ACL_API aclError aclopInferShape(const char* opType, int numInputs, aclTensorDesc* inputDesc[], aclDataBuffer* inputs[],
                                 int numOutputs, aclTensorDesc* outputDesc[], aclopAttr* attr);
