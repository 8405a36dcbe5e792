// Read before the first line of every source file: what the device's compiler knows with no #include.
#pragma once

#include "asctwin/address_sanitizer.h"
#include "asctwin/arch.h"
#include "asctwin/debug/autoload.h"
#include "asctwin/global_variable.h"
#include "asctwin/language.h"
#include "asctwin/launch.h"
#include "asctwin/narrowing.h"

// The toolchain defines it as the chip's name.
#ifdef ASCTWIN_CHIP

constexpr uint64_t ASC_UB_SIZE = asctwin::arch::UB.usableBytes;
constexpr uint64_t ASC_L1_SIZE = asctwin::arch::L1.usableBytes;
constexpr uint64_t ASC_L0A_SIZE = asctwin::arch::L0A.usableBytes;
constexpr uint64_t ASC_L0B_SIZE = asctwin::arch::L0B.usableBytes;
constexpr uint64_t ASC_L0C_SIZE = asctwin::arch::L0C.usableBytes;
constexpr uint64_t ASC_BT_SIZE = asctwin::arch::BT.usableBytes;

// Runs before the program's own constructors, which may already use the device.
__attribute__((constructor(101), nodebug)) static void asctwinLoads()
{
    asctwin::abi::asctwin_loads(ASCTWIN_CHIP, __FILE__);
}

// Runs after their destructors, while the lines of a library that is being unloaded can still be looked up.
__attribute__((destructor(101), nodebug)) static void asctwinUnloads() { asctwin::abi::asctwin_unloads(ASCTWIN_CHIP); }

#endif
