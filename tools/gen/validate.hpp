// The faults that only the whole shows: overlaps, and names or addresses used twice.
#pragma once

#include "faults.hpp"
#include "model.hpp"

namespace gen {

void validate(const database& data, fault_list& faults);

}  // namespace gen
