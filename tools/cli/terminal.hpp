// Colour, and text that cannot control a terminal.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace cli {

enum class style : std::uint8_t { plain, strong, faint, good, bad };

/// Colours only on a terminal, and not if NO_COLOR is set.
class painter {
 public:
  explicit painter(std::FILE* stream);

  [[nodiscard]] std::string operator()(style look, std::string_view text) const;
  [[nodiscard]] bool colours() const { return colours_; }

 private:
  bool colours_;
};

/// With control characters, quotes, backslashes and bytes that are not UTF-8 escaped as in C.
std::string printable(std::string_view text);

/// The same for a message or a line of a log, whose layout, quotes and backslashes stay.
std::string harmless(std::string_view text);

}  // namespace cli
