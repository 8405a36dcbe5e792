// ACL's handles and data types. These headers are C as well as C++.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "acl/acl_errors.h"

#ifdef __cplusplus
#define ACL_API extern "C"
#else
#define ACL_API
#endif
#define ACL_FUNC_VISIBILITY __attribute__((visibility("default")))

typedef void* aclrtStream;
typedef void* aclrtEvent;
typedef void* aclrtNotify;
typedef void* aclrtContext;
typedef void* aclmdlRI;
typedef int aclError;
typedef uint16_t aclFloat16;

typedef enum {
    ACL_DT_UNDEFINED = -1,
    ACL_FLOAT = 0,
    ACL_FLOAT16 = 1,
    ACL_INT8 = 2,
    ACL_INT32 = 3,
    ACL_UINT8 = 4,
    ACL_INT16 = 6,
    ACL_UINT16 = 7,
    ACL_UINT32 = 8,
    ACL_INT64 = 9,
    ACL_UINT64 = 10,
    ACL_DOUBLE = 11,
    ACL_BOOL = 12,
    ACL_STRING = 13,
    ACL_COMPLEX64 = 16,
    ACL_COMPLEX128 = 17,
    ACL_BF16 = 27,
    ACL_INT4 = 29,
    ACL_UINT1 = 30,
    ACL_COMPLEX32 = 33,
    ACL_HIFLOAT8 = 34,
    ACL_FLOAT8_E5M2 = 35,
    ACL_FLOAT8_E4M3FN = 36,
    ACL_FLOAT8_E8M0 = 37,
    ACL_FLOAT6_E3M2 = 38,
    ACL_FLOAT6_E2M3 = 39,
    ACL_FLOAT4_E2M1 = 40,
    ACL_FLOAT4_E1M2 = 41,
} aclDataType;

typedef enum {
    ACL_FORMAT_UNDEFINED = -1,
    ACL_FORMAT_NCHW = 0,
    ACL_FORMAT_NHWC = 1,
    ACL_FORMAT_ND = 2,
    ACL_FORMAT_NC1HWC0 = 3,
    ACL_FORMAT_FRACTAL_Z = 4,
    ACL_FORMAT_NC1HWC0_C04 = 12,
    ACL_FORMAT_HWCN = 16,
    ACL_FORMAT_NDHWC = 27,
    ACL_FORMAT_FRACTAL_NZ = 29,
    ACL_FORMAT_NCDHW = 30,
    ACL_FORMAT_NDC1HWC0 = 32,
    ACL_FRACTAL_Z_3D = 33,
    ACL_FORMAT_NC = 35,
    ACL_FORMAT_NCL = 47,
    ACL_FORMAT_FRACTAL_NZ_C0_16 = 50,
    ACL_FORMAT_FRACTAL_NZ_C0_32 = 51,
    ACL_FORMAT_FRACTAL_NZ_C0_2 = 52,
    ACL_FORMAT_FRACTAL_NZ_C0_4 = 53,
    ACL_FORMAT_FRACTAL_NZ_C0_8 = 54,
} aclFormat;

typedef enum {
    ACL_OPT_DETERMINISTIC = 0,
    ACL_OPT_ENABLE_DEBUG_KERNEL = 1,
    ACL_OPT_STRONG_CONSISTENCY = 2,
    ACL_OPT_ENABLE_KERNEL_EARLY_START = 3,
} aclSysParamOpt;

typedef enum {
    ACL_DEVICE_INFO_AI_CORE_NUM = 0,
    ACL_DEVICE_INFO_VECTOR_CORE_NUM = 1,
    ACL_DEVICE_INFO_L2_SIZE = 2,
} aclDeviceInfo;

ACL_API float aclFloat16ToFloat(aclFloat16 value);
ACL_API aclFloat16 aclFloatToFloat16(float value);
ACL_API size_t aclDataTypeSize(aclDataType dataType);
ACL_API const char* aclrtGetSocName(void);
ACL_API aclError aclGetDeviceCapability(uint32_t deviceId, aclDeviceInfo info, int64_t* value);

