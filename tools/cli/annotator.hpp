// Turns a text, as it arrives, into the same text with decodings, or into JSON.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "interpreter.hpp"
#include "log_reader.hpp"

namespace cli {

inline constexpr std::size_t longest_log_line = 1 << 20;

enum class annotation_style : std::uint8_t {
  text,
  terminal,  ///< Text in which control characters are escaped.
  json,
};

class annotator {
 public:
  /// `chosen` overrides the model that the text names.
  annotator(annotation_style style, std::optional<model_set> chosen, db::context given);

  /// Nothing carries over from the last file.
  void start_file(std::string name);

  /// Appends the output for the whole lines of `text` to `out`, and returns their size. The rest
  /// starts the next call's text. `is_last` says that the file ends here. Throws usage_error.
  std::size_t feed(std::string_view text, bool is_last, std::string& out);

  /// Says on standard error what the user may have missed.
  void sum_up() const;

 private:
  void add_line(std::string_view line, std::string_view ending, std::string& out);
  void follow_model();

  annotation_style style_;
  std::optional<model_set> chosen_;
  interpreter interpreter_;
  log_reader reader_;
  std::string file_;
  std::uint64_t lines_ = 0;
  std::string ending_ = "\n";  ///< As the text has it.
  bool mid_line_ = false;      ///< The output so far lacks its last line end.
  bool found_any_ = false;
  bool lacked_model_ = false;
  std::optional<model_set> overridden_;
};

}  // namespace cli
