// The memory sampler's events and decoding, without hardware.
#include <doctest/doctest.h>
#include <linux/perf_event.h>

#include <msrreg/perf/memory.hpp>
#include <support/fake_machine.hpp>
#include <support/refusal.hpp>

namespace perf = msrreg::perf;
using perf::data_source;
using perf::memory_access;
using perf::tlb_outcome;
using test::mentions;
using test::refusal;

namespace {

constexpr perf::detail::access_outcome decoded(std::uint64_t data_src) {
  return perf::detail::outcome_of(msrreg::value<perf::detail::mem_data_src>{data_src});
}

constexpr std::uint64_t load_hit = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT);
constexpr std::uint64_t remote = PERF_MEM_S(REMOTE, REMOTE);

std::vector<perf::detail::event_set> events_on(const std::string& profile,
                                               const perf::memory_options& wanted = {},
                                               const perf::target& watched = {}) {
  return perf::detail::pebs_events(wanted, watched, test::fake_machine(profile).machine());
}

std::vector<std::uint64_t> codes_of(const perf::detail::event_set& set) {
  std::vector<std::uint64_t> codes(set.configs.size());
  std::ranges::transform(set.configs, codes.begin(),
                         [](const auto& one) { return one.attr.config; });
  return codes;
}

using codes = std::vector<std::uint64_t>;

}  // namespace

TEST_CASE("the descriptor has the bits of <linux/perf_event.h>") {
  using src = perf::detail::mem_data_src;
  CHECK(src::load.mask == PERF_MEM_S(OP, LOAD));
  CHECK(src::store.mask == PERF_MEM_S(OP, STORE));
  CHECK(src::prefetch.mask == PERF_MEM_S(OP, PFETCH));
  CHECK(src::missed_level.mask == PERF_MEM_S(LVL, MISS));
  CHECK(src::l1.mask == PERF_MEM_S(LVL, L1));
  CHECK(src::fill_buffer.mask == PERF_MEM_S(LVL, LFB));
  CHECK(src::l2.mask == PERF_MEM_S(LVL, L2));
  CHECK(src::l3.mask == PERF_MEM_S(LVL, L3));
  CHECK(src::local_ram.mask == PERF_MEM_S(LVL, LOC_RAM));
  CHECK(src::remote_ram.mask == (PERF_MEM_S(LVL, REM_RAM1) | PERF_MEM_S(LVL, REM_RAM2)));
  CHECK(src::cache_one_hop.mask == PERF_MEM_S(LVL, REM_CCE1));
  CHECK(src::cache_two_hops.mask == PERF_MEM_S(LVL, REM_CCE2));
  CHECK(src::io.mask == PERF_MEM_S(LVL, IO));
  CHECK(src::uncached.mask == PERF_MEM_S(LVL, UNC));
  CHECK(src::snoop_clean.mask ==
        (PERF_MEM_S(SNOOP, NONE) | PERF_MEM_S(SNOOP, HIT) | PERF_MEM_S(SNOOP, MISS)));
  CHECK(src::snoop_hitm.mask == PERF_MEM_S(SNOOP, HITM));
  CHECK(src::lock_unknown.mask == PERF_MEM_S(LOCK, NA));
  CHECK(src::locked.mask == PERF_MEM_S(LOCK, LOCKED));
  CHECK(src::tlb_hit.mask == PERF_MEM_S(TLB, HIT));
  CHECK(src::tlb_miss.mask == PERF_MEM_S(TLB, MISS));
  CHECK(src::tlb_l1.mask == PERF_MEM_S(TLB, L1));
  CHECK(src::tlb_l2.mask == PERF_MEM_S(TLB, L2));
  CHECK(src::level.mask == PERF_MEM_S(LVLNUM, NA));
  CHECK(src::remote.mask == remote);
  CHECK(src::snoop_forward.mask == PERF_MEM_S(SNOOPX, FWD));
}

// From perf.data.weight_struct of Google's perf_data_converter, with perf 6.1's reading of each.
TEST_CASE("loads of a real Xeon 8173M") {
  const auto fill_buffer = decoded(0x118'6810'0242);  // LFB hit, SNP None, TLB L1 or L2 hit
  CHECK(fill_buffer.access == memory_access::load);
  CHECK(fill_buffer.source == data_source::miss_buffer);
  CHECK(fill_buffer.l1_miss == true);
  CHECK(fill_buffer.hit_modified == false);
  CHECK(fill_buffer.tlb == tlb_outcome::hit);
  CHECK(fill_buffer.locked == false);
  CHECK_FALSE(fill_buffer.remote);

  const auto locked = decoded(0x102'6a10'0142);  // L1 hit, LCK Yes
  CHECK(locked.source == data_source::l1);
  CHECK(locked.l1_miss == false);
  CHECK(locked.locked == true);

  CHECK(decoded(0x104'6810'0442).source == data_source::l2);
  CHECK(decoded(0x106'5010'0842).source == data_source::l3);
  CHECK(decoded(0x106'5010'0842).tlb == tlb_outcome::miss);
}

