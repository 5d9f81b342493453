// Flat rows as JSON lines or CSV, streamed to standard output.
#pragma once

#include <fmt/format.h>

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tools::cli {

/// An empty optional is null in JSON, and an empty cell in CSV.
class row_writer {
 public:
  explicit row_writer(bool as_json) : json_(as_json) {}

  /// For CSV: the next row gives only its keys.
  void start_header() { in_header_ = true; }

  template <std::integral Number>
  [[gnu::flatten]] void number(std::string_view key, const std::optional<Number>& value) {
    if (begin_cell(key, value.has_value())) {
      digits(*value, 10);
    }
  }

  void number(std::string_view key, std::uint64_t value) { number(key, std::optional{value}); }
  void fraction(std::string_view key, const std::optional<double>& value);
  void flag(std::string_view key, const std::optional<bool>& value);
  void hex(std::string_view key, const std::optional<std::uint64_t>& value);

  /// One of the program's own words, which needs no escapes.
  void word(std::string_view key, const std::optional<std::string_view>& value);

  /// Text from outside. It can control no terminal, and no spreadsheet takes it for a formula.
  void text(std::string_view key, const std::optional<std::string_view>& value);

  void end_row();

  /// Appends text as it is.
  void verbatim(std::string_view text) { text.copy(extend(text.size()), text.size()); }

  /// Prints the rows so far; none is printed otherwise. False once the reader has gone.
  bool flush();
  bool flush_if_full() { return buffer_.size() < block_size || flush(); }

 private:
  static constexpr std::size_t block_size = 1 << 16;

  /// Returns the start of the new part.
  char* extend(std::size_t size) {
    buffer_.resize(buffer_.size() + size);
    return buffer_.end() - size;
  }

  void digits(std::integral auto number, int base) {
    constexpr std::size_t most_digits = 20;
    char* const start = extend(most_digits);
    const char* const end = std::to_chars(start, buffer_.end(), number, base).ptr;
    buffer_.resize(static_cast<std::size_t>(end - buffer_.data()));
  }

  /// Returns whether the value is to follow. Most cells of CSV need only a comma, and writing that
  /// here saves a tenth of the time of `samples --csv`.
  bool begin_cell(std::string_view key, bool has_value) {
    if (json_ || in_header_ || !in_row_) {
      return begin_any_cell(key, has_value);
    }
    buffer_.push_back(',');
    return has_value;
  }
  bool begin_any_cell(std::string_view key, bool has_value);
  void quote_if(bool wanted);
  void json_text(std::string_view value);
  void csv_text(std::string_view value);

  fmt::memory_buffer buffer_;
  bool json_;
  bool in_header_ = false;
  bool in_row_ = false;
};

}  // namespace tools::cli
