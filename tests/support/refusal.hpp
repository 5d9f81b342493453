#pragma once

#include <msrreg/error.hpp>
#include <stdexcept>
#include <string_view>

namespace test {

/// The error that `attempt` throws. If it throws none, the test case fails.
template <class Attempt>
msrreg::error refusal(Attempt attempt) {
  try {
    static_cast<void>(attempt());
  } catch (const msrreg::error& refused) {
    return refused;
  }
  throw std::logic_error("expected an msrreg::error");
}

inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace test
