// The arithmetic of the database's expressions, which is defined for every operand.
#pragma once

#include <cstdint>
#include <optional>

namespace msrreg::detail {

template <class Number>
constexpr std::uint64_t whole(Number number) {
  return static_cast<std::uint64_t>(number);
}

template <class Number>
constexpr double real(Number number) {
  return static_cast<double>(number);
}

constexpr std::uint64_t shift_left(std::uint64_t number, std::uint64_t count) {
  return count < 64 ? number << count : 0;
}

constexpr std::uint64_t shift_right(std::uint64_t number, std::uint64_t count) {
  return count < 64 ? number >> count : 0;
}

/// Exponents stop at +-256, which keeps the result finite.
constexpr double pow2(double exponent) {
  const double base = exponent < 0 ? 0.5 : 2;
  const double steps = exponent < 0 ? -exponent : exponent;
  double result = 1;
  for (int step = 1; step <= steps && step <= 256; ++step) {
    result *= base;
  }
  return result;
}

/// Divides, and remembers a zero divisor, which a constant expression may not reach.
class divider {
 public:
  constexpr double operator()(double dividend, double divisor) {
    defined_ = defined_ && divisor != 0;
    return divisor != 0 ? dividend / divisor : 0;
  }

  template <class Result>
  [[nodiscard]] constexpr std::optional<Result> if_defined(Result result) const {
    return defined_ ? std::optional{result} : std::nullopt;
  }

 private:
  bool defined_ = true;
};

}  // namespace msrreg::detail
