// What goes to standard error.
#pragma once

#include <stdexcept>
#include <string_view>

namespace cli {

constexpr int failure_status = 1;
constexpr int usage_status = 2;

/// Bad usage or input. Any other exception is a failure.
struct usage_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Each prints one line. Text from outside goes through `printable` or "{:?}" first.
void note(std::string_view text);
void warn(std::string_view text);
void complain(std::string_view text);

}  // namespace cli