// Descriptions of tensors, and buffers of data.
#define ACL_TENSOR_SHAPE_RANGE_NUM 2
#define ACL_TENSOR_VALUE_RANGE_NUM 2
#define ACL_UNKNOWN_RANK 0xFFFFFFFFFFFFFFFE

typedef struct aclTensorDesc aclTensorDesc;
typedef struct aclDataBuffer aclDataBuffer;

typedef enum { ACL_MEMTYPE_DEVICE, ACL_MEMTYPE_HOST, ACL_MEMTYPE_HOST_COMPILE_INDEPENDENT } aclMemType;

ACL_API aclDataBuffer* aclCreateDataBuffer(void* data, size_t size);
ACL_API aclError aclDestroyDataBuffer(const aclDataBuffer* dataBuffer);
ACL_API aclError aclUpdateDataBuffer(aclDataBuffer* dataBuffer, void* data, size_t size);
ACL_API void* aclGetDataBufferAddr(const aclDataBuffer* dataBuffer);
ACL_API uint32_t aclGetDataBufferSize(const aclDataBuffer* dataBuffer);
ACL_API size_t aclGetDataBufferSizeV2(const aclDataBuffer* dataBuffer);

ACL_API aclTensorDesc* aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t* dims, aclFormat format);
ACL_API void aclDestroyTensorDesc(const aclTensorDesc* desc);
ACL_API aclDataType aclGetTensorDescType(const aclTensorDesc* desc);
ACL_API aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc);
ACL_API size_t aclGetTensorDescSize(const aclTensorDesc* desc);
ACL_API size_t aclGetTensorDescElementCount(const aclTensorDesc* desc);
ACL_API size_t aclGetTensorDescNumDims(const aclTensorDesc* desc);
ACL_API int64_t aclGetTensorDescDim(const aclTensorDesc* desc, size_t index);
ACL_API aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index, int64_t* dimSize);
ACL_API aclError aclGetTensorDescDimRange(const aclTensorDesc* desc, size_t index, size_t dimRangeNum,
                                          int64_t* dimRange);
ACL_API const char* aclGetTensorDescName(aclTensorDesc* desc);
ACL_API void aclSetTensorDescName(aclTensorDesc* desc, const char* name);
ACL_API aclError aclSetTensorOriginFormat(aclTensorDesc* desc, aclFormat format);
ACL_API aclError aclSetTensorOriginShape(aclTensorDesc* desc, int numDims, const int64_t* dims);
ACL_API aclError aclSetTensorShapeRange(aclTensorDesc* desc, size_t dimsCount,
                                        int64_t dimsRange[][ACL_TENSOR_SHAPE_RANGE_NUM]);

// Only the calls that compile and run a single operator read what these set.
ACL_API aclError aclSetTensorFormat(aclTensorDesc* desc, aclFormat format);
ACL_API aclError aclSetTensorShape(aclTensorDesc* desc, int numDims, const int64_t* dims);
ACL_API aclError aclSetTensorStorageFormat(aclTensorDesc* desc, aclFormat format);
ACL_API aclError aclSetTensorStorageShape(aclTensorDesc* desc, int numDims, const int64_t* dims);
ACL_API aclError aclSetTensorValueRange(aclTensorDesc* desc, size_t valueCount,
                                        int64_t valueRange[][ACL_TENSOR_VALUE_RANGE_NUM]);
ACL_API aclError aclSetTensorDynamicInput(aclTensorDesc* desc, const char* dynamicInputName);
ACL_API aclError aclSetTensorConst(aclTensorDesc* desc, void* dataBuffer, size_t length);
ACL_API aclError aclSetTensorPlaceMent(aclTensorDesc* desc, aclMemType memType);
