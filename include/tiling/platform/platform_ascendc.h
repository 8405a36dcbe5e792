// What a tiling function may ask about the chip.
#pragma once

#include <cstdint>
#include <mutex> // Operators count on it.

#include "asctwin/operator/log.h"
#include "platform/platform_infos_def.h"
#include "platform/soc_spec.h"

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND950,
    ASCEND910_55,
    AS31XM1,
    ASCEND031,
    ASCEND035,
    ASCEND310,
    ASCEND610,
    ASCEND610Lite,
    ASCEND910_93,
    BS9SX1A,
    BS9SX2A,
    HI3796CV300CS,
    HI3796CV300ES,
    MC61AM21A,
    MC62,
    SD3403,
    KIRINX90,
    KIRIN9030,
    MC32DM11A,
    ASCEND350,
    ASCEND910_95 = ASCEND950,
    RESERVED_VERSION = 99999,
};

class PlatformAscendC {
public:
    explicit PlatformAscendC(const fe::PlatFormInfos* platform) : facts_(platform->Facts()) {}

    const asctwin::abi::Platform& Facts() const { return facts_; }
    uint32_t GetCoreNum() const { return facts_.cores; }
    uint32_t GetCoreNumAic() const { return facts_.cube_cores; }
    uint32_t GetCoreNumAiv() const { return facts_.vector_cores; }
    uint32_t GetCoreNumVector() const { return facts_.extra_vector_cores; }
    uint32_t GetVecRegLen() const { return facts_.vector_register_bytes; }
    NpuArch GetCurNpuArch() const { return static_cast<NpuArch>(facts_.npu_arch); }

    /// An Atlas A3 answers as an Atlas A2 does.
    SocVersion GetSocVersion() const { return static_cast<SocVersion>(facts_.soc_version); }

    void GetCoreMemSize(const CoreMemType& type, uint64_t& size) const
    {
        size = type < CoreMemType::RESERVED ? facts_.usable_bytes[static_cast<int>(type)] : 0;
    }

    /// In bytes per cycle and core.
    void GetCoreMemBw(const CoreMemType& type, uint64_t& bandwidth) const
    {
        bandwidth = type < CoreMemType::RESERVED ? facts_.bytes_per_cycle[static_cast<int>(type)] : 0;
    }

    void ReserveLocalMemory(ReservedSize size)
    {
        asctwin::abi::asctwin_reserve_ub(&facts_, static_cast<uint32_t>(size));
    }

    uint32_t GetLibApiWorkSpaceSize() const { return facts_.system_workspace_bytes; }
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return facts_.group_workspace_bytes; }
    uint32_t GetResCubeGroupWorkSpaceSize() const { return facts_.group_workspace_bytes; }

    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const
    {
        return asctwin::abi::asctwin_blocks_for_slices(ASCTWIN_HERE, slices, cubeCores, vectorCores);
    }

    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const
    {
        return CalcTschNumBlocks(slices, cubeCores, vectorCores);
    }

private:
    asctwin::abi::Platform facts_;
};

class PlatformAscendCManager {
public:
    /// Only the first call's name counts, as in the vendor's library.
    static PlatformAscendC* GetInstance(const char* soc = nullptr)
    {
        static const fe::PlatFormInfos infos(soc);
        static PlatformAscendC platform(&infos);
        return &platform;
    }
};

} // namespace platform_ascendc
