// Builds an offcore mask that is known to be valid for its CPU model when the program compiles.
#pragma once

#include <cstdint>
#include <msrreg/core.hpp>
#include <type_traits>

namespace msrreg::perf::offcore {

namespace detail {

enum class part : std::uint8_t { request, supplier, snoop };

// Not constexpr, so a misplaced preset stops the compiler, which prints the name.
inline void value_is_empty_or_has_bits_of_another_part_of_the_mask() {}

template <part Kind, class Register>
constexpr std::uint64_t bits_of() {
  if constexpr (Kind == part::request) {
    return Register::requests.mask;
  } else {
    return Kind == part::supplier ? Register::suppliers.mask : Register::snoops.mask;
  }
}

template <part Kind, class Register, class Given>
constexpr std::uint64_t bits_in(Given given) {
  if constexpr (!std::is_same_v<typename Given::register_type, Register>) {
    static_assert(sizeof(Given) == 0, "msrreg: this part of the mask is for another CPU model");
    return 0;
  } else if constexpr (requires { given.raw; }) {
    if (given.raw == 0 || (given.raw & ~bits_of<Kind, Register>()) != 0) {
      value_is_empty_or_has_bits_of_another_part_of_the_mask();
    }
    return given.raw;
  } else {
    constexpr bool fits = (Given::mask & ~bits_of<Kind, Register>()) == 0;
    static_assert(fits || Kind != part::request, "msrreg: this field is not a request bit");
    static_assert(fits || Kind != part::supplier, "msrreg: this field is not a supplier bit");
    static_assert(fits || Kind != part::snoop, "msrreg: this field is not a snoop bit");
    return Given::mask;
  }
}

template <part Kind, class Register, class... Parts>
constexpr std::uint64_t gather(Parts... parts) {
  static_assert(sizeof...(Parts) > 0, "msrreg: a supplier or snoop part needs at least one bit");
  return (std::uint64_t{0} | ... | bits_in<Kind, Register>(parts));
}

template <class Register>
struct needs_snoop {
  std::uint64_t so_far;

  /// Takes snoop fields, and presets of `Register::snoop`.
  [[nodiscard]] consteval value<Register> snoop(auto... parts) const {
    return {so_far | gather<part::snoop, Register>(parts...)};
  }
};

template <class Register>
struct needs_response {
  std::uint64_t so_far;

  [[nodiscard]] constexpr value<Register> any_response() const {
    return {so_far | Register::any_response.mask};
  }

  /// Takes supplier fields, and presets of `Register::supplier`.
  [[nodiscard]] consteval needs_snoop<Register> supplier(auto... parts) const {
    return {so_far | gather<part::supplier, Register>(parts...)};
  }
};

}  // namespace detail

/// Takes request fields of one model's register, and presets of its `request` group. Go on with
/// `.any_response()` or `.supplier(...).snoop(...)`, which give the register's value.
template <class First>
[[nodiscard]] consteval auto request(First first, auto... rest) {
  using layout = typename First::register_type;
  return detail::needs_response<layout>{
      detail::gather<detail::part::request, layout>(first, rest...)};
}

}  // namespace msrreg::perf::offcore
