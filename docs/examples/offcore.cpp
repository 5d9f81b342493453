// Counts a loop's LLC loads and misses and, on Sandy Bridge, its reads from DRAM.
#include <iostream>
#include <msrreg/perf/offcore.hpp>
#include <numeric>
#include <vector>

namespace offcore = msrreg::perf::offcore;

using snb = msrreg::intel::offcore_rsp_sandybridge;
constexpr auto dram_reads = offcore::request(snb::dmnd_data_rd)
                                .supplier(snb::local_dram)
                                .snoop(snb::snp_miss, snb::snp_no_fwd);
static_assert(dram_reads.raw == 0x600400001);

int main() try {
  const std::vector<long> numbers(4'000'000, 1);

  std::vector events{offcore::event("LLC-loads").user_only(),
                     offcore::event("LLC-load-misses").user_only()};
  if (offcore::catalog::of().models() == msrreg::models::sandybridge) {
    events.push_back(offcore::event(dram_reads).user_only());
  }
  const offcore::counters counters{events};
  counters.enable();
  const long sum = std::accumulate(numbers.begin(), numbers.end(), 0L);
  counters.disable();

  const auto counts = counters.read();
  for (std::size_t at = 0; at < events.size(); ++at) {
    const auto count = counts[at].scaled();  // Empty if the event never had a turn.
    std::cout << events[at].name << ": " << (count ? std::to_string(*count) : "not counted")
              << '\n';
  }
  std::cout << "sum: " << sum << '\n';
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
