// Pieces of C++ with their types. Every conversion is written out, so no compiler warns.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model.hpp"

namespace gen {

struct term {
  enum class kind : std::uint8_t {
    boolean,
    literal,  ///< A whole number, as written.
    narrow,   ///< Unsigned, but C++ may promote it to int.
    wide,     ///< std::uint64_t.
    integer,  ///< A signed field.
    named,    ///< Of the enumeration `type`.
    real,
  };

  std::string code;
  kind what;
  std::string_view op = {};  ///< The outermost operator, if it may need parentheses.
  const enumeration* type = nullptr;
  std::uint64_t number = 0;  ///< Of a literal.
};

term as_boolean(const term& value);
term as_real(const term& value);

/// Throws a mistake for a real number, as `binary` does.
term as_wide(const term& value);

term unary(char op, const term& value);
term binary(std::string_view op, const term& left, const term& right);
term choice(const term& condition, const term& yes, const term& no);

}  // namespace gen
