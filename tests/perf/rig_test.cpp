// The base on the real drivers. Runs on every profile of the rig.
#include <doctest/doctest.h>

#include <msrreg/perf.hpp>
#include <support/fake_machine.hpp>
#include <support/refusal.hpp>
#include <support/simcpu.hpp>

namespace perf = msrreg::perf;
namespace simcpu = test::simcpu;
using perf::sampled;

TEST_CASE("overflows arrive as samples") {
  test::pin_to_cpu(1);
  perf::sampler<sampled::cpu, sampled::tid, sampled::callchain, sampled::period, sampled::raw,
                sampled::phys_addr>
      sampler{perf::hardware(PERF_COUNT_HW_INSTRUCTIONS).every(10'000),
              perf::target::this_process()};
  perf::counter counter{perf::hardware(PERF_COUNT_HW_INSTRUCTIONS)};
  sampler.enable();
  counter.enable();
  for (int round = 0; round < 3; ++round) {
    REQUIRE(simcpu::inject("count", {{"n", 10'000}}));
  }
  int seen = 0;
  sampler.drain([&](auto sample) {
    ++seen;
    CHECK(sample.cpu() == 1);
    CHECK(sample.tid() == getpid());
    CHECK(sample.period() == 10'000);
    CHECK(sample.callchain().front() == PERF_CONTEXT_KERNEL);
  });
  CHECK(seen == 3);
  CHECK(counter.read().scaled() == 30'000);
  CHECK(sampler.loss().includes_end);
  CHECK(msrreg::machine{}.cpu().model == 0x11);
}
