// The facts of the chip, as a tiling context hands them out.
#pragma once

#include <cstdint>
#include <string>

#include "asctwin/abi.h"

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
public:
    /// With no name, the chip of this run.
    explicit PlatFormInfos(const char* soc = nullptr) : facts_(asctwin::abi::asctwin_platform(soc)) {}

    const asctwin::abi::Platform& Facts() const { return facts_; }
    uint32_t GetCoreNum() const { return facts_.vector_cores; }

    uint32_t GetCoreNumByType(const std::string& type) const
    {
        return asctwin::abi::asctwin_cores_of_type(&facts_, type.c_str());
    }

    void GetLocalMemSize(const LocalMemType& type, uint64_t& size) const
    {
        size = type < LocalMemType::RESERVED ? facts_.memory_bytes[static_cast<int>(type)] : 0;
    }

    /// False if the chip has no such entry. One that the twin does not know is a finding too.
    bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const
    {
        asctwin::abi::PlatformText text;
        const bool known = asctwin::abi::asctwin_platform_entry(&facts_, section.c_str(), key.c_str(), &text);
        if (known) {
            value = reinterpret_cast<const char*>(text.letters);
        }
        return known;
    }

    bool GetPlatformResWithLock(const std::string& section, const std::string& key, std::string& value) const
    {
        return GetPlatformRes(section, key, value);
    }

private:
    asctwin::abi::Platform facts_;
};

} // namespace fe
