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
    explicit Value(bool flag) : kind_(Kind::Bool) { wholes_.Add(flag); }
    explicit Value(int64_t number) : kind_(Kind::Int) { wholes_.Add(number); }
    explicit Value(float number) : kind_(Kind::Float) { reals_.Add(number); }
    explicit Value(std::string text) : kind_(Kind::String), text_(std::move(text)) {}
    explicit Value(const char* text) : Value(std::string(text)) {}
    explicit Value(const std::vector<bool>& flags) : kind_(Kind::ListBool), wholes_(flags) {}
    explicit Value(const std::vector<int64_t>& numbers) : kind_(Kind::ListInt), wholes_(numbers) {}
    explicit Value(const std::vector<float>& numbers) : kind_(Kind::ListFloat), reals_(numbers) {}

    explicit Value(const std::vector<std::vector<int64_t>>& rows) : kind_(Kind::ListListInt)
    {
        for (const std::vector<int64_t>& row : rows) {
            for (const int64_t number : row) {
                wholes_.Add(number);
            }
            rowLengths_.Add(row.size());
        }
    }

    abi::ValueRecord Record() const
    {
        return {kind_, text_.c_str(), wholes_.List(), reals_.List(), rowLengths_.List()};
    }

private:
    Kind kind_;
    std::string text_;
    Items<int64_t> wholes_;
    Items<float> reals_;
    Items<size_t> rowLengths_;
};

} // namespace op
} // namespace asctwin
