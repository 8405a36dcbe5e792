// `MatmulImpl`, which a cube core calls, and `MatmulClient`, which a vector core calls and its cube core serves.
#pragma once

#include "asctwin/basic/pipe.h"
#include "asctwin/matmul/kind.h"
#include "asctwin/matmul/rounding_up.h"
#include "asctwin/name.h"

// A vector core's calls to a `MatmulImpl` vanish, so that they do not make its kernel a mixed one.
#define ASCTWIN_MATMUL_CALL(name, ...)                                    \
    do {                                                                  \
        if constexpr (IS_ACTIVE) {                                        \
            ::asctwin::abi::asctwin_matmul_##name(Handle(), __VA_ARGS__); \
        } else {                                                          \
            ASCTWIN_HAS_OTHER_SIDE;                                       \
        }                                                                 \
    } while (false)

namespace asctwin {

template <bool IS_CLIENT, typename A_TYPE, typename B_TYPE, typename C_TYPE, typename BIAS_TYPE, const auto& MM_CFG,
          typename MM_CB, template <const auto&, typename...> class MATMUL_POLICY>
class MatmulObject {
    static constexpr abi::MatmulKind KIND =
        kindOf<IS_CLIENT, A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY>();

    template <typename T>
    using Global = AscendC::GlobalTensor<T>;
    template <typename T>
    using Local = AscendC::LocalTensor<T>;

public:
    using AType = A_TYPE;
    using BType = B_TYPE;
    using CType = C_TYPE;
    using BiasType = BIAS_TYPE;
    using SrcT = typename A_TYPE::T;
    using SrcAT = typename A_TYPE::T;
    using SrcBT = typename B_TYPE::T;
    using DstT = typename C_TYPE::T;
    using BiasT = typename BIAS_TYPE::T;

    static constexpr bool IS_ACTIVE = IS_CLIENT || g_coreType != AscendC::AIV;
    static constexpr bool IS_SERVED = KIND.role == abi::MatmulRole::Client;

    ASCTWIN_API void Init(const TCubeTiling* cubeTiling,
                          ASCTWIN_UNUSED("a kernel has one TPipe") AscendC::TPipe* tpipe = nullptr)
    {
        ASCTWIN_MATMUL_CALL(init, reinterpret_cast<const abi::CubeTiling*>(cubeTiling));
    }

    ASCTWIN_API void SetSubBlockIdx(uint8_t subBlockIdx) { subBlock_ = subBlockIdx; }
    ASCTWIN_API uint8_t GetSubBlockIdx() const { return subBlock_; }

    ASCTWIN_API void SetOrgShape(int orgM, int orgN, int orgK) { SetOrgShape(orgM, orgN, orgK, orgK); }

    ASCTWIN_API void SetOrgShape(int orgM, int orgN, int orgKa, int orgKb, int orgKc = 0)
    {
        ASCTWIN_MATMUL_CALL(set_whole_shape, {orgM, orgN, orgKa}, orgKb, orgKc);
    }

    ASCTWIN_API void SetSingleShape(int singleM, int singleN, int singleK)
    {
        ASCTWIN_MATMUL_CALL(set_single_shape, apiName("SetSingleShape"), {singleM, singleN, singleK});
    }

    ASCTWIN_API void SetTail(int tailM = -1, int tailN = -1, int tailK = -1)
    {
        ASCTWIN_MATMUL_CALL(set_single_shape, apiName("SetTail"), {tailM, tailN, tailK});
    }

    ASCTWIN_API void SetTensorA(const TensorBase<SrcAT>& a, bool isTransposeA = false)
    {
        ASCTWIN_MATMUL_CALL(set_input, abi::MatmulSide::A, &describe(a), isTransposeA);
    }

    ASCTWIN_API void SetTensorB(const TensorBase<SrcBT>& b, bool isTransposeB = false)
    {
        ASCTWIN_MATMUL_CALL(set_input, abi::MatmulSide::B, &describe(b), isTransposeB);
    }

    ASCTWIN_API void SetTensorA(SrcAT aScalar)
    {
        ASCTWIN_MATMUL_CALL(set_scalar_input, abi::MatmulSide::A, static_cast<uint32_t>(toBits(aScalar)));
    }

    ASCTWIN_API void SetTensorB(SrcBT bScalar)
    {
        ASCTWIN_MATMUL_CALL(set_scalar_input, abi::MatmulSide::B, static_cast<uint32_t>(toBits(bScalar)));
    }

    ASCTWIN_API void SetBias(const TensorBase<BiasT>& bias) { ASCTWIN_MATMUL_CALL(set_bias, &describe(bias)); }
    ASCTWIN_API void DisableBias() { ASCTWIN_MATMUL_CALL(set_bias, nullptr); }
    ASCTWIN_API void ClearBias() { DisableBias(); }
    ASCTWIN_API void SetQuantScalar(uint64_t quantScalar) { ASCTWIN_MATMUL_CALL(set_quant_scalar, quantScalar); }

