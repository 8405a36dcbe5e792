// What `run` can be asked to do.
#pragma once

enum Work { RIGHT, OVERRUN, RAW_OVERRUN, CRASH, TRAP, RECURSE, DEADLOCK, DIVIDE, SPIN, NO_RESULT, LARGE, LEAK };

enum { ANSWER = 42 };
