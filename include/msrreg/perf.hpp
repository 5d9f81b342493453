// Counting and sampling with perf_event_open. IBS, PT and offcore events have headers of their own.
#pragma once

#include <msrreg/perf/config.hpp>
#include <msrreg/perf/counter.hpp>
#include <msrreg/perf/sampler.hpp>
