#pragma once

#include <array>
#include <climits>
#include <cstdlib>
#include <optional>
#include <string>

namespace msrreg::detail {

/// The absolute path without links, as the kernel reports it. Empty, with errno set, on failure.
inline std::optional<std::string> real_path(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  if (::realpath(path.c_str(), resolved.data()) == nullptr) {
    return std::nullopt;
  }
  return resolved.data();
}

}  // namespace msrreg::detail
