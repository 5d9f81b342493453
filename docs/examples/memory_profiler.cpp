// A memory profiler that samples its own threads with AMD IBS, and groups by physical page.
#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <future>
#include <map>
#include <msrreg/perf/ibs.hpp>
#include <ranges>
#include <vector>

namespace perf = msrreg::perf;

namespace {

struct page_use {
  std::uint64_t page = 0;
  std::uint64_t samples = 0;
  std::uint64_t misses = 0;
  std::uint64_t cycles = 0;
};

/// Each load depends on the one before, so the prefetchers cannot help.
std::uint32_t chase() {
  std::vector<std::uint32_t> next(1 << 22);
  for (std::uint32_t index = 0; index < next.size(); ++index) {
    next[index] = ((index * 1'664'525) + 1'013'904'223) % (1 << 22);
  }
  std::uint32_t place = 0;
  for (std::size_t step = 0; step < next.size(); ++step) {
    place = next[place];
  }
  return place;
}

}  // namespace

int main() try {
  constexpr std::uint64_t page_size = 4096;
  std::map<std::uint64_t, page_use> pages;
  std::uint64_t unplaced = 0;
  const auto count = [&](const perf::ibs::sample& op) {
    if (const auto address = op.physical_address()) {
      page_use& use = pages[*address / page_size];
      use.page = *address / page_size * page_size;
      ++use.samples;
      use.misses += op.l1_miss() == true ? 1 : 0;
      use.cycles += op.latency().value_or(0);
    } else if (op.is_load() || op.is_store()) {
      ++unplaced;
    }
  };

  perf::ibs::sampler sampler{{.period = 50'000}, perf::target::this_process()};
  sampler.enable();
  const auto work = std::async(std::launch::async, chase);
  while (work.wait_for(std::chrono::seconds{0}) != std::future_status::ready) {
    sampler.wait(50);
    sampler.drain(count);
  }
  sampler.disable();
  sampler.drain(count);

  std::vector<page_use> hottest(std::min<std::size_t>(pages.size(), 10));
  std::ranges::partial_sort_copy(pages | std::views::values, hottest, std::greater{},
                                 &page_use::cycles, &page_use::cycles);
  std::printf("%-16s %8s %8s %10s\n", "physical page", "samples", "misses", "cycles");
  for (const page_use& use : hottest) {
    std::printf("%#-16" PRIx64 " %8" PRIu64 " %8" PRIu64 " %10" PRIu64 "\n", use.page, use.samples,
                use.misses, use.cycles);
  }
  std::printf("%zu pages, %" PRIu64 " accesses without a physical address, %" PRIu64 " lost\n",
              pages.size(), unplaced, sampler.loss().lost);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
