// Offcore events on Linux's own driver: profiles sandybridge, sandybridge-ep and skylake.
#include <doctest/doctest.h>

#include <chrono>
#include <msrreg/perf/offcore.hpp>
#include <support/refusal.hpp>
#include <support/simcpu.hpp>

namespace {

namespace perf = msrreg::perf;
namespace offcore = perf::offcore;
namespace simcpu = test::simcpu;
using client = msrreg::intel::offcore_rsp_sandybridge;

constexpr std::uint32_t perfevtsel0 = 0x186;
constexpr std::uint32_t offcore_rsp0 = 0x1a6;
constexpr std::uint64_t counting = 0x530000;  // EN, INT, OS and USR.

/// What the driver writes to `msr` when this is the only event.
std::uint64_t programmed(const perf::config& event, std::uint32_t msr) {
  test::pin_to_cpu(1);
  const perf::counter counter{event};
  simcpu::clear_writes();
  counter.enable();
  return simcpu::last_write(msr, 1).value();
}

/// In the order of the kernel's cache operations and results.
std::vector<std::string> llc_events() {
  std::vector<std::string> names{"LLC-loads",        "LLC-load-misses", "LLC-stores",
                                 "LLC-store-misses", "LLC-prefetches",  "LLC-prefetch-misses"};
  names.resize(simcpu::profile() == "skylake" ? 4 : 6);
  return names;
}

perf::config generic_event(std::size_t position) {
  return {"generic", PERF_TYPE_HW_CACHE,
          PERF_COUNT_HW_CACHE_LL | (position / 2) << 8 | (position % 2) << 16};
}

}  // namespace

TEST_CASE("the LLC events program what the kernel's own do, and open where those fail") {
  const std::vector<std::string> names = llc_events();
  for (std::size_t at = 0; at < names.size(); ++at) {
    CAPTURE(names[at]);
    const perf::config ours = offcore::event(names[at]);
    CHECK(programmed(ours, perfevtsel0) == (counting | 0x1b7));
    if (simcpu::profile() == "sandybridge" && at % 2 == 1) {
      constexpr std::array<std::uint64_t, 3> masks{0x3f80400081, 0x3f80400102, 0x3f80400030};
      CHECK(test::refusal([&] { return perf::counter{generic_event(at)}; }).number() == EINVAL);
      CHECK(programmed(ours, offcore_rsp0) == masks.at(at / 2));
    } else {
      CHECK(programmed(ours, offcore_rsp0) == programmed(generic_event(at), offcore_rsp0));
    }
  }
}

TEST_CASE("the driver programs every named event as it is encoded") {
  const auto events = offcore::catalog::of();
  const perf::config first = offcore::event("LLC-loads");
  for (const std::string& name : events.names()) {
    perf::config event = first;
    event.attr = events.encode(name).attr();
    CAPTURE(name);
    if (event.attr.config1 != 0) {
      CHECK(programmed(event, offcore_rsp0) == event.attr.config1);
    }
  }
}

TEST_CASE("the stalled-cycles events are Sandy Bridge's") {
  if (simcpu::profile() == "skylake") {
    CHECK_THROWS_AS(offcore::event("stalled-cycles-frontend"), msrreg::error);
    return;
  }
  CHECK(programmed(offcore::event("stalled-cycles-frontend"), perfevtsel0) == 0x1d3010e);
  CHECK(programmed(offcore::event("stalled-cycles-backend"), perfevtsel0) == 0x1d301b1);
}

TEST_CASE("a built mask opens on its own model only") {
  constexpr auto mask = offcore::request(client::dmnd_data_rd)
                            .supplier(client::local_dram)
                            .snoop(client::snp_miss, client::snp_no_fwd);
  if (simcpu::profile() == "sandybridge") {
    CHECK(programmed(offcore::event(mask), offcore_rsp0) == 0x600400001);
  } else {
    CHECK(test::mentions(test::refusal([&] { return offcore::event(mask); }).rule(),
                         "which is " + simcpu::profile()));
  }
}

TEST_CASE("a pair uses both registers, and counts exactly") {
  test::pin_to_cpu(1);
  const std::vector events{offcore::event("LLC-load-misses"), offcore::event("LLC-loads")};
  const offcore::counters counters{events};
  simcpu::clear_writes();
  counters.enable();
  CHECK(simcpu::last_write(perfevtsel0 + 1, 1) == (counting | 0x1bb));
  CHECK(simcpu::last_write(offcore_rsp0, 1) == events[0].attr.config1);
  CHECK(simcpu::last_write(offcore_rsp0 + 1, 1) == events[1].attr.config1);
  REQUIRE(simcpu::inject("count", {{"offcore", events[0].attr.config1}, {"n", 7}}));
  REQUIRE(simcpu::inject("count", {{"offcore", events[1].attr.config1}, {"n", 90}}));
  const auto counts = counters.read();
  CHECK(counts[0].scaled() == 7);
  CHECK(counts[1].scaled() == 90);
}

TEST_CASE("all the LLC events take turns, each with its own count") {
  test::pin_to_cpu(1);
  std::vector<perf::config> events;
  for (const std::string& name : llc_events()) {
    events.push_back(offcore::event(name));
  }
  std::swap(events[1], events[2]);
  const offcore::counters counters{events};
  counters.enable();
  std::vector<std::uint64_t> received(events.size());
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  while (std::chrono::steady_clock::now() < end) {
    for (std::size_t at = 0; at < events.size(); ++at) {
      if (simcpu::inject("count", {{"offcore", events[at].attr.config1}, {"n", at + 1}})) {
        received[at] += at + 1;
      }
    }
  }
  counters.disable();
  const auto counts = counters.read();
  for (std::size_t at = 0; at < events.size(); ++at) {
    CAPTURE(events[at].name);
    CHECK(counts[at].raw > 0);
    CHECK(counts[at].raw == received[at]);
    CHECK(counts[at].multiplexed());
  }
  CHECK(counts[0].running_ns == counts[2].running_ns);
}

TEST_CASE("a third mask in one group is explained") {
  const auto refused = test::refusal([] {
    return perf::group{{offcore::event("LLC-loads"), offcore::event("LLC-load-misses"),
                        offcore::event("LLC-stores")}};
  });
  CHECK(refused.number() == EINVAL);
  CHECK(test::mentions(refused.rule(), "two offcore registers"));
}
