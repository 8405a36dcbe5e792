// The host's side of the high-level API: tiling structs, and the functions that fill them.
#pragma once

// Operators count on these arriving with it.
#include <array>
#include <functional>
#include <unordered_set>

#include "asctwin/library/host/filter.h"
#include "asctwin/library/host/math.h"
#include "asctwin/library/host/normalise.h"
#include "asctwin/library/host/quantise.h"
#include "asctwin/library/host/reduce.h"
#include "asctwin/library/host/reshape.h"
#include "asctwin/library/host/softmax.h"
#include "asctwin/library/host/sort.h"
#include "asctwin/matmul/host.h"
#include "graph/tensor.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"
