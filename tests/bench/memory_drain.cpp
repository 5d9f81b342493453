// What memory_sampler::drain does with a ring, beside a loop as written in C. No machine without a
// PMU can fill a ring with these samples, so they are made up.
#include <linux/perf_event.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <exception>
#include <msrreg/perf/memory.hpp>
#include <random>
#include <stdexcept>
#include <vector>

#include "bench/cpu_time.hpp"
#include "ibs/payload.hpp"
#include "perf/allocations.hpp"

namespace perf = msrreg::perf;

namespace {

constexpr std::size_t ring_size = std::size_t{512} << 10;

struct sample_start {
  perf_event_header header;
  std::uint64_t ip;
  std::uint32_t pid, tid;
  std::uint64_t time, addr, cpu;
};
struct pebs_record {
  sample_start start;
  std::uint64_t period, weight;
  perf_mem_data_src source;
};
struct ibs_record {
  sample_start start;
  std::uint32_t raw_size, caps;
  std::uint64_t control, rip, data, data2, data3, linear, physical, target;
};

/// What a profiler would want of each sample.
struct totals {
  std::uint64_t samples = 0;
  std::uint64_t sum = 0;  ///< Of the instruction, the thread, the address and the latency.
  std::uint64_t from_dram = 0;
  std::uint64_t hit_modified = 0;

  friend bool operator==(totals, totals) = default;
};

[[gnu::noinline]] totals with_library(perf::detail::memory_decoder& decoder,
                                      perf::ring_reader& ring) {
  totals found;
  const auto add = [&](const perf::memory_sample& sample) {
    ++found.samples;
    found.sum += sample.ip.value_or(0) + sample.tid + sample.linear_address.value_or(0) +
                 sample.latency.value_or(0);
    found.from_dram += sample.source == perf::data_source::dram ? 1 : 0;
    found.hit_modified += sample.hit_modified.value_or(false) ? 1 : 0;
  };
  decoder.drain(ring, add);
  return found;
}

void add_by_hand(totals& found, const pebs_record& record) {
  const perf_mem_data_src source = record.source;
  ++found.samples;
  found.sum += record.start.ip + record.start.tid + record.start.addr +
               static_cast<std::uint32_t>(record.weight);
  const bool is_ram =
      (source.mem_lvl & (PERF_MEM_LVL_LOC_RAM | PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2)) !=
          0 ||
      source.mem_lvl_num == PERF_MEM_LVLNUM_RAM;
  found.from_dram += is_ram && (source.mem_lvl & PERF_MEM_LVL_MISS) == 0 ? 1 : 0;
  found.hit_modified += (source.mem_snoop & PERF_MEM_SNOOP_HITM) != 0 ? 1 : 0;
}

// For Zen 4 alone, which has no erratum.
void add_by_hand(totals& found, const ibs_record& record) {
  using namespace test::ibs;
  if ((record.data3 & (load | store)) == 0) {
    return;
  }
  ++found.samples;
  found.sum += record.start.tid + ((record.data & rip_invalid) == 0 ? record.rip : 0) +
               ((record.data3 & linear_valid) != 0 ? record.linear : 0);
  if ((record.data3 & load) == 0 || (record.data3 & l1_miss) == 0) {
    return;
  }
  found.sum += (record.data3 >> 32) & 0xffff;
  if ((record.data3 & l2_miss) != 0) {
    const std::uint64_t source = (record.data2 & 7) | ((record.data2 >> 3) & 0x18);
    const bool is_cache = source == 1 || source == 2 || source == 5;
    found.from_dram += source == 3 ? 1 : 0;
    found.hit_modified += is_cache && (record.data2 & owned) == 0 ? 1 : 0;
  }
}

template <class Record>
[[gnu::noinline]] totals by_hand(perf_event_mmap_page& page, const std::byte* data) {
  static Record joined;
  const std::uint64_t head = __atomic_load_n(&page.data_head, __ATOMIC_ACQUIRE);
  std::uint64_t tail = page.data_tail;
  totals found;
  while (tail != head) {
    const std::uint64_t offset = tail & (page.data_size - 1);
    const auto* record = reinterpret_cast<const Record*>(data + offset);
    const perf_event_header header = record->start.header;
    if (header.type == PERF_RECORD_SAMPLE) {
      if (const std::uint64_t first = page.data_size - offset; first < sizeof joined) {
        std::memcpy(&joined, record, first);
        std::memcpy(reinterpret_cast<std::byte*>(&joined) + first, data, sizeof joined - first);
        record = &joined;
      }
      add_by_hand(found, *record);
    }
    tail += header.size;
  }
  __atomic_store_n(&page.data_tail, tail, __ATOMIC_RELEASE);
  return found;
}

bool one_in(std::uint32_t count, std::mt19937& random) { return random() % count == 0; }

/// A quarter each: stores, and loads from the L1, from DRAM and from a modified line. The flags
/// that the totals do not need vary too, as they do in a real run.
void make_up(pebs_record& record, std::mt19937& random) {
  constexpr std::uint64_t load = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT);
  constexpr std::array<std::uint64_t, 4> sources{
      PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, L1),
      load | PERF_MEM_S(LVL, L1) | PERF_MEM_S(SNOOP, NONE),
      load | PERF_MEM_S(LVL, LOC_RAM) | PERF_MEM_S(SNOOP, HIT),
      load | PERF_MEM_S(LVL, L3) | PERF_MEM_S(SNOOP, HITM)};
  const std::size_t kind = random() % sources.size();
  record.source.val = sources.at(kind);
  record.source.val |= one_in(8, random) ? PERF_MEM_S(TLB, MISS) : PERF_MEM_S(TLB, HIT);
  record.source.val |= one_in(8, random) ? PERF_MEM_S(LOCK, LOCKED) : 0;
  record.weight = 100 * kind;
}

