// Turns the database's expressions into C++.
#pragma once

#include <functional>
#include <string>

#include "model.hpp"

namespace gen {

/// Fills in the code and operands of `target`, a formula of `owner`. Its value becomes a `result`
/// or, without one, a double. Throws a mistake.
void compile(formula& target, const reg& owner, const enumeration* result, const database& data);

struct spelling {
  std::string detail;   ///< What names the namespace msrreg::detail, with its "::".
  std::string divider;  ///< A variable of type detail::divider.
  std::function<std::string(const operand&)> of;
};

/// The condition or value `code` of `source`, with its marks filled in.
std::string spell_out(const std::string& code, const formula& source, const spelling& names);

}  // namespace gen
