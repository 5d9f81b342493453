// A decoding, for programs.
#pragma once

#include <msrreg/database/decoding.hpp>
#include <nlohmann/json.hpp>
#include <string>

#include "tables.hpp"

namespace cli {

using json = nlohmann::ordered_json;

/// The object that `decode --json` prints. Other commands add their own keys.
json decoding_json(const db::match& target, const db::decoding& value);

/// One line of ASCII, with its newline. Bytes that are not UTF-8 become U+FFFD.
std::string json_line(const json& object);

}  // namespace cli
