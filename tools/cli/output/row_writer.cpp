#include "output/row_writer.hpp"

#include <array>
#include <string>

#include "output/output_file.hpp"
#include "text/escaping.hpp"
#include "text/json.hpp"

namespace tools::cli {

namespace {

/// What a letter asks of the text that has it.
enum : std::uint8_t { wants_escapes = 1, wants_csv_quotes = 2 };

constexpr auto wants_of_letter = [] {
  std::array<std::uint8_t, 256> table{};
  for (std::size_t letter = 0; letter < table.size(); ++letter) {
    if (letter < ' ' || letter > '~' || letter == '"' || letter == '\\') {
      table.at(letter) = wants_escapes | wants_csv_quotes;
    } else if (letter == ',' || letter == ';') {
      // Spreadsheets in many countries separate cells with a semicolon.
      table.at(letter) = wants_csv_quotes;
    }
  }
  return table;
}();

/// Every row has a function's name and a path, so these are most of the output.
unsigned wants_of(std::string_view text) {
  unsigned wants = 0;
  for (const char letter : text) {
    wants |= wants_of_letter.at(static_cast<unsigned char>(letter));
  }
  return wants;
}

bool looks_like_formula(std::string_view text) {
  const auto first = text.find_first_not_of(' ');
  return first != std::string_view::npos &&
         std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

}  // namespace

void row_writer::fraction(std::string_view key, const std::optional<double>& value) {
  if (begin_cell(key, value.has_value())) {
    fmt::format_to(fmt::appender(buffer_), "{:.6g}", *value);
  }
}

// These run for every cell. In a file as large as the commands', g++ would not inline the buffer.
[[gnu::flatten]] void row_writer::flag(std::string_view key, const std::optional<bool>& value) {
  if (begin_cell(key, value.has_value())) {
    if (*value) {
      verbatim("true");
    } else {
      verbatim("false");
    }
  }
}

[[gnu::flatten]] void row_writer::hex(std::string_view key,
                                      const std::optional<std::uint64_t>& value) {
  if (begin_cell(key, value.has_value())) {
    quote_if(json_);
    verbatim("0x");
    digits(*value, 16);
    quote_if(json_);
  }
}

[[gnu::flatten]] void row_writer::word(std::string_view key,
                                       const std::optional<std::string_view>& value) {
  if (begin_cell(key, value.has_value())) {
    quote_if(json_);
    verbatim(*value);
    quote_if(json_);
  }
}

void row_writer::text(std::string_view key, const std::optional<std::string_view>& value) {
  if (!begin_cell(key, value.has_value())) {
    return;
  }
  if (json_) {
    json_text(*value);
  } else {
    csv_text(*value);
  }
}

void row_writer::end_row() {
  verbatim(json_ ? "}\n" : "\n");
  in_header_ = false;
  in_row_ = false;
}

bool row_writer::flush() {
  const bool is_read = standard_output().write({buffer_.data(), buffer_.size()});
  buffer_.clear();
  return is_read && standard_output().flush();
}

bool row_writer::begin_any_cell(std::string_view key, bool has_value) {
  if (json_) {
    buffer_.push_back(in_row_ ? ',' : '{');
    buffer_.push_back('"');
    verbatim(key);
    verbatim(has_value ? std::string_view("\":") : std::string_view("\":null"));
  } else if (in_row_) {
    buffer_.push_back(',');
  }
  in_row_ = true;
  if (in_header_) {
    verbatim(key);
  }
  return has_value && !in_header_;
}

void row_writer::quote_if(bool wanted) {
  if (wanted) {
    buffer_.push_back('"');
  }
}

void row_writer::json_text(std::string_view value) {
  if ((wants_of(value) & wants_escapes) != 0) {
    std::string quoted = json_line(json(value));
    quoted.pop_back();  // The newline.
    verbatim(quoted);
  } else {
    buffer_.push_back('"');
    verbatim(value);
    buffer_.push_back('"');
  }
}

void row_writer::csv_text(std::string_view value) {
  const unsigned wants = wants_of(value);
  std::string escaped;
  if ((wants & wants_escapes) != 0) {
    escaped = printable(value);
    for (std::size_t index = 1; index < escaped.size(); ++index) {
      if (escaped[index] == '"') {
        escaped[index - 1] = '"';  // CSV doubles a quote where C has a backslash.
      }
    }
    value = escaped;
  }
  const bool is_quoted = (wants & wants_csv_quotes) != 0;
  quote_if(is_quoted);
  if (looks_like_formula(value)) {
    buffer_.push_back('\'');
  }
  verbatim(value);
  quote_if(is_quoted);
}

}  // namespace tools::cli
