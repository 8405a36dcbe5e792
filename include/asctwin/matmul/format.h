// How a matrix lies in memory.
#pragma once

#include "asctwin/numbering.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };

// In the order of the runtime's `BatchLayout`.
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
ASCTWIN_SAME_NUMBER(LayoutMode::NONE, BatchLayout::None);
ASCTWIN_SAME_NUMBER(LayoutMode::BSNGD, BatchLayout::Bsngd);
ASCTWIN_SAME_NUMBER(LayoutMode::SBNGD, BatchLayout::Sbngd);
ASCTWIN_SAME_NUMBER(LayoutMode::BNGS1S2, BatchLayout::Bngs1s2);
ASCTWIN_SAME_NUMBER(LayoutMode::NORMAL, BatchLayout::Normal);

namespace AscendC {
using ::CubeFormat, ::LayoutMode;
} // namespace AscendC
