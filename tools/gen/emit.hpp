// From a database without faults to the text of headers.
#pragma once

#include <map>
#include <string>

#include "model.hpp"

namespace gen {

/// The descriptors of one feature.
std::string feature_header(const feature& home, const catalog& shared);

/// The same facts as plain data, for <msrreg/database.hpp>.
std::string feature_table(const feature& home, const catalog& shared);

/// Every file, by its path below the output folder. The tables are written only for the library's
/// own database: features in msrreg::, given together with the CPU models.
std::map<std::string, std::string> generate(const database& data);

}  // namespace gen
