// Draining and decoding one ring that the kernel has filled, beside a loop as written in C.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <exception>
#include <msrreg/perf.hpp>

#include "bench/cpu_time.hpp"
#include "perf/allocations.hpp"
#include "perf/fresh_pages.hpp"

namespace perf = msrreg::perf;
using perf::sampled;

namespace {

using sampler = perf::sampler<sampled::ip, sampled::tid, sampled::time, sampled::addr>;

struct totals {
  std::uint64_t samples = 0;
  std::uint64_t sum = 0;
  std::uint64_t lost = 0;

  friend bool operator==(totals, totals) = default;
};

[[gnu::noinline]] totals with_library(sampler& source) {
  totals found;
  source.drain([&](sampler::sample sample) {
    ++found.samples;
    found.sum += sample.ip() + sample.tid() + sample.time() + sample.addr();
  });
  return found;
}

[[gnu::noinline]] totals by_hand(perf_event_mmap_page* page) {
  struct sample_record {
    perf_event_header header;
    std::uint64_t ip;
    std::uint32_t pid, tid;
    std::uint64_t time, addr;
  };
  static std::array<std::uint64_t, 8192> joined;
  const char* const data = reinterpret_cast<const char*>(page) + page->data_offset;
  const std::uint64_t size = page->data_size;
  const std::uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
  std::uint64_t tail = page->data_tail;
  totals found;
  while (tail != head) {
    const std::uint64_t offset = tail & (size - 1);
    const auto* record = reinterpret_cast<const sample_record*>(data + offset);
    const std::uint64_t length = record->header.size;
    if (offset + length > size) {
      std::memcpy(joined.data(), record, size - offset);
      std::memcpy(&joined[(size - offset) / 8], data, length - (size - offset));
      record = reinterpret_cast<const sample_record*>(joined.data());
    }
    if (record->header.type == PERF_RECORD_SAMPLE) {
      ++found.samples;
      found.sum += record->ip + record->tid + record->time + record->addr;
    } else if (record->header.type == PERF_RECORD_LOST) {
      found.lost += reinterpret_cast<const std::uint64_t*>(record)[2];
    }
    tail += length;
  }
  __atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
  return found;
}

// Three things would make the ratio wander:
//  - A ring as large as the L2 fits in it or not by the luck of its pages. This one is smaller.
//  - A busy sibling thread slows the two loops unequally. So there are many short rounds, and the
//    best of each loop counts.
//  - A loop's speed depends on where it lies in a cache line. meson.build aligns both.
constexpr std::size_t ring_pages = 32;
constexpr std::size_t samples_in_ring = 3'000;

int measure() {
  sampler source{
      perf::software(PERF_COUNT_SW_PAGE_FAULTS_MIN).user_only().every(1), {}, ring_pages};
  const test::fresh_pages pages(samples_in_ring);
  source.enable();
  pages.touch();
  with_library(source);  // The second filling then wraps around.
  pages.touch();
  source.disable();

  perf_event_mmap_page& page = source.stream().rings().front().control();
  const std::uint64_t start = page.data_tail;
  const totals expected = by_hand(&page);
  bool agree = expected.samples >= samples_in_ring;
  const auto ns_per_sample = [&](auto drain) {
    constexpr int passes = 20;
    const double before = test::cpu_ns();
    for (int pass = 0; pass < passes; ++pass) {
      page.data_tail = start;
      agree = drain() == expected && agree;
    }
    return (test::cpu_ns() - before) / passes / static_cast<double>(expected.samples);
  };

  std::array<double, 4001> ratios{};
  double our_best = 1e9;
  double their_best = 1e9;
  const std::size_t allocations = test::allocations();
  for (double& ratio : ratios) {
    const double ours = ns_per_sample([&] { return with_library(source); });
    const double theirs = ns_per_sample([&] { return by_hand(&page); });
    our_best = std::min(our_best, ours);
    their_best = std::min(their_best, theirs);
    ratio = ours / theirs;
  }
  if (!agree || test::allocations() != allocations) {
    std::fputs(agree ? "draining allocated\n" : "the two loops disagree\n", stderr);
    return 1;
  }
  std::ranges::sort(ratios);
  std::fprintf(stderr, "at best %.2f ns a sample, beside %.2f; 80%% of rounds gave %.2f to %.2f\n",
               our_best, their_best, ratios[ratios.size() / 10], ratios[ratios.size() * 9 / 10]);
  std::printf("Drain and decode a sample\ta hand-written C loop\t%.2f\t1.25\n",
              our_best / their_best);
  return 0;
}

}  // namespace

int main() {
  try {
    return measure();
  } catch (const std::exception& refused) {
    std::fprintf(stderr, "skipped: %s\n", refused.what());
    return 77;
  }
}
