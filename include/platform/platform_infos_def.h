// The facts of the chip, as a tiling context hands them out.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "asctwin/operator/records.h"

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
public:
    /// With no name, the chip of this run.
    explicit PlatFormInfos(const char* soc = nullptr) : facts_(asctwin::abi::asctwin_platform(soc)) {}

    const asctwin::abi::Platform& Facts() const { return facts_; }
    uint32_t GetCoreNum() const { return facts_.cores; }
    uint32_t GetCoreNumWithLock() const { return GetCoreNum(); }
    void SetCoreNum(uint32_t cores) { facts_.cores = cores; }
    void SetCoreNumByCoreType(const std::string& type)
    {
        asctwin::abi::asctwin_count_cores_of_type(&facts_, type.c_str());
    }

    /// Forgets the chip, for a unit test to describe its own.
    bool Init() { return asctwin::abi::asctwin_describe_platform(&facts_), true; }

    void SetPlatformRes(const std::string& section, const std::map<std::string, std::string>& entries)
    {
        asctwin::op::Items<asctwin::abi::SettingRecord> records;
        for (const auto& entry : entries) {
            records.Add({entry.first.c_str(), entry.second.c_str()});
        }
        asctwin::abi::asctwin_set_platform_section(&facts_, section.c_str(), records.List());
    }

    void SetPlatformResWithLock(const std::string& section, const std::map<std::string, std::string>& entries)
    {
        SetPlatformRes(section, entries);
    }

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
        const auto read = [&](size_t capacity) {
            return asctwin::abi::asctwin_platform_entry(&facts_, section.c_str(), key.c_str(),
                                                        reinterpret_cast<uint8_t*>(&value[0]), capacity);
        };
        const int64_t length = read(0);
        if (length >= 0) {
            value.resize(length);
            read(length);
        }
        return length >= 0;
    }

    bool GetPlatformResWithLock(const std::string& section, const std::string& key, std::string& value) const
    {
        return GetPlatformRes(section, key, value);
    }

private:
    asctwin::abi::Platform facts_;
};

/// The options of a graph's compiler.
class OptionalInfos {
public:
    bool Init() { return socVersion_.clear(), true; }
    void SetSocVersion(const std::string& name) { socVersion_ = name; }
    std::string GetSocVersion() const { return socVersion_; }

private:
    std::string socVersion_;
};

} // namespace fe
