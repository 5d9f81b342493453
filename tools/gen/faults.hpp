// What is wrong with the input, and where.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace gen {

/// "file: register NAME: field NAME", as far as it is known.
using place = std::string;

/// Ends loading at once: the input is past a limit.
struct refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Without the control characters that a path or a name could send to the terminal.
inline std::string harmless(std::string line) {
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, '?');
  return line;
}

class fault_list {
 public:
  template <class... Args>
  void add(const place& where, fmt::format_string<Args...> format, Args&&... args) {
    lines_.push_back(harmless(where + ": " + fmt::format(format, std::forward<Args>(args)...)));
    if (lines_.size() == most) {
      throw refusal{fmt::format("stopped after {} faults", most)};
    }
  }

  [[nodiscard]] const std::vector<std::string>& lines() const { return lines_; }

 private:
  static constexpr std::size_t most = 10'000;
  std::vector<std::string> lines_;
};

}  // namespace gen
