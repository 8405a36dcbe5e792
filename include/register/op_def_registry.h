#pragma once

#include "register/op_def.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

#define OP_ADD(type, ...)                                                                   \
    ASCTWIN_REGISTRATION asctwinPrototype##type(::asctwin::abi::asctwin_register_prototype( \
        [](void* asctwinDefinition) { static_cast<const ::ops::OpDef&>(type(#type)).Define(asctwinDefinition); }))
