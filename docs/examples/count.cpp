// Counts the page faults and CPU time of filling a vector. It needs no PMU and no privilege.
#include <iostream>
#include <msrreg/perf.hpp>
#include <vector>

namespace perf = msrreg::perf;

int main() try {
  const perf::group events({perf::software(PERF_COUNT_SW_PAGE_FAULTS).user_only(),
                            perf::software(PERF_COUNT_SW_TASK_CLOCK).user_only()});
  events.enable();
  const std::vector<char> buffer(1 << 20, 'x');
  events.disable();

  const std::vector<perf::count> counts = events.read();
  std::cout << counts[0].scaled().value() << " page faults in " << counts[1].scaled().value()
            << " ns for " << std::ranges::count(buffer, 'x') << " bytes\n";
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
