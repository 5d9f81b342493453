#include "expression.hpp"

#include <array>
#include <charconv>

#include "names.hpp"
#include "term.hpp"

namespace gen {

namespace {

using kind = term::kind;

constexpr std::size_t longest_expression = 4096;
constexpr unsigned deepest_nesting = 64;
constexpr std::size_t most_other_registers = 7;

struct binary_operator {
  std::string_view text;
  int precedence;
};

// The longer spellings come first.
constexpr auto operators = std::to_array<binary_operator>({{"||", 1},
                                                           {"&&", 2},
                                                           {"==", 6},
                                                           {"!=", 6},
                                                           {"<=", 7},
                                                           {">=", 7},
                                                           {"<<", 8},
                                                           {">>", 8},
                                                           {"|", 3},
                                                           {"^", 4},
                                                           {"&", 5},
                                                           {"<", 7},
                                                           {">", 7},
                                                           {"+", 9},
                                                           {"-", 9},
                                                           {"*", 10},
                                                           {"/", 10}});

term literal(std::string code, std::uint64_t number) {
  return {std::move(code) + (number > INT32_MAX ? "U" : ""), kind::literal, {}, nullptr, number};
}

term number(const std::string& word) {
  if (const auto whole = parse_number(word)) {
    return literal(word.starts_with("0x") ? word : std::to_string(*whole), *whole);
  }
  double real = 0;
  const std::string_view digits = word;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), real);
  if (error != std::errc{} || end != digits.end() || word.find('.') == std::string::npos) {
    throw mistake{fmt::format("\"{}\" is not a number of up to 64 bits", word)};
  }
  return {word, kind::real};
}

class parser {
 public:
  parser(std::string_view text, formula& target, const reg& owner, const database& data)
      : text_{lower(text)}, target_{target}, owner_{owner}, data_{data} {}

  term parse() {
    if (text_.size() > longest_expression) {
      throw mistake{fmt::format("an expression is longer than the limit of {} characters",
                                longest_expression)};
    }
    term result = conditional();
    if (!rest().empty()) {
      expected("an operator");
    }
    return result;
  }

