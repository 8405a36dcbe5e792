// The host's 16-bit floats, as the operator libraries name them.
#pragma once

#include "opdev/bfloat16.h"
#include "opdev/fp16_t.h"

namespace Ops {
namespace Base {
using op::bfloat16;
using op::fp16_t;
} // namespace Base
} // namespace Ops
