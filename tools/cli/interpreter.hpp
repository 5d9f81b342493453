// Says what a stream of register values means, with the help of the earlier ones.
#pragma once

#include <cstdint>
#include <map>
#include <msrreg/database/decoding.hpp>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "sighting.hpp"
#include "tables.hpp"

namespace cli {

class interpreter {
 public:
  /// What `given` has is never replaced by a value from the stream.
  interpreter(model_set models, db::context given);

  /// If the models are others than before, the earlier values are forgotten.
  void use_models(model_set models);
  void forget_values() { history_.clear(); }

  /// False for a name that the database lacks, which is unlikely to be a register's.
  bool recognises(const sighting& found) { return found.name.empty() || look_up(found).target; }

  /// Give each sighting to one of these two. The text is one line, without its end.
  void append_text(std::string& out, const sighting& found);
  nlohmann::ordered_json to_json(const sighting& found);

  /// Empty if the database has no register there.
  std::string name_at(std::uint32_t address);

  /// Whether knowing the CPU would have told more of some text.
  [[nodiscard]] bool wanted_model() const { return wanted_model_; }

 private:
  /// What holds for every value of a register.
  struct entry {
    std::optional<db::match> target;
    std::string doubt;      ///< Set if the register is only known on other models.
    bool is_guess = false;  ///< And the text gave just its address.
    std::vector<db::location> companions;
    bool is_companion = false;
    std::map<std::uint64_t, std::string> remarks;  ///< By which of the companions are known.
  };

  struct earlier_value {
    std::uint64_t raw;
    std::uint64_t record;
  };

  entry& look_up(const sighting& found);
  [[nodiscard]] entry make_entry(const sighting& found) const;
  std::uint64_t recall(const entry& known, const sighting& found);
  void remember(const entry& known, const sighting& found);
  const std::string& remarks(entry& known, std::uint64_t recalled, std::uint64_t raw);

  model_set models_;
  db::context given_;
  std::set<std::uint32_t> companions_;  ///< Of any register.
  std::unordered_map<std::uint32_t, entry> by_address_;
  std::unordered_map<std::string, entry> by_name_;
  std::map<std::pair<std::uint32_t, std::optional<unsigned>>, earlier_value> history_;  ///< By CPU.
  db::context context_;
  db::decoding decoding_;
  bool wanted_model_ = false;
};

}  // namespace cli