 private:
  std::string_view rest() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return std::string_view{text_}.substr(at_);
  }

  bool take(std::string_view token) {
    const bool found = rest().starts_with(token);
    at_ += found ? token.size() : 0;
    return found;
  }

  [[noreturn]] void expected(std::string_view what) const {
    throw mistake{fmt::format("expected {} at character {} of \"{:.200}\"", what, at_ + 1, text_)};
  }

  void require(std::string_view token) {
    if (!take(token)) {
      expected(token);
    }
  }

  term nested(term (parser::*part)()) {
    if (++depth_ > deepest_nesting) {
      throw mistake{
          fmt::format("an expression is nested deeper than the limit of {}", deepest_nesting)};
    }
    term result = (this->*part)();
    --depth_;
    return result;
  }

  term conditional() {
    term condition = chain(1);
    if (!take("?")) {
      return condition;
    }
    const term yes = nested(&parser::conditional);
    require(":");
    return choice(condition, yes, nested(&parser::conditional));
  }

  term chain(int lowest) {
    term left = primary();
    while (true) {
      const auto* const op = std::ranges::find_if(
          operators, [&](const binary_operator& each) { return rest().starts_with(each.text); });
      if (op == operators.end() || op->precedence < lowest) {
        return left;
      }
      take(op->text);
      left = binary(op->text, left, chain(op->precedence + 1));
    }
  }

  term parenthesised() {
    term inner = nested(&parser::conditional);
    require(")");
    return inner;
  }

  term primary() {
    for (const std::string_view op : {"!", "-"}) {
      if (take(op)) {
        return unary(op.front(), nested(&parser::primary));
      }
    }
    if (take("(")) {
      return parenthesised();
    }
    const bool is_input = take("$");
    const std::string word{
        rest().substr(0, rest().find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_."))};
    if (word.empty()) {
      expected("a field or a number");
    }
    at_ += word.size();
    if (is_input) {
      return input(word);
    }
    if (word == "pow2") {
      require("(");
      return {"@detail@pow2(" + as_real(parenthesised()).code + ')', kind::real};
    }
    return word.front() >= '0' && word.front() <= '9' ? number(word) : name(word);
  }

  term use(const operand& used, kind what, const enumeration* type = nullptr) {
    target_.operands.push_back(used);
    return {fmt::format("@{}@", target_.operands.size() - 1), what, {}, type};
  }

  term input(const std::string& word) {
    if (target_.value_text.empty() || (!target_.input.empty() && target_.input != word)) {
      throw mistake{"only a derived quantity can take a $number, and only one"};
    }
    target_.input = explicit_id(word);
    return use({operand::kind::input}, kind::real);
  }

  term name(const std::string& word) {
    const auto dot = word.rfind('.');
    if (dot == std::string::npos) {
      return part_of(owner_, word);
    }
    const std::string id = word.substr(dot + 1);
    const symbol found = find_symbol(data_, word.substr(0, dot), *target_.origin);
    if (found.as_register != nullptr) {
      return part_of(*found.as_register, id);
    }
    const enumeration& type = *found.as_enum;
    const auto constant = std::ranges::find(type.values, id, &enumerator::id);
    if (constant == type.values.end()) {
      throw mistake{fmt::format("the enumeration {} has no value \"{}\"", type.id, id)};
    }
    if (type.open) {
      return literal(fmt::format("{:#x}", constant->value), constant->value);
    }
    return use({operand::kind::enumerator, nullptr, nullptr, &type, &*constant}, kind::named,
               &type);
  }

  term part_of(const reg& holder, const std::string& id) {
    if (&holder != &owner_ && std::ranges::count(target_.others, &holder) == 0) {
      if (target_.others.size() == most_other_registers) {
        throw mistake{fmt::format("an expression uses more than the limit of {} other registers",
                                  most_other_registers)};
      }
      target_.others.push_back(&holder);
    }
    if (id == "raw" || id == "reserved") {
      return use({id == "raw" ? operand::kind::raw : operand::kind::reserved, &holder}, kind::wide);
    }
    const field* part = holder.find_field(id);
    if (part == nullptr) {
      throw mistake{fmt::format("{} has no field with the id \"{}\"", holder.name, id)};
    }
    const operand used{operand::kind::field, &holder, part};
    if (part->has_enum_type()) {
      return use(used, kind::named, part->type);
    }
    if (part->is_signed) {
      return use(used, kind::integer);
    }
    return use(used, part->width() == 1 ? kind::boolean : kind::narrow);
  }

  std::string text_;
  formula& target_;
  const reg& owner_;
  const database& data_;
  std::size_t at_ = 0;
  unsigned depth_ = 0;
};

}  // namespace

void compile(formula& target, const reg& owner, const enumeration* result, const database& data) {
  if (!target.value_text.empty()) {
    const term value = parser{target.value_text, target, owner, data}.parse();
    if (result != nullptr && (value.type != result || result->open)) {
      throw mistake{fmt::format("the value must be a field or enumerator of {}, or a ?: of them",
                                result->id)};
    }
    target.value = result != nullptr ? value.code : as_real(value).code;
  }
  if (!target.condition_text.empty()) {
    target.condition = as_boolean(parser{target.condition_text, target, owner, data}.parse()).code;
  }
  target.divides = (target.value + target.condition).find("@divide@") != std::string::npos;
}

std::string spell_out(const std::string& code, const formula& source, const spelling& names) {
  std::string result;
  std::size_t at = 0;
  for (std::size_t open = 0; (open = code.find('@', at)) != std::string::npos;) {
    const std::size_t close = code.find('@', open + 1);
    const std::string mark = code.substr(open + 1, close - open - 1);
    result.append(code, at, open - at);
    if (const auto index = parse_number(mark)) {
      result += names.of(source.operands.at(*index));
    } else {
      result += mark == "detail" ? names.detail : names.divider;
    }
    at = close + 1;
  }
  return result + code.substr(at);
}

}  // namespace gen
