#include "term.hpp"

#include "names.hpp"

namespace gen {

namespace {

using kind = term::kind;

bool is_logical(std::string_view op) { return op == "&&" || op == "||"; }

bool is_comparison(std::string_view op) {
  return op == "==" || op == "!=" || op == "<" || op == "<=" || op == ">" || op == ">=";
}

bool is_fractional(const term& value) {
  return value.what == kind::real || value.what == kind::integer;
}

bool same_enum(const term& left, const term& right) {
  return left.what == kind::named && right.what == kind::named && left.type == right.type;
}

std::string enclosed(const term& value) {
  return value.op.empty() ? value.code : '(' + value.code + ')';
}

term infix(std::string_view op, const term& left, const term& right, kind result) {
  const auto side = [&](const term& value, bool chains) {
    const bool bare = (chains && value.op == op) || (is_logical(op) && is_comparison(value.op));
    return bare ? value.code : enclosed(value);
  };
  return {fmt::format("{} {} {}", side(left, !is_comparison(op)), op, side(right, is_logical(op))),
          result, op};
}

term call(std::string_view function, kind result, const std::string& arguments) {
  return {fmt::format("{}({})", function, arguments), result};
}

term as_unsigned(const term& value) {
  return value.what == kind::literal || value.what == kind::narrow ? value : as_wide(value);
}

term compare(std::string_view op, const term& left, const term& right) {
  if (same_enum(left, right) ||
      (left.what == kind::boolean && right.what == kind::boolean && (op == "==" || op == "!="))) {
    return infix(op, left, right, kind::boolean);
  }
  if (is_fractional(left) || is_fractional(right)) {
    return infix(op, as_real(left), as_real(right), kind::boolean);
  }
  return infix(op, as_unsigned(left), as_unsigned(right), kind::boolean);
}

}  // namespace

term as_boolean(const term& value) {
  return value.what == kind::boolean ? value : compare("!=", value, {"0", kind::literal});
}

term as_real(const term& value) {
  if (value.what == kind::literal) {
    return {fmt::format("{}.0", value.number), kind::real};
  }
  return value.what == kind::real ? value : call("@detail@real", kind::real, value.code);
}

term as_wide(const term& value) {
  if (value.what == kind::real) {
    throw mistake{"a whole number is needed where +, -, *, / or pow2 gives a real one"};
  }
  return value.what == kind::wide ? value : call("@detail@whole", kind::wide, value.code);
}

term unary(char op, const term& value) {
  if (op == '!') {
    return value.what == kind::boolean ? term{'!' + enclosed(value), kind::boolean}
                                       : compare("==", value, {"0", kind::literal});
  }
  return {'-' + enclosed(as_real(value)), kind::real, "negation"};
}

term binary(std::string_view op, const term& left, const term& right) {
  if (is_logical(op)) {
    return infix(op, as_boolean(left), as_boolean(right), kind::boolean);
  }
  if (is_comparison(op)) {
    return compare(op, left, right);
  }
  if (op == "<<" || op == ">>") {
    return call(op == "<<" ? "@detail@shift_left" : "@detail@shift_right", kind::wide,
                as_unsigned(left).code + ", " + as_unsigned(right).code);
  }
  if (op == "&" || op == "|" || op == "^") {
    return infix(op, as_wide(left), as_unsigned(right), kind::wide);
  }
  if (op == "/" && (right.what != kind::literal || right.number == 0)) {
    return call("@divide@", kind::real, as_real(left).code + ", " + as_real(right).code);
  }
  return infix(op, as_real(left), as_real(right), kind::real);
}

term choice(const term& condition, const term& yes, const term& no) {
  const auto convert = [&](const term& arm) {
    if (same_enum(yes, no) || (yes.what == kind::boolean && no.what == kind::boolean)) {
      return arm;
    }
    return is_fractional(yes) || is_fractional(no) ? as_real(arm) : as_wide(arm);
  };
  const term first = convert(yes);
  const term test = as_boolean(condition);
  return {fmt::format("{} ? {} : {}", test.op == "?" ? enclosed(test) : test.code, enclosed(first),
                      convert(no).code),
          first.what, "?", first.type};
}

}  // namespace gen
