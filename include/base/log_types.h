// The levels, kinds and modules of the host's log.
#pragma once

#include "asctwin/operator/dlog.h"

#define DLOG_NULL 4

#define DEBUG_LOG_MASK 0x00010000U
#define SECURITY_LOG_MASK 0x00100000U
#define RUN_LOG_MASK 0x01000000U
#define STDOUT_LOG_MASK 0x10000000U

#define MSG_LENGTH 1024

enum { DLOG_TYPE_DEBUG, DLOG_TYPE_RUN, DLOG_TYPE_MAX };

// Beside `OP`, the modules that operators and their programs log as.
enum {
    SLOG = 0,
    HCCL = 3,
    RUNTIME = 7,
    APP = 33,
    AICPU = 36,
    FE = 39,
    GE = 45,
    ASCENDCL = 48,
    TBE = 57,
    ASCENDCKERNEL = 69
};