    ASCTWIN_API void SetQuantVector(const TensorBase<uint64_t>& quantTensor)
    {
        ASCTWIN_MATMUL_CALL(set_quant_vector, &describe(quantTensor));
    }

    ASCTWIN_API void SetSparseIndex(const Global<uint8_t>& index)
    {
        ASCTWIN_MATMUL_CALL(set_sparse_index, &describe(index));
    }

    ASCTWIN_API void SetHF32(bool enableHF32 = false, int32_t transMode = 0)
    {
        ASCTWIN_MATMUL_CALL(set_hf32, enableHF32, transMode);
    }

    ASCTWIN_API void SetUserDefInfo(uint64_t tilingPtr) { ASCTWIN_MATMUL_CALL(set_user_word, true, tilingPtr); }
    ASCTWIN_API void SetSelfDefineData(uint64_t dataPtr) { ASCTWIN_MATMUL_CALL(set_user_word, false, dataPtr); }
    ASCTWIN_API void SetBatchNum(int32_t batchA, int32_t batchB)
    {
        ASCTWIN_MATMUL_CALL(set_batch_counts, batchA, batchB);
    }

    ASCTWIN_API void SetNBatchOutNum(ASCTWIN_UNUSED("how many results leave L0C together changes none of them")
                                         int32_t count)
    {}

    ASCTWIN_API void SetLocalWorkspace(ASCTWIN_UNUSED("only chips whose vector unit converts the formats use it")
                                           const Local<uint8_t>& tmpBuffer)
    {}

    template <typename T>
    ASCTWIN_API void SetWorkspace(const Global<T>& addr)
    {
        ASCTWIN_MATMUL_CALL(set_workspace, &describe(addr));
    }

    template <typename T>
    ASCTWIN_API void SetWorkspace(__gm__ const T* addr, int size)
    {
        Global<T> workspace;
        workspace.SetGlobalBuffer(const_cast<T*>(addr), size);
        SetWorkspace(workspace);
    }

    template <bool sync = true>
    ASCTWIN_API bool Iterate(bool enPartialSum = false)
    {
        return IterateInto(sync, enPartialSum, nullptr);
    }

    template <bool sync = true, typename T>
    ASCTWIN_API bool Iterate(bool enPartialSum, const Local<T>& localCmatrix)
    {
        return IterateInto(sync, enPartialSum, &describe(localCmatrix));
    }

    template <bool sync = true>
    ASCTWIN_API void GetTensorC(const TensorBase<DstT>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false)
    {
        const abi::MatmulOutput output = {describe(c), enAtomic, enSequentialWrite};
        ASCTWIN_MATMUL_CALL(get_result, sync, true, &output, nullptr);
    }

    template <bool sync = true>
    ASCTWIN_API void GetTensorC(const Global<DstT>& gm, const Local<DstT>& co2Local, uint8_t enAtomic = 0,
                                bool enSequentialWrite = false)
    {
        const abi::MatmulOutput output = {describe(gm), enAtomic, enSequentialWrite};
        ASCTWIN_MATMUL_CALL(get_result, sync, true, &output, &describe(co2Local));
    }

    template <ASCTWIN_UNUSED("the device ignores it too") bool sync = true>
    ASCTWIN_API Global<DstT> GetTensorC(ASCTWIN_UNUSED("the device ignores it too") uint8_t enAtomic = 0,
                                        ASCTWIN_UNUSED("the device ignores it too") bool enSequentialWrite = false)
    {
        return Global<DstT>(abi::asctwin_matmul_parked_result(Handle(), apiName("GetTensorC"), nullptr));
    }

    ASCTWIN_API void AsyncGetTensorC(const Local<DstT>& c)
    {
        const abi::MatmulOutput output = {describe(c), 0, false};
        ASCTWIN_MATMUL_CALL(get_result, false, false, &output, nullptr);
    }

    ASCTWIN_API void WaitGetTensorC() { abi::asctwin_matmul_wait_for_fetch(); }

    template <bool sync = true>
    ASCTWIN_API void IterateAll(const TensorBase<DstT>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                                bool waitIterateAll = false, bool fakeMsg = false)
    {
        const abi::MatmulOutput output = {describe(c), enAtomic, enSequentialWrite};
        ASCTWIN_MATMUL_CALL(iterate_all, &output, WaitOf(sync, waitIterateAll), fakeMsg);
    }

    ASCTWIN_API void WaitIterateAll() { ASCTWIN_MATMUL_CALL(wait, apiName("WaitIterateAll")); }
    ASCTWIN_API void WaitIterateBatch() { ASCTWIN_MATMUL_CALL(wait, apiName("WaitIterateBatch")); }

    ASCTWIN_API void End()
    {
        if constexpr (IS_ACTIVE) {
            abi::asctwin_matmul_end(Handle());
        }
    }

protected:
    ASCTWIN_API uint32_t Handle()
    {
        if (handle_ == 0) {
            handle_ = abi::asctwin_matmul_create(&KIND);
        }
        return handle_;
    }

