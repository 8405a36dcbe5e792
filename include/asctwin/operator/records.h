// How the classes of host code lend their contents to the runtime, and look at the runtime's.
#pragma once

#include <cstring>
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

/// A list of plain records. All kinds share one vector's code, since each further one slows the build of every
/// operator.
template <typename T>
class Items {
public:
    Items() = default;

    template <typename Range>
    explicit Items(const Range& range)
    {
        for (const auto& item : range) {
            Add(item);
        }
    }

    void Add(const T& item)
    {
        words_.resize((count_ + 1) * sizeof(T) / sizeof(uint64_t) + 1);
        std::memcpy(reinterpret_cast<char*>(words_.data()) + count_++ * sizeof(T), &item, sizeof(T));
    }

    /// Of a temporary, it lives to the end of the statement.
    abi::HostList<T> List() const { return {reinterpret_cast<const T*>(words_.data()), count_}; }

private:
    std::vector<uint64_t> words_;
    size_t count_ = 0;
};

template <typename Builders>
auto RecordsOf(const Builders& builders) -> Items<decltype(builders.front().Record())>
{
    Items<decltype(builders.front().Record())> records;
    for (const auto& builder : builders) {
        records.Add(builder.Record());
    }
    return records;
}

/// `std::bit_cast`, which older compilers lack.
template <typename To, typename From>
To SameBytes(const From& from)
{
    static_assert(sizeof(To) == sizeof(From), "the two have to be laid out alike");
    To to;
    std::memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(To));
    return to;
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
