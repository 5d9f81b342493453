// Flat rows as JSON lines or CSV, at millions of rows a second.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "decoding_json.hpp"
#include "output_file.hpp"
#include "terminal.hpp"

namespace cli {

/// An empty optional is null in JSON, and an empty cell in CSV. Optionals go by reference,
/// since copying one that was just made stalls the CPU for longer than writing its cell takes.
class row_writer {
 public:
  explicit row_writer(bool json) : json_(json) {}

  /// For CSV: the next row gives only its keys.
  void start_header() { in_header_ = true; }

  template <std::integral Number>
  void number(std::string_view key, const std::optional<Number>& value) {
    if (begin(key, value.has_value())) {
      end_ = std::to_chars(end_, end_ + 20, *value).ptr;
    }
  }

  void number(std::string_view key, std::uint64_t value) { number(key, std::optional{value}); }

  void fraction(std::string_view key, const std::optional<double>& value) {
    if (begin(key, value.has_value())) {
      end_ = fmt::format_to(end_, "{:.6g}", *value);
    }
  }

  void flag(std::string_view key, const std::optional<bool>& value) {
    if (begin(key, value.has_value())) {
      put(*value ? std::string_view("true") : std::string_view("false"));
    }
  }

  void hex(std::string_view key, const std::optional<std::uint64_t>& value) {
    if (begin(key, value.has_value())) {
      put_quote(json_);
      put("0x");
      end_ = std::to_chars(end_, end_ + 16, *value, 16).ptr;
      put_quote(json_);
    }
  }

  /// One of the program's own words, which needs no escapes.
  void word(std::string_view key, const std::optional<std::string_view>& value) {
    if (begin(key, value.has_value())) {
      put_quote(json_);
      put(*value);
      put_quote(json_);
    }
  }

  /// Text from outside. It can control no terminal, and no spreadsheet takes it for a formula.
  void text(std::string_view key, const std::optional<std::string_view>& value) {
    if (begin(key, value.has_value())) {
      verbatim(cell_of(*value));
    }
  }

  /// The same for text that stays unchanged at its address, and so is escaped only once.
  void lasting_text(std::string_view key, const std::optional<std::string_view>& value) {
    if (begin(key, value.has_value())) {
      std::string& cell = cells_[value->data()];
      if (cell.empty()) {
        cell = cell_of(*value);
      }
      verbatim(cell);
    }
  }

  void end_row() {
    put(json_ ? "}\n" : "\n");
    in_header_ = in_row_ = false;
  }

  /// Appends text as it is.
  void verbatim(std::string_view text) {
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
  static constexpr std::size_t longest_row = 8192;  // With its keys, and apart from outside text.

  [[nodiscard]] std::size_t used() const { return static_cast<std::size_t>(end_ - buffer_.data()); }

  void make_room(std::size_t size) {
    if (const std::size_t before = used(); before + size + longest_row > buffer_.size()) {
      buffer_.resize(2 * (before + size + longest_row));
      end_ = buffer_.data() + before;
    }
  }

  void put(std::string_view text) {
    std::memcpy(end_, text.data(), text.size());
    end_ += text.size();
  }

  void put_quote(bool wanted) {
    if (wanted) {
      *end_++ = '"';
    }
  }

  /// Whether the value is to follow.
  [[gnu::always_inline]] bool begin(std::string_view key, bool has_value) {
    if (!in_row_) {
      make_room(0);
    }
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

  [[nodiscard]] std::string cell_of(std::string_view text) const {
    const auto is_ordinary = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    const auto is_separator = [](char c) { return c == ',' || c == ';'; };
    const bool is_plain = std::ranges::all_of(text, is_ordinary);
    std::string cell = is_plain ? std::string(text) : escape(text);
    if (!json_ && looks_like_formula(cell)) {
      cell.insert(cell.begin(), '\'');
    }
    if (json_ || !is_plain || std::ranges::any_of(cell, is_separator)) {
      cell.insert(cell.begin(), '"');
      cell += '"';
    }
    return cell;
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
  std::unordered_map<const char*, std::string> cells_;
  bool json_;
  bool in_header_ = false;
  bool in_row_ = false;
};

}  // namespace cli
