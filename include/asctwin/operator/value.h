// The value of an attribute, as host code states it.
#pragma once

#include <string>
#include <utility>

#include "asctwin/operator/records.h"

namespace asctwin {
namespace op {

class Value {
    using Kind = abi::AttributeKind;

public:
    explicit Value(bool flag) : kind_(Kind::Bool), wholes_{flag} {}
    explicit Value(int64_t number) : kind_(Kind::Int), wholes_{number} {}
    explicit Value(float number) : kind_(Kind::Float), reals_{number} {}
    explicit Value(std::string text) : kind_(Kind::String), text_(std::move(text)) {}
    explicit Value(const char* text) : Value(std::string(text)) {}
    explicit Value(const std::vector<bool>& flags) : kind_(Kind::ListBool), wholes_(flags.begin(), flags.end()) {}
    explicit Value(std::vector<int64_t> numbers) : kind_(Kind::ListInt), wholes_(std::move(numbers)) {}
    explicit Value(std::vector<float> numbers) : kind_(Kind::ListFloat), reals_(std::move(numbers)) {}

    explicit Value(const std::vector<std::vector<int64_t>>& rows) : kind_(Kind::ListListInt)
    {
        for (const std::vector<int64_t>& row : rows) {
            wholes_.insert(wholes_.end(), row.begin(), row.end());
            rowLengths_.push_back(row.size());
        }
    }

    abi::ValueRecord Record() const
    {
        return {kind_, text_.c_str(), ListOf(wholes_), ListOf(reals_), ListOf(rowLengths_)};
    }

private:
    Kind kind_;
    std::string text_;
    std::vector<int64_t> wholes_;
    std::vector<float> reals_;
    std::vector<size_t> rowLengths_;
};

} // namespace op
} // namespace asctwin
