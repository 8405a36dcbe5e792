// A graph's fallback, which is not built: it needs headers that the twin lacks.
#include "exe_graph/runtime/op_execute_context.h"
#include "register/op_impl_registry.h"

IMPL_OP(Sevens).OpExecuteFunc([](gert::OpExecuteContext*) { return ge::GRAPH_SUCCESS; });
