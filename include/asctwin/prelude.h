// Read before the first line of every source file: what the device's compiler knows with no #include.
#pragma once

#include "asctwin/address_sanitizer.h"
#include "asctwin/debug/autoload.h"
#include "asctwin/global_variable.h"
#include "asctwin/language.h"
#include "asctwin/launch.h"
#include "asctwin/narrowing.h"

// The toolchain defines these macros from the chip's data.
#ifdef ASCTWIN_CHIP

constexpr uint64_t ASC_UB_SIZE = ASCTWIN_BYTES_UB;
constexpr uint64_t ASC_L1_SIZE = ASCTWIN_BYTES_L1;
constexpr uint64_t ASC_L0A_SIZE = ASCTWIN_BYTES_L0A;
constexpr uint64_t ASC_L0B_SIZE = ASCTWIN_BYTES_L0B;
constexpr uint64_t ASC_L0C_SIZE = ASCTWIN_BYTES_L0C;
constexpr uint64_t ASC_BT_SIZE = ASCTWIN_BYTES_BT;

// Runs before the program's own constructors, which may already use the device.
__attribute__((constructor(101), nodebug)) static void asctwinNameChip()
{
    asctwin::abi::asctwin_compiled_for(ASCTWIN_CHIP, __FILE__);
}

#endif
