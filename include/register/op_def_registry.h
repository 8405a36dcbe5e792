#pragma once

#include "register/op_def.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

namespace asctwin::op {

/// Prototypes are made on first use, when the constants of every source file have been initialised.
class Prototypes {
public:
    using Maker = ops::OpDef (*)();

    static bool Add(Maker maker) { return Makers().push_back(maker), true; }

    static const std::vector<ops::OpDef>& All()
    {
        static std::vector<ops::OpDef> made;
        while (made.size() < Makers().size()) {
            made.push_back(Makers()[made.size()]());
        }
        return made;
    }

private:
    static std::vector<Maker>& Makers()
    {
        static std::vector<Maker> makers;
        return makers;
    }
};

} // namespace asctwin::op

#define OP_ADD(type, ...)                              \
    ASCTWIN_UNUSED("making it registers the operator") \
    static const bool asctwinPrototype##type =         \
        ::asctwin::op::Prototypes::Add([]() -> ::ops::OpDef { return type(#type); })
