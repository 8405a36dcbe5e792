// Checks that go on after a failure, and say `ok` at the end if there was none.
#pragma once

#include <cstdio>

static int failures = 0;

#define EXPECT(...) static_cast<void>((__VA_ARGS__) || (std::printf("line %d: %s\n", __LINE__, #__VA_ARGS__), ++failures))
#define SUCCEEDS(...) EXPECT((__VA_ARGS__) == 0)

inline int Verdict() { return failures > 0 || std::puts("ok") < 0; }
