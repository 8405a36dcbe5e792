// Prototypes for the graph engine. The twin goes by `OpDef`, so these compile to nothing.
#pragma once

#include "register/op_impl_registry.h"

namespace asctwin {
namespace op {

struct GraphPrototype {
    constexpr GraphPrototype Skip() const { return *this; }
};

} // namespace op
} // namespace asctwin

#define REG_OP(type) ASCTWIN_GRAPH_ONLY constexpr auto asctwinGraphPrototype##type = ::asctwin::op::GraphPrototype()
#define INPUT(...) Skip()
#define OPTIONAL_INPUT(...) Skip()
#define DYNAMIC_INPUT(...) Skip()
#define OUTPUT(...) Skip()
#define DYNAMIC_OUTPUT(...) Skip()
#define ATTR(...) Skip()
#define REQUIRED_ATTR(...) Skip()
#define DATATYPE(...) Skip()
#define OP_END_FACTORY_REG(type) Skip();
