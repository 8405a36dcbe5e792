// Marks a parameter that a call takes and does not pass on. The reason says why no result can depend on it.
#pragma once

#define ASCTWIN_UNUSED(reason) [[maybe_unused]]
