// `std::make_integer_sequence`, for the headers that host code may read as C++11.
#pragma once

#include "asctwin/unused.h"

namespace asctwin {

template <ASCTWIN_UNUSED("a function deduces them") int... INDEX>
struct Indices {};

template <int COUNT, int... INDEX>
struct IndicesBelow : IndicesBelow<COUNT - 1, COUNT - 1, INDEX...> {};

template <int... INDEX>
struct IndicesBelow<0, INDEX...> : Indices<INDEX...> {};

} // namespace asctwin
