// The field=value arguments of `encode` and `write`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tables.hpp"

namespace cli {

struct field_settings {
  std::uint64_t raw = 0;
  std::uint64_t mask = 0;                     ///< The bits that were named.
  std::vector<const db::field_info*> fields;  ///< In each layout that has them.
};

/// Throws usage_error, also where the result would depend on the CPU model.
field_settings parse_settings(const db::match& target, const std::vector<std::string>& arguments);

}  // namespace cli
