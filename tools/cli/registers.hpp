// The arguments that name a register or a CPU model. Each function throws usage_error.
#pragma once

#include <msrreg/database/decoding.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tables.hpp"

namespace cli {

/// --model: a name, perf's spelling or "host". Without one, every model.
model_set parse_model(const std::optional<std::string>& text);

/// Takes CPUID's vendor string. Empty for a vendor other than Intel and AMD.
std::optional<model_set> models_of_cpu(std::string_view vendor, unsigned family, unsigned model);

/// A name, an address, or a CPUID output such as 0x14.1.eax.
db::match parse_register(std::string_view text, model_set models, bool decimal = false);

/// The arguments of --with, each REGISTER=VALUE.
db::context parse_context(const std::vector<std::string>& arguments, model_set models,
                          bool decimal = false);

/// "; did you mean A, B?" for the nearest of `names`. Empty if none is near.
std::string suggestion(std::string_view typed, const std::vector<std::string>& names);

/// The name and aliases of every register, with arrays expanded.
std::vector<std::string> register_names();

}  // namespace cli