// The rows of pebs_data_source and its variants, in Linux 6.12's arch/x86/events/intel/ds.c.
TEST_CASE("sources beyond the socket, in the old flags and the new") {
  const auto sandy_bridge_dram =
      decoded(load_hit | PERF_MEM_S(LVL, REM_RAM1) | remote | PERF_MEM_S(LVLNUM, L3));
  CHECK(sandy_bridge_dram.source == data_source::dram);
  CHECK(sandy_bridge_dram.remote == true);

  const auto skylake_dram = decoded(load_hit | PERF_MEM_S(LVLNUM, RAM) | remote);
  CHECK(skylake_dram.source == data_source::dram);
  CHECK(skylake_dram.remote == true);

  for (const std::uint64_t level :
       {PERF_MEM_S(LVL, REM_CCE1) | PERF_MEM_S(LVLNUM, L3), PERF_MEM_S(LVLNUM, ANY_CACHE)}) {
    const auto modified = decoded(load_hit | level | remote | PERF_MEM_S(SNOOP, HITM));
    CHECK(modified.source == data_source::remote_cache);
    CHECK(modified.hit_modified == true);
  }
  CHECK(decoded(load_hit | PERF_MEM_S(LVLNUM, PMEM)).source == data_source::persistent_memory);
  CHECK(decoded(load_hit | PERF_MEM_S(LVLNUM, L4)).source == data_source::memory_side_cache);
  CHECK(decoded(load_hit | PERF_MEM_S(LVL, IO) | PERF_MEM_S(LVLNUM, NA)).source == data_source::io);
  CHECK(decoded(load_hit | PERF_MEM_S(LVL, UNC)).source == data_source::uncached);
}

TEST_CASE("a level that was missed is not the source") {
  const auto load = decoded(PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVLNUM, L3) |
                            PERF_MEM_S(SNOOP, NA));
  CHECK_FALSE(load.source);
  CHECK_FALSE(load.hit_modified);
  CHECK(load.l1_miss == true);

  const auto store = decoded(PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, MISS) |
                             PERF_MEM_S(LOCK, NA) | PERF_MEM_S(TLB, NA));
  CHECK(store.access == memory_access::store);
  CHECK_FALSE(store.source);
  CHECK_FALSE(store.locked);
  CHECK_FALSE(store.tlb);
  static_assert(!decoded(PERF_MEM_S(OP, NA)).access);
}

// The codes are those of Linux's arch/x86/events/intel/core.c.
TEST_CASE("each core has its own events") {
  CHECK(codes_of(events_on("sandybridge").at(0)) == codes{0x01cd, 0x02cd});
  CHECK(codes_of(events_on("icelake-sp").at(0)) == codes{0x01cd, 0x82d0});

  const auto hybrid = events_on("alderlake", {.period = 5000, .latency_above = 64});
  REQUIRE(hybrid.size() == 2);
  CHECK(codes_of(hybrid[0]) == codes{0x8203, 0x01cd, 0x02cd});
  CHECK(codes_of(hybrid[1]) == codes{0x05d0, 0x06d0});
  CHECK(hybrid[0].watched.cpu_list == std::vector{0});
  CHECK(hybrid[1].watched.cpu_list == std::vector{1});
  CHECK(hybrid[0].configs[0].attr.sample_period == 0);
  CHECK(hybrid[1].configs[0].attr.config1 == 64);
  CHECK(hybrid[1].configs[1].attr.sample_period == 5000);

  const auto e_cores = events_on("alderlake", {}, perf::target::cpus({1}));
  REQUIRE(e_cores.size() == 1);
  CHECK(e_cores[0].configs[0].name == "cpu_atom/mem-loads/pp");
  CHECK(e_cores[0].configs[0].attr.config1 == 30);
}

TEST_CASE("what cannot work is refused, with the reason") {
  CHECK(mentions(refusal([] { events_on("skylake", {.latency_above = 0}); }).what(),
                 "from 3 to 65535"));
  CHECK(mentions(refusal([] { events_on("skylake", {.latency_above = 65536}); }).what(),
                 "from 3 to 65535"));
  CHECK(mentions(refusal([] { events_on(""); }).what(), "virtual machine"));

  const test::fake_machine old_atom("skylake");
  old_atom.remove_pmu("cpu/events/mem-loads");
  CHECK(mentions(refusal([&] { perf::detail::pebs_events({}, {}, old_atom.machine()); }).what(),
                 "lists no mem-loads"));
}
