// Comparing names as people type them.
#pragma once

#include <initializer_list>
#include <string_view>

namespace msrreg::detail {

constexpr char lower_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// Equal but for letter case and punctuation: "Sandy Bridge-EP" is "sandybridge-ep".
constexpr bool same_letters(std::string_view left, std::string_view right) {
  while (true) {
    for (std::string_view* side : {&left, &right}) {
      while (side->starts_with('-') || side->starts_with('_') || side->starts_with(' ')) {
        side->remove_prefix(1);
      }
    }
    if (left.empty() || right.empty() || lower_case(left.front()) != lower_case(right.front())) {
      return left.empty() && right.empty();
    }
    left.remove_prefix(1);
    right.remove_prefix(1);
  }
}

}  // namespace msrreg::detail
