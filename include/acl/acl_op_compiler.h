// Compiling a single operator as the program runs. On the twin each of these is an `unsupported` finding.
#pragma once

#include "acl/acl_op.h"

typedef enum aclCompileType { ACL_COMPILE_SYS, ACL_COMPILE_UNREGISTERED } aclopCompileType;

ACL_API aclError aclopCompile(const char* opType, int numInputs, const aclTensorDesc* const inputDesc[], int numOutputs,
                              const aclTensorDesc* const outputDesc[], const aclopAttr* attr,
                              aclopEngineType engineType, aclopCompileType compileFlag, const char* opPath);
ACL_API aclError aclopCompileAndExecute(const char* opType, int numInputs, const aclTensorDesc* const inputDesc[],
                                        const aclDataBuffer* const inputs[], int numOutputs,
                                        const aclTensorDesc* const outputDesc[], aclDataBuffer* const outputs[],
                                        const aclopAttr* attr, aclopEngineType engineType, aclopCompileType compileFlag,
                                        const char* opPath, aclrtStream stream);
ACL_API aclError aclopCompileAndExecuteV2(const char* opType, int numInputs, aclTensorDesc* inputDesc[],
                                          aclDataBuffer* inputs[], int numOutputs, aclTensorDesc* outputDesc[],
                                          aclDataBuffer* outputs[], aclopAttr* attr, aclopEngineType engineType,
                                          aclopCompileType compileFlag, const char* opPath, aclrtStream stream);
