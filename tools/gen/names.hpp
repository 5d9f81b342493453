// From the names in manuals to C++ names, and from references to what they name.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "model.hpp"

namespace gen {

/// A fault of one entry; whoever catches it knows the place.
struct mistake : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Runs `action`, and files its mistake under `where`.
void attempt(fault_list& faults, const place& where, auto action) {
  try {
    action();
  } catch (const mistake& found) {
    faults.add(where, "{}", found.what());
  }
}

std::string lower(std::string_view text);
std::string replace_all(std::string text, std::string_view old, std::string_view with);

/// The parts that are not empty.
std::vector<std::string> split(std::string_view text, std::string_view separators);

/// Decimal, or hex after 0x.
std::optional<std::uint64_t> parse_number(std::string_view text);

/// "0x14.1.eax".
location parse_leaf(std::string_view text);

bool is_pattern(std::string_view name);
std::string with_index(const std::string& pattern, unsigned index);

/// The name and aliases of one element; of the register, if it is no array.
std::vector<std::string> names_of(const reg& owner, unsigned index);

/// "IbsL2TlbMiss" gives "ibs_l2_tlb_miss". "{n}" is dropped.
std::string snake_case(std::string_view name);

/// `snake_case(name)`, with an underscore added where C++ or the library has taken that.
std::string default_id(std::string_view name);

/// `id` in lower case. Throws a mistake if it cannot be a C++ name.
std::string explicit_id(std::string_view id);

/// Throws a mistake if a part of it cannot be a namespace's name.
void check_namespace(const std::string& name_space);

/// Finds "id" or "namespace.id", preferring the namespace of `from`. Throws a mistake.
symbol find_symbol(const database& data, std::string_view reference, const feature& from);

/// The fewest names of models and groups that make up `models`.
std::vector<std::string> model_names(const catalog& shared, model_set models);

}  // namespace gen
