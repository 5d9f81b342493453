// The clock of the benchmarks whose rounds take only microseconds.
#pragma once

#include <ctime>

namespace test {

/// The CPU time that this thread has used.
inline double cpu_ns() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (static_cast<double>(now.tv_sec) * 1e9) + static_cast<double>(now.tv_nsec);
}

}  // namespace test
