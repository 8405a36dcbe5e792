// Data types and formats as template keys name them.
#pragma once

#include "asctwin/codes.h"

#define ASCTWIN_ENUMERATOR(name, code, bits) C_DT_##name = (code),
enum C_DataType { ASCTWIN_DATA_TYPES(ASCTWIN_ENUMERATOR) };
#undef ASCTWIN_ENUMERATOR

#define ASCTWIN_ENUMERATOR(suffix, code) C_FORMAT##suffix = (code),
enum C_Format { ASCTWIN_FORMATS(ASCTWIN_ENUMERATOR) };
#undef ASCTWIN_ENUMERATOR
