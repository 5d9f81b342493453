// Prints this thread's loads that missed the cache, as AMD IBS samples them.
#include <cinttypes>
#include <cstdio>
#include <msrreg/perf/ibs.hpp>
#include <vector>

namespace ibs = msrreg::perf::ibs;

int main() try {
  const std::vector<long> table(1 << 20, 1);
  ibs::sampler sampler{{.period = 100'000}};
  sampler.enable();
  long sum = 0;
  for (std::size_t step = 0; step < table.size(); ++step) {
    sum += table[step * 4099 % table.size()];
  }
  sampler.disable();

  sampler.drain([](const ibs::sample& op) {
    if (op.ip() && op.physical_address() && op.latency()) {
      std::printf("%#" PRIx64 " read %#" PRIx64 " in %u cycles\n", *op.ip(), *op.physical_address(),
                  *op.latency());
    }
  });
  std::printf("sum %ld, %" PRIu64 " samples lost\n", sum, sampler.loss().lost);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
