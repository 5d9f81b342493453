// Intel Processor Trace with address filters. Two more headers are opt-in: pt/symbols.hpp finds
// functions by name, and pt/data.hpp writes perf.data.
#pragma once

#include <msrreg/perf/pt/options.hpp>
#include <msrreg/perf/pt/range.hpp>
#include <msrreg/perf/pt/tracer.hpp>
