#include "numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <string>

#include "messages.hpp"

namespace cli {

namespace {

struct attempt {
  signed_number number{};
  std::errc fault{};
};

bool take(std::string_view& text, std::string_view lower, std::string_view upper) {
  const bool found = text.starts_with(lower) || text.starts_with(upper);
  text.remove_prefix(found ? lower.size() : 0);
  return found;
}

/// One of `separators` may stand between two digits.
attempt digits(std::string_view text, int base, bool negative, std::string_view separators) {
  std::string bare;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto separates = [&](std::size_t place) {
      return separators.find(text[place]) != std::string_view::npos;
    };
    if (!separates(at) || at == 0 || at + 1 == text.size() || separates(at - 1)) {
      bare += text[at];
    }
  }
  std::uint64_t size = 0;
  const char* const last = bare.data() + bare.size();
  const auto [end, fault] = std::from_chars(bare.data(), last, size, base);
  if (end != last || fault != std::errc{}) {
    return {{}, end != last ? std::errc::invalid_argument : fault};
  }
  if (negative && size > std::uint64_t{1} << 63) {
    return {{}, std::errc::result_out_of_range};
  }
  return {{negative ? 0 - size : size, negative && size != 0}};
}

attempt raw_number(std::string_view text, bool decimal) {
  text = trimmed(text);
  if (take(text, "0x", "0X") || !decimal) {
    return digits(text, 16, false, "-_'");
  }
  const bool negative = take(text, "-", "-");
  return digits(text, 10, negative, "_'");
}

signed_number require(const attempt& result, std::string_view text, std::string_view expected) {
  const std::string_view shown = text.substr(0, 80);
  if (result.fault == std::errc::result_out_of_range) {
    throw usage_error{fmt::format("{:?} does not fit in 64 bits", shown)};
  }
  if (result.fault != std::errc{}) {
    throw usage_error{fmt::format("{:?} is not {}", shown, expected)};
  }
  return result.number;
}

}  // namespace

std::uint64_t parse_raw(std::string_view text, bool decimal) {
  const std::string_view hex =
      text.starts_with('-') ? "a hex number; a negative one needs --decimal" : "a hex number";
  return require(raw_number(text, decimal), text, decimal ? "a decimal number" : hex).bits;
}

std::optional<std::uint64_t> try_parse_raw(std::string_view text, bool decimal) {
  const attempt result = raw_number(text, decimal);
  return result.fault == std::errc{} ? std::optional{result.number.bits} : std::nullopt;
}

void note_if_read_as_hex(std::string_view argument, bool decimal) {
  argument = trimmed(argument);
  if (!decimal && argument.find_first_not_of("0123456789") == std::string_view::npos &&
      try_parse_raw(argument) > 9U) {
    note(fmt::format("{0} was read as hex, 0x{0}", argument));
  }
}

signed_number parse_c_number(std::string_view text) {
  std::string_view rest = trimmed(text);
  const bool negative = take(rest, "-", "-");
  int base = rest.size() > 1 && rest.starts_with('0') ? 8 : 10;
  if (take(rest, "0x", "0X")) {
    base = 16;
  } else if (take(rest, "0b", "0B")) {
    base = 2;
  }
  return require(digits(rest, base, negative, "_'"), text, "a number such as 166 or 0xa6");
}

}  // namespace cli
