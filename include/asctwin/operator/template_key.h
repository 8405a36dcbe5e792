// The declarations of a kernel's template arguments, from which the runtime makes a tiling key.
#pragma once

#include <algorithm> // Operators count on it.
#include <cstdint>

#include "asctwin/operator/log.h"
#include "asctwin/operator/records.h"

constexpr uint64_t INVALID_TILING_KEY = ~uint64_t{0};

namespace asctwin {
namespace op {

/// Stands in a declaration for whatever type or format a tensor has.
constexpr uint64_t kOfTensor = ~uint64_t{0};

/// A value of any integer or enum type. Declarations pass these in braces, which allow a comma at the end.
struct KeyValue {
    uint64_t number;

    template <typename T>
    KeyValue(T value) : number(static_cast<uint64_t>(value))
    {}
    operator uint64_t() const { return number; }
};

class KeyField {
public:
    KeyField(const char* name, abi::KeyCoding coding, std::initializer_list<KeyValue> numbers)
        : name_(name), coding_(coding), numbers_(numbers)
    {}

    abi::KeyFieldRecord Record() const { return {name_, coding_, numbers_.List()}; }

private:
    const char* name_;
    abi::KeyCoding coding_;
    Items<uint64_t> numbers_;
};

inline uint64_t EncodeKey(abi::LogOrigin origin, const std::vector<KeyField>& fields,
                          std::initializer_list<KeyValue> values)
{
    return abi::asctwin_encode_key(origin, RecordsOf(fields).List(), Items<uint64_t>(values).List());
}

} // namespace op
} // namespace asctwin
