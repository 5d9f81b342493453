// Numbers as people and tools write them. Each parser throws usage_error.
#pragma once

#include <cstdint>
#include <msrreg/detail/text.hpp>
#include <optional>
#include <string_view>

namespace cli {

using msrreg::detail::lowered;
using msrreg::detail::trimmed;

/// Hex with or without 0x, perhaps in groups. With `decimal`, what lacks 0x is decimal and may be
/// negative, which gives its two's complement.
std::uint64_t parse_raw(std::string_view text, bool decimal = false);

/// The same, but empty instead of throwing.
std::optional<std::uint64_t> try_parse_raw(std::string_view text, bool decimal = false);

/// Says that an argument was read as hex, if it looks decimal and that matters.
void note_if_read_as_hex(std::string_view argument, bool decimal = false);

struct signed_number {
  std::uint64_t bits;  ///< Two's complement.
  bool negative;
};

/// As in C: 166, 0xa6, 0246, 0b1010, -3.
signed_number parse_c_number(std::string_view text);

}  // namespace cli
