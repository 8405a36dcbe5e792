#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnn/aclnn_base.h"
#include "aclnn_head.h"
#include "aclnn_offset.h"
#include "aclnn_scaled_sum.h"

static std::vector<void*> allocations;

static void* Allocate(size_t bytes)
{
    aclrtMalloc(&allocations.emplace_back(), bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    return allocations.back();
}

template <typename T>
static aclTensor* Upload(std::vector<T> values, aclDataType type)
{
    const int64_t dims[] = {static_cast<int64_t>(values.size())};
    const size_t bytes = values.size() * sizeof(T);
    aclrtMemcpy(Allocate(bytes), bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    return aclCreateTensor(dims, 1, type, nullptr, 0, ACL_FORMAT_ND, dims, 1, allocations.back());
}

template <typename T>
static T Element(const aclTensor* tensor, size_t index)
{
    void* address = nullptr;
    aclGetRawTensorAddr(tensor, &address);
    T value;
    aclrtMemcpy(&value, sizeof(T), static_cast<T*>(address) + index, sizeof(T), ACL_MEMCPY_DEVICE_TO_HOST);
    return value;
}

template <typename T>
static T Sum(T one, T other, aclDataType type)
{
    aclTensor* const members[] = {Upload<T>({one, one}, type), Upload<T>({other, other}, type)};
    aclTensor* out = Upload<T>({0, 0}, type);
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    aclnnScaledSumGetWorkspaceSize(aclCreateTensorList(members, 2), nullptr, 2.0, nullptr, nullptr, out, &bytes, &executor);
    aclnnScaledSum(Allocate(bytes), bytes, executor, nullptr);
    aclrtSynchronizeStream(nullptr);
    return Element<T>(out, 1);
}

static int32_t Offset(bool deterministic)
{
    float step = 3.5F;
    aclTensor* out = Upload<int32_t>({0}, ACL_INT32);
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    aclrtCtxSetSysParamOpt(ACL_OPT_DETERMINISTIC, deterministic);
    aclnnOffsetGetWorkspaceSize(Upload<int32_t>({1}, ACL_INT32), aclCreateScalar(&step, ACL_FLOAT), out, &bytes, &executor);
    aclnnOffset(nullptr, bytes, executor, nullptr);
    aclrtSynchronizeStream(nullptr);
    return Element<int32_t>(out, 0);
}

// With 40 or 41 elements the kernel has a barrier over 40 cores, and with 41 it is in batch mode.
static int OffsetOnTwoStreams(size_t count)
{
    for (int index = 0; index < 2; ++index) {
        float step = 1;
        const std::vector<int32_t> zeros(count);
        uint64_t bytes = 0;
        aclOpExecutor* executor = nullptr;
        aclrtStream stream = nullptr;
        aclrtCreateStream(&stream);
        aclnnOffsetGetWorkspaceSize(Upload(zeros, ACL_INT32), aclCreateScalar(&step, ACL_FLOAT), Upload(zeros, ACL_INT32), &bytes, &executor);
        aclnnOffset(nullptr, bytes, executor, stream);
    }
    return aclrtSynchronizeDevice();
}

int main(int argc, char** argv)
{
    aclnnInit(nullptr);
    aclrtSetDevice(0);
    if (argc > 1) return OffsetOnTwoStreams(std::atoi(argv[1]));
    const float wide = Sum(1.0F, 2.5F, ACL_FLOAT);
    const float narrow = aclFloat16ToFloat(Sum(aclFloatToFloat16(3), aclFloatToFloat16(1), ACL_FLOAT16));

    const int64_t two = 2;
    aclTensor* out = Upload<int16_t>({0, 0, 0}, ACL_INT16);
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    const int refused = aclnnHeadGetWorkspaceSize(Upload<float>({1}, ACL_FLOAT), aclCreateIntArray(&two, 1), out, &bytes, &executor);
    aclnnHeadGetWorkspaceSize(Upload<int16_t>({5, 6, 7}, ACL_INT16), aclCreateIntArray(&two, 1), out, &bytes, &executor);
    aclnnHead(nullptr, bytes, executor, nullptr);
    int64_t* dims = nullptr;
    uint64_t rank = 0;
    aclGetViewShape(out, &dims, &rank);
    std::printf("sums %g %g, head %d of %ld, status %d\n", wide, narrow, Element<int16_t>(out, 1), dims[0], refused);
    std::printf("offsets %d %d\n", Offset(false), Offset(true));
    delete[] dims;
    for (void* allocation : allocations) {
        aclrtFree(allocation);
    }
}
