// A stable sort for short lists. libstdc++ 12's own makes clang 19 warn, in users' builds too.
#pragma once

#include <algorithm>
#include <functional>

namespace msrreg::detail {

template <class List, class Key>
void put_largest_first(List& list, Key key) {
  for (auto next = list.begin(); next != list.end(); ++next) {
    std::rotate(std::ranges::upper_bound(list.begin(), next, key(*next), std::greater{}, key), next,
                next + 1);
  }
}

}  // namespace msrreg::detail
