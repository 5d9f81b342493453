#include "terminal.hpp"

#include <fmt/color.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "messages.hpp"
#include "output_file.hpp"

namespace cli {

namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void say(style look, std::string_view label, std::string_view text) {
  flush_standard_output();
  const auto line = fmt::format("msrreg: {}{}\n", painter{stderr}(look, label), harmless(text));
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace

painter::painter(std::FILE* stream)
    : colours_{isatty(fileno(stream)) != 0 && environment("NO_COLOR").empty() &&
               environment("TERM") != "dumb"} {}

std::string painter::operator()(style look, std::string_view text) const {
  static constexpr std::array<fmt::text_style, 5> looks{
      fmt::text_style{}, fmt::emphasis::bold, fmt::emphasis::faint,
      fmt::fg(fmt::terminal_color::green), fmt::fg(fmt::terminal_color::yellow)};
  return colours_ && !text.empty()
             ? fmt::format(looks.at(static_cast<std::size_t>(look)), "{}", text)
             : std::string{text};
}

std::string printable(std::string_view text) {
  const std::string quoted = fmt::format("{:?}", text);
  return quoted.substr(1, quoted.size() - 2);
}

std::string harmless(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t kept = std::min(text.find_first_of("\n\t\"\\"), text.size());
    result.append(printable(text.substr(0, kept))).append(text.substr(kept, 1));
    text.remove_prefix(std::min(kept + 1, text.size()));
  }
  return result;
}

void note(std::string_view text) { say(style::faint, "note: ", text); }
void warn(std::string_view text) { say(style::bad, "warning: ", text); }
void complain(std::string_view text) { say(style::plain, "", text); }

}  // namespace cli
