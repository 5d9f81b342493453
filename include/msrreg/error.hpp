// The one exception that the library throws.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

namespace msrreg {

/// Why something failed, in words. Neither part ends in a full stop.
struct explanation {
  std::string rule;    ///< The rule that was broken; empty if it is not known.
  std::string remedy;  ///< What to do about it; empty if nothing helps.
};

/// `what()` reads "ACTION: RULE (ERRNO TEXT); REMEDY", without the parts that are missing.
class error : public std::runtime_error {
 public:
  /// `number` is an errno value, or 0 when the library refuses without asking the kernel.
  /// `action` reads like "cannot open cycles".
  error(int number, const std::string& action, const std::string& rule,
        const std::string& remedy = {})
      : runtime_error(sentence(number, action, rule, remedy)),
        number_(number),
        action_size_(action.size()),
        rule_size_(rule.size()),
        remedy_size_(remedy.size()),
        size_(sentence(number, action, rule, remedy).size()) {}

  error(int number, const std::string& action, const explanation& why)
      : error(number, action, why.rule, why.remedy) {}

  [[nodiscard]] int number() const noexcept { return number_; }
  [[nodiscard]] std::error_code code() const noexcept { return {number_, std::generic_category()}; }
  [[nodiscard]] std::string_view action() const noexcept { return part(0, action_size_); }
  [[nodiscard]] std::string_view rule() const noexcept {
    return part(rule_size_ == 0 ? 0 : action_size_ + 2, rule_size_);
  }
  [[nodiscard]] std::string_view remedy() const noexcept {
    return part(size_ - remedy_size_, remedy_size_);
  }

 private:
  static std::string sentence(int number, std::string text, const std::string& rule,
                              const std::string& remedy) {
    if (!rule.empty()) {
      text += ": " + rule;
    }
    if (number != 0) {
      const std::string meaning = std::generic_category().message(number);
      text += rule.empty() ? ": " + meaning : " (" + meaning + ")";
    }
    return remedy.empty() ? text : text + "; " + remedy;
  }

  // The parts are views of what(), so that copying the exception cannot throw.
  [[nodiscard]] std::string_view part(std::size_t start, std::size_t size) const noexcept {
    return {what() + start, size};
  }

  int number_;
  std::size_t action_size_;
  std::size_t rule_size_;
  std::size_t remedy_size_;
  std::size_t size_;
};

}  // namespace msrreg
