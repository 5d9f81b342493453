#pragma once

#include <msrreg/device/access.hpp>
#include <optional>

namespace test {

/// Empty if `attempt` succeeds.
template <class Attempt>
std::optional<msrreg::device_fault> fault_of(Attempt attempt) {
  try {
    static_cast<void>(attempt());
  } catch (const msrreg::device_error& failed) {
    return failed.fault();
  }
  return std::nullopt;
}

}  // namespace test