void make_up(ibs_record& record, std::mt19937& random) {
  using namespace test::ibs;
  constexpr std::array accesses{store | both_addresses, load | both_addresses,
                                missed_load | latency(200), missed_load | latency(300)};
  const std::size_t kind = random() % accesses.size();
  record.raw_size = sizeof record - sizeof record.start - sizeof record.raw_size;
  record.caps = zen4_caps;
  record.control = payload{}.control;
  record.rip = record.start.ip;
  record.data2 = kind == 2 ? 3 : 1;
  record.data3 = accesses.at(kind) | width_code(1 + (random() % 6));
  record.data3 |= one_in(8, random) ? l1_tlb_miss : 0;
  record.data3 |= one_in(8, random) ? locked : 0;
  record.data3 |= one_in(2, random) ? l1_tlb_hit_2m : 0;
  record.linear = record.start.addr;
}

/// A full ring whose records wrap around its end.
template <class Record>
struct made_up_ring {
  static constexpr std::size_t count = ring_size / sizeof(Record);
  static constexpr std::size_t start = ring_size / 2;

  std::vector<std::byte> data = std::vector<std::byte>(ring_size);
  perf_event_mmap_page page{};

  /// The same seed gives the same samples.
  void fill(unsigned seed) {
    std::mt19937 random(seed);
    for (std::size_t index = 0; index < count; ++index) {
      Record record{};
      record.start = {.header = {PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof record},
                      .ip = random(),
                      .pid = 1,
                      .tid = 1,
                      .time = index,
                      .addr = random(),
                      .cpu = 0};
      make_up(record, random);
      std::memcpy(&data[index * sizeof record], &record, sizeof record);
    }
    std::ranges::rotate(data, data.end() - start);
    page.data_size = ring_size;
    page.data_head = start + (count * sizeof(Record));
  }
};

/// A real ring never has the same samples twice. If one is replayed, the CPU learns its thousands
/// of samples by heart, and mispredicts no branch: the best case for the C loop.
enum class samples : std::uint8_t { new_each_time, replayed };

template <class Record>
void measure(const char* mechanism, perf::detail::memory_decoder decoder, samples order) {
  constexpr unsigned rounds = 500;
  constexpr int replays = 20;
  made_up_ring<Record> ring;
  perf::ring_reader reader(ring.page, ring.data);

  // Each loop gets its own filling, so that neither warms the caches for the other.
  const auto timed = [&](unsigned seed, double& best_ns, auto drain) {
    ring.fill(seed);
    for (int pass = 0; order == samples::replayed && pass < replays; ++pass) {
      ring.page.data_tail = ring.start;
      drain();
    }
    ring.page.data_tail = ring.start;
    const double before = test::cpu_ns();
    const totals found = drain();
    best_ns = std::min(best_ns, (test::cpu_ns() - before) / ring.count);
    return found;
  };
  double ours = 1e9;
  double theirs = 1e9;
  const std::size_t allocations = test::allocations();
  for (unsigned round = 0; round < rounds; ++round) {
    const unsigned seed = order == samples::replayed ? 0 : round;
    const totals found = timed(seed, ours, [&] { return with_library(decoder, reader); });
    const totals expected =
        timed(seed, theirs, [&] { return by_hand<Record>(ring.page, ring.data.data()); });
    if (found != expected || found.samples != ring.count || found.from_dram == 0 ||
        found.hit_modified == 0) {
      throw std::runtime_error("the two loops disagree");
    }
  }
  if (test::allocations() != allocations) {
    throw std::runtime_error("draining allocated");
  }
  std::fprintf(stderr, "%.2f ns a sample, beside %.2f; no allocation\n", ours, theirs);
  const bool is_replayed = order == samples::replayed;
  std::printf("Drain a memory_sample from %s%s\ta hand-written C loop\t%.2f\t%s\n", mechanism,
              is_replayed ? ", one ring replayed" : "", ours / theirs, is_replayed ? "" : "1.25");
}

}  // namespace

int main() try {
  for (const samples order : {samples::new_each_time, samples::replayed}) {
    measure<pebs_record>("PEBS", {}, order);
    measure<ibs_record>("IBS", {.is_ibs = true, .cpu = msrreg::models::zen4}, order);
  }
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
