// Marks a parameter that a call takes and does not pass on. The reason says why no result can depend on it.
#pragma once

// A template parameter does not take the standard attribute.
#define ASCTWIN_UNUSED(reason) __attribute__((unused))
