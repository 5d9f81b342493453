// Flat rows as JSON lines or CSV, at millions of rows a second.
#pragma once

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "decoding_json.hpp"
#include "output_file.hpp"
#include "terminal.hpp"

namespace cli {

/// An empty optional is null in JSON, and an empty cell in CSV.
class row_writer {
 public:
  explicit row_writer(bool json) : json_(json) {}

  /// For CSV: the next row gives only its keys.
  void start_header() { in_header_ = true; }

  void number(std::string_view key, std::optional<std::uint64_t> value) {
    if (begin(key, value.has_value())) {
      end_ = fmt::format_to(end_, FMT_COMPILE("{}"), *value);
    }
  }

  void signed_number(std::string_view key, std::optional<std::int64_t> value) {
    if (begin(key, value.has_value())) {
      end_ = fmt::format_to(end_, FMT_COMPILE("{}"), *value);
    }
  }

  void fraction(std::string_view key, std::optional<double> value) {
    if (begin(key, value.has_value())) {
      end_ = fmt::format_to(end_, "{:.6g}", *value);
    }
  }

  void flag(std::string_view key, std::optional<bool> value) {
    if (begin(key, value.has_value())) {
      put(*value ? std::string_view("true") : std::string_view("false"));
    }
  }

  void hex(std::string_view key, std::optional<std::uint64_t> value) {
    if (begin(key, value.has_value())) {
      put_quote(json_);
      put("0x");
      end_ = std::to_chars(end_, end_ + 16, *value, 16).ptr;
      put_quote(json_);
    }
  }

  /// One of the program's own words, which needs no escapes.
  void word(std::string_view key, std::optional<std::string_view> value) {
    if (begin(key, value.has_value())) {
      put_quote(json_);
      put(*value);
      put_quote(json_);
    }
  }

  /// Text from outside. It can control no terminal, and no spreadsheet takes it for a formula.
  void text(std::string_view key, std::optional<std::string_view> value) {
    if (!begin(key, value.has_value())) {
      return;
    }
    const auto is_ordinary = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    const bool is_plain = std::ranges::all_of(*value, is_ordinary);
    const std::string escaped = is_plain ? std::string() : escape(*value);
    const std::string_view shown = is_plain ? *value : escaped;
    const bool is_quoted = json_ || !is_plain ||
                           std::ranges::any_of(shown, [](char c) { return c == ',' || c == ';'; });
    make_room(shown.size());
    put_quote(is_quoted);
    if (!json_ && looks_like_formula(shown)) {
      put("'");
    }
    put(shown);
    put_quote(is_quoted);
  }

  void end_row() {
    put(json_ ? "}\n" : "\n");
    in_header_ = in_row_ = false;
  }

  /// A whole line of the caller's own making.
  void line(std::string_view text) {
    make_room(text.size());
    put(text);
  }

  [[nodiscard]] bool is_full() const { return used() >= block_size; }

  /// Prints the rows so far; none is printed otherwise. False once the reader has gone.
  bool flush() {
    const std::string_view rows{buffer_.data(), used()};
    end_ = buffer_.data();
    return output_.write(rows) && output_.flush();
  }

 private:
  static constexpr std::size_t block_size = 1 << 16;
  static constexpr std::size_t longest_cell = 128;  // With its key, and apart from outside text.

  [[nodiscard]] std::size_t used() const { return static_cast<std::size_t>(end_ - buffer_.data()); }

  void make_room(std::size_t size) {
    if (const std::size_t before = used(); before + size + longest_cell > buffer_.size()) {
      buffer_.resize(2 * (before + size + longest_cell));
      end_ = buffer_.data() + before;
    }
  }

  void put(std::string_view text) { end_ = std::ranges::copy(text, end_).out; }

  void put_quote(bool wanted) {
    if (wanted) {
      *end_++ = '"';
    }
  }

  /// Whether the value is to follow.
  bool begin(std::string_view key, bool has_value) {
    make_room(0);
    if (json_) {
      put(in_row_ ? ",\"" : "{\"");
      put(key);
      put(has_value ? std::string_view("\":") : std::string_view("\":null"));
    } else if (in_row_) {
      *end_++ = ',';
    }
    in_row_ = true;
    if (in_header_) {
      put(key);
    }
    return has_value && !in_header_;
  }

  static bool looks_like_formula(std::string_view text) {
    const auto first = text.find_first_not_of(' ');
    const char c = first != std::string_view::npos ? text[first] : ' ';
    return c == '=' || c == '+' || c == '-' || c == '@';
  }

  /// What goes between the quotes.
  [[nodiscard]] std::string escape(std::string_view text) const {
    if (json_) {
      const std::string quoted = json_line(json(text));
      return quoted.substr(1, quoted.rfind('"') - 1);
    }
    std::string shown = printable(text);
    for (std::size_t index = 1; index < shown.size(); ++index) {
      if (shown[index] == '"') {
        shown[index - 1] = '"';  // CSV doubles a quote where C has a backslash.
      }
    }
    return shown;
  }

  output_file output_{"-"};
  std::string buffer_;
  char* end_ = buffer_.data();
  bool json_;
  bool in_header_ = false;
  bool in_row_ = false;
};

}  // namespace cli
