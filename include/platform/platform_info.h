// The chip's name, for host code that has no tiling context to ask.
#pragma once

#include "asctwin/unused.h"
#include "platform/platform_infos_def.h"

namespace fe {

struct StrInfo {
    std::string short_soc_version;
};

struct PlatformInfo {
    StrInfo str_info;
};

struct OptionalInfo {
    std::string soc_version;
};

class PlatformInfoManager {
public:
    static PlatformInfoManager& Instance()
    {
        static PlatformInfoManager manager;
        return manager;
    }

    static PlatformInfoManager& GeInstance() { return Instance(); }
    void SetOptionalCompilationInfo(ASCTWIN_UNUSED("only the compiling of a graph uses it")
                                        const OptionalInfos& options)
    {}

    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& platform, OptionalInfo& optional) const
    {
        const PlatFormInfos chip;
        chip.GetPlatformRes("version", "Short_SoC_version", platform.str_info.short_soc_version);
        chip.GetPlatformRes("version", "SoC_version", optional.soc_version);
        return 0;
    }
};

} // namespace fe
