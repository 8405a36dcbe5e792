// How the classes of host code lend their contents to the runtime, and look at the runtime's.
#pragma once

#include <vector>

#include "asctwin/abi.h"

namespace asctwin {
namespace op {

/// Of a temporary, it lives to the end of the statement.
template <typename T>
abi::HostList<T> ListOf(const std::vector<T>& items)
{
    return {items.data(), items.size()};
}

template <typename Builders>
auto RecordsOf(const Builders& builders) -> std::vector<decltype(builders.front().Record())>
{
    std::vector<decltype(builders.front().Record())> records;
    records.reserve(builders.size());
    for (const auto& builder : builders) {
        records.push_back(builder.Record());
    }
    return records;
}

/// The same bytes as a class of the vendor's, or as the runtime's record that it consists of.
template <typename To, typename From>
To* ViewAs(From* from)
{
    static_assert(sizeof(To) == sizeof(From) && alignof(To) == alignof(From), "the two have to be laid out alike");
    return reinterpret_cast<To*>(from);
}

} // namespace op
} // namespace asctwin
