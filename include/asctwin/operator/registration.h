// An entry in the runtime's registry of operators.
#pragma once

#include "asctwin/abi.h"
#include "asctwin/unused.h"

namespace asctwin {
namespace op {

/// As a static variable, it keeps its entry for as long as its library is loaded.
class Registration {
public:
    explicit Registration(size_t number) : number_(number) {}

    /// The macros end in a builder, whose chained calls come first.
    template <typename Builder>
    Registration(const Builder& builder) : number_(builder.Register())
    {}

    Registration(Registration&& other) noexcept : number_(other.number_) { other.number_ = 0; }
    ~Registration() { abi::asctwin_withdraw(number_); }

private:
    size_t number_;
};

} // namespace op
} // namespace asctwin

#define ASCTWIN_REGISTRATION ASCTWIN_UNUSED("making it is what registers") static const ::asctwin::op::Registration
