// Prints a value by field, so that a failed test assertion names what differs.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <msrreg/core/value.hpp>

namespace msrreg {

namespace detail {

// Only C strings are sent: doctest prints to a stream whose type is incomplete in a test file.
template <class Stream>
void print_hex(Stream& out, std::uint64_t number) {
  char text[sizeof "0x" + 16] = {};  // NOLINT(*-c-arrays): spares <array>
  char* start = &text[sizeof text - 1];
  for (bool more = true; more; more = (number >>= 4) != 0) {
    *--start = "0123456789abcdef"[number & 0xf];
  }
  *--start = 'x';
  *--start = '0';
  out << static_cast<const char*>(start);
}

template <class Stream, class Number>
void print_field(Stream& out, const char* name, Number number) {
  out << " " << name << "=";
  if constexpr (std::is_signed_v<Number>) {
    if (number < 0) {
      out << "-";
      print_hex(out, 0 - static_cast<std::uint64_t>(std::int64_t{number}));
      return;
    }
  }
  print_hex(out, static_cast<std::uint64_t>(number));
}

}  // namespace detail

template <class Traits, class Register>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             value<Register> contents) {
  out << detail::name_of<Register>() << "(";
  detail::print_hex(out, contents.raw);
  out << ") {";
  Register::unpack_fields(
      [&](auto... fields) { (detail::print_field(out, fields.name, contents[fields]), ...); });
  if (detail::mask_of<Register> != 0 && contents.reserved() != 0) {
    detail::print_field(out, "reserved", contents.reserved());
  }
  return out << " }";
}

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             verdict result) {
  return out << (result ? "every rule holds" : result.broken_rule);
}

}  // namespace msrreg
