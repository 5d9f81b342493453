// A register's fields as a Boost.Hana sequence. It is built on demand, since it costs
// milliseconds of compile time a register.
#pragma once

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/unpack.hpp>
#include <cstddef>
#include <cstdint>
#include <msrreg/core.hpp>
#include <msrreg/detail/letters.hpp>

namespace msrreg {

/// From the highest bit down, those of every CPU model.
template <class Register>
inline constexpr auto fields_of = Register::unpack_fields(boost::hana::make_basic_tuple);

/// Calls `use(field, contents[field])` for each field.
template <class Register, class Use>
constexpr void for_each_field(value<Register> contents, Use use) {
  boost::hana::for_each(fields_of<Register>, [&](auto field) { use(field, contents[field]); });
}

/// Calls `use(field, before[field], after[field])` where they differ, and says how often.
template <class Register, class Use>
constexpr std::size_t for_each_difference(value<Register> before, value<Register> after, Use use) {
  std::size_t count = 0;
  for_each_field(before, [&](auto field, auto old) {
    if (old != after[field]) {
      use(field, old, after[field]);
      ++count;
    }
  });
  return count;
}

namespace detail {

template <std::size_t Size>
struct literal_name {
  char text[Size] = {};  // NOLINT(*-c-arrays): a template argument needs a structural type

  constexpr literal_name(const char (&given)[Size]) {  // NOLINT(*-c-arrays)
    for (std::size_t at = 0; at < Size; ++at) {
      text[at] = given[at];
    }
  }
};

struct name_search {
  std::size_t position = 0;
  std::size_t found = 0;
};

template <class Register>
constexpr name_search search_fields(std::string_view name) {
  name_search result;
  std::size_t position = 0;
  boost::hana::for_each(fields_of<Register>, [&](auto field) {
    if (same_letters(field.name, name)) {
      result = {position, result.found + 1};
    }
    ++position;
  });
  return result;
}

template <class Register, literal_name Name>
constexpr auto find_field() {
  constexpr name_search search = search_fields<Register>(Name.text);
  static_assert(search.found != 0, "msrreg: the register has no field with this name");
  static_assert(search.found < 2, "msrreg: several CPU models have a field with this name");
  return boost::hana::at_c<search.position>(fields_of<Register>);
}

template <class Register>
constexpr bool is_well_formed() {
  std::uint64_t covered = 0;
  std::uint64_t overlaid = 0;
  bool sound = true;
  boost::hana::for_each(fields_of<Register>, [&]<class Field>(Field field) {
    sound = sound && std::is_same_v<typename Field::register_type, Register> && Field::mask != 0 &&
            *field.name != '\0';
    overlaid |= covered & Field::mask;
    covered |= Field::mask;
  });
  if constexpr (requires { Register::overlaid_bits; }) {
    overlaid &= ~Register::overlaid_bits;
  }
  return sound && overlaid == 0;
}

}  // namespace detail

/// The field that the manual calls `Name`. Letter case and underscores do not count.
template <class Register, detail::literal_name Name>
inline constexpr auto field_named = detail::find_field<Register, Name>();

/// Whether each field is the register's own, has a name and bits, and overlaps no other outside
/// the register's `overlaid_bits`.
template <class Register>
inline constexpr bool well_formed = detail::is_well_formed<Register>();

}  // namespace msrreg