    ASCTWIN_API static constexpr abi::MatmulWait WaitOf(bool sync, bool later)
    {
        if (sync || KIND.role == abi::MatmulRole::Direct) {
            return abi::MatmulWait::Now;
        }
        return later ? abi::MatmulWait::Later : abi::MatmulWait::Never;
    }

private:
    ASCTWIN_API bool IterateInto(bool sync, bool adds, const abi::Tensor* into)
    {
        if constexpr (IS_ACTIVE) {
            return abi::asctwin_matmul_iterate(Handle(), sync, adds, into);
        } else {
            return false;
        }
    }

    uint32_t handle_ = 0;
    uint8_t subBlock_ = 0;
};

} // namespace asctwin

namespace AscendC {

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<nullptr, nullptr, nullptr>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
class MatmulImpl
    : public asctwin::MatmulObject<false, A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY> {
    using Base = asctwin::MatmulObject<false, A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY>;
    using Base::Handle;

public:
    using Base::IS_ACTIVE;

    ASCTWIN_API void IterateBatch(const asctwin::TensorBase<typename C_TYPE::T>& c, bool enPartialSum, uint8_t enAtomic,
                                  bool enSequentialWrite, uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0,
                                  ASCTWIN_UNUSED("the device ignores it too") uint32_t matrixStrideC = 0)
    {
        const asctwin::abi::MatmulBatch batch = {{0, 0}, {matrixStrideA, matrixStrideB}, enPartialSum};
        const asctwin::abi::MatmulOutput output = {asctwin::describe(c), enAtomic, enSequentialWrite};
        ASCTWIN_MATMUL_CALL(iterate_batch, &batch, &output, asctwin::abi::MatmulWait::Now);
    }
};

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<nullptr, nullptr, nullptr>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
class MatmulClient
    : public asctwin::MatmulObject<true, A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY> {
    using Base = asctwin::MatmulObject<true, A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY>;
    using Base::Handle;
    using Base::WaitOf;

public:
    using Base::IS_ACTIVE;
    using typename Base::DstT;

    template <bool sync = true, bool waitIterateBatch = false>
    ASCTWIN_API void IterateBatch(const asctwin::TensorBase<DstT>& c, uint32_t batchA, uint32_t batchB,
                                  bool enSequentialWrite, uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0,
                                  ASCTWIN_UNUSED("the device ignores it too") uint32_t matrixStrideC = 0,
                                  bool enPartialSum = false, uint8_t enAtomic = 0)
    {
        const asctwin::abi::MatmulBatch batch = {{batchA, batchB}, {matrixStrideA, matrixStrideB}, enPartialSum};
        const asctwin::abi::MatmulOutput output = {asctwin::describe(c), enAtomic, enSequentialWrite};
        ASCTWIN_MATMUL_CALL(iterate_batch, &batch, &output, WaitOf(sync, waitIterateBatch));
    }

    template <bool sync = true, bool waitIterateBatch = false>
    ASCTWIN_API void IterateNBatch(uint32_t batchLoop, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                                   uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0,
                                   ASCTWIN_UNUSED("the device ignores it too") uint32_t matrixStrideC = 0)
    {
        const asctwin::abi::MatmulBatch batch = {{batchA, batchB}, {matrixStrideA, matrixStrideB}, false};
        ASCTWIN_MATMUL_CALL(iterate_batches, batchLoop, &batch, enSequentialWrite, WaitOf(sync, waitIterateBatch));
    }

    template <ASCTWIN_UNUSED("the device ignores it too") bool sync = true>
    ASCTWIN_API GlobalTensor<DstT> GetBatchTensorC(
        uint32_t batchA, uint32_t batchB, ASCTWIN_UNUSED("the device ignores it too") bool enSequentialWrite = false)
    {
        const asctwin::abi::MatmulBatch batch = {{batchA, batchB}, {}, false};
        return GlobalTensor<DstT>(
            asctwin::abi::asctwin_matmul_parked_result(Handle(), asctwin::apiName("GetBatchTensorC"), &batch));
    }

    template <ASCTWIN_UNUSED("the device ignores it too") bool sync = true>
    ASCTWIN_API void GetBatchTensorC(const LocalTensor<DstT>& c, uint32_t batchA, uint32_t batchB,
                                     ASCTWIN_UNUSED("the device ignores it too") bool enSequentialWrite = false)
    {
        const asctwin::abi::MatmulBatch batch = {{batchA, batchB}, {}, false};
        ASCTWIN_MATMUL_CALL(get_batch_result, asctwin::apiName("GetBatchTensorC"), &batch, &asctwin::describe(c));
    }

    template <bool sync = true, typename... Args>
    ASCTWIN_API auto GetBatchC(const Args&... args)
    {
        return GetBatchTensorC<sync>(args...);
    }
};

} // namespace AscendC

#undef ASCTWIN_MATMUL_CALL
