// The database after loading: arrays of fields expanded, `like` applied and names resolved.
#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <deque>
#include <map>
#include <msrreg/models/model_set.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "faults.hpp"

namespace gen {

using msrreg::model_set;

struct enumeration;
struct field;
struct reg;

struct feature {
  std::string path;
  std::string name_space;
  std::string header;
  std::string description;
  bool imported = false;  ///< Can be referred to, but gets no header.
  model_set models;
  std::vector<enumeration*> enums;
  std::vector<reg*> registers;  ///< Each after those that its formulas use.
  std::vector<const feature*> includes;

  [[nodiscard]] bool in_library() const { return name_space.starts_with("msrreg::"); }
};

struct enumerator {
  std::string id;
  std::uint64_t value = 0;
  std::string meaning;
};

struct enumeration {
  const feature* home = nullptr;
  std::string id;
  std::string description;
  bool open = false;
  unsigned width = 1;  ///< Holds every value, and every field of this type.
  std::vector<enumerator> values;
};

/// An MSR address or, with an `output`, a CPUID leaf.
struct location {
  std::uint32_t number = 0;
  std::uint32_t subleaf = 0;
  std::string output;

  friend auto operator<=>(const location&, const location&) = default;
};

/// The CPUID bit that announces a register or a field.
struct gate {
  std::string text;  ///< Empty if there is none.
  const feature* origin = nullptr;
  location leaf;
  unsigned bit = 0;
  bool wanted = true;

  [[nodiscard]] bool opposes(const gate& other) const {
    return !text.empty() && leaf == other.leaf && bit == other.bit && wanted != other.wanted;
  }
};

struct provenance {
  std::string sources;  ///< Their titles.
  bool single_source = false;
  bool provisional = false;
};

struct operand {
  enum class kind : std::uint8_t { field, enumerator, raw, reserved, input };
  kind what;
  const reg* owner = nullptr;
  const field* part = nullptr;
  const enumeration* type = nullptr;
  const enumerator* constant = nullptr;
};

/// A condition, a value, or a value under a condition.
struct formula {
  const feature* origin = nullptr;  ///< Whose names it uses; `like` carries it to other files.
  std::string condition_text;
  std::string value_text;
  std::string condition;  ///< C++ with marks, such as `@2@` for `operands[2]`.
  std::string value;
  std::vector<operand> operands;
  std::vector<const reg*> others;
  std::string input;
  bool divides = false;
};

struct bit_range {
  unsigned high = 0;
  unsigned low = 0;
};

struct field {
  place where;
  std::string name;
  std::string id;
  std::string description;
  std::vector<bit_range> pieces;
  std::uint64_t mask = 0;
  unsigned shift = 0;
  bool is_signed = false;
  bool view = false;
  enumeration* type = nullptr;
  std::string unit;
  std::string access;
  bool has_own_sources = false;
  provenance basis;
  model_set models;
  gate announced_by;
  formula valid_if;

  /// Of the value, after shifting.
  [[nodiscard]] unsigned width() const {
    return static_cast<unsigned>(std::popcount(mask)) + shift;
  }
  [[nodiscard]] bool holds(std::uint64_t number) const {
    return static_cast<unsigned>(std::bit_width(number)) <= width() &&
           number >> shift << shift == number;
  }
  [[nodiscard]] bool has_enum_type() const { return type != nullptr && !type->open; }
};

struct field_array {
  std::string id;
  unsigned first = 0;
  unsigned stride = 0;
  std::vector<std::string> elements;

  /// The function that takes a run-time index.
  [[nodiscard]] std::string chooser() const { return id + (id.ends_with('_') ? "at" : "_at"); }
};

struct rule {
  place where;
  std::string message;
  model_set models;
  formula requirement;
};

struct quantity {
  place where;
  std::string name;
  std::string id;
  std::string description;
  std::string unit;
  const enumeration* type = nullptr;
  model_set models;
  formula definition;
};

struct erratum {
  place where;
  std::string name;
  std::string id;
  std::string description;
  model_set models;
  std::vector<std::string> fields;
  std::uint64_t mask = 0;
  formula when;
};

struct preset {
  std::string name;
  std::string id;
  std::string words;
  std::uint64_t raw = 0;
};

struct preset_group {
  std::string id;
  std::vector<preset> presets;
};

struct alias {
  std::string name;
  unsigned index = 0;  ///< Of the element that it names, unless `name` holds "{n}".
};

struct reg {
  const feature* home = nullptr;
  place where;
  std::string name;
  std::string id;
  std::string description;
  std::vector<alias> aliases;
  std::optional<location> at;  ///< Missing only after a fault.
  unsigned count = 1;
  unsigned stride = 1;
  unsigned first = 0;
  std::string access;
  std::string scope;
  provenance basis;
  model_set models;
  gate announced_by;
  std::vector<field> fields;  ///< From the highest bit down.
  std::vector<field_array> arrays;
  std::vector<rule> rules;
  std::vector<quantity> derived;
  std::vector<erratum> errata;
  std::vector<preset_group> presets;

  [[nodiscard]] const field* find_field(std::string_view field_id) const {
    const auto found = std::ranges::find(fields, field_id, &field::id);
    return found != fields.end() ? &*found : nullptr;
  }

  /// Those of fields without a condition, which are empty, too.
  void for_each_formula(auto use) const {
    for (const field& part : fields) {
      use(part.valid_if);
    }
    for (const rule& each : rules) {
      use(each.requirement);
    }
    for (const quantity& each : derived) {
      use(each.definition);
    }
    for (const erratum& each : errata) {
      use(each.when);
    }
  }
};

struct cpu {
  std::string vendor;
  unsigned family = 0;
  std::vector<bit_range> numbers;
  model_set model;
};

struct model_name {
  std::string name;
  model_set models;
  std::string description;
};

struct source {
  std::string title;
  std::string family;
  bool provisional = false;
};

/// What all files share: CPU models and sources.
struct catalog {
  std::vector<cpu> cpus;
  std::vector<model_name> names;  ///< Models, then groups.
  std::vector<model_name> aliases;
  std::vector<model_name> shorthands;  ///< Groups of register files, which no output names.
  model_set all;
  model_set rare;
  bool is_input = false;  ///< Some models are not the built-in ones.
  std::map<std::string, source> sources;
};

/// A register or an enumeration.
struct symbol {
  const feature* home = nullptr;
  reg* as_register = nullptr;
  enumeration* as_enum = nullptr;
};

/// Deques, because the entries point at each other.
struct database {
  catalog shared;
  std::deque<feature> features;
  std::deque<enumeration> enums;
  std::deque<reg> registers;
  std::multimap<std::string, symbol> symbols;
  std::map<std::string, std::string> linux_exceptions;
};

}  // namespace gen
