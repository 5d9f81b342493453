// Configuring IBS from sysfs fixtures, and decoding its payloads.
#include <doctest/doctest.h>

#include <msrreg/perf/ibs.hpp>
#include <msrreg/perf/precise.hpp>
#include <support/fake_machine.hpp>
#include <support/refusal.hpp>

#include "payload.hpp"

namespace perf = msrreg::perf;
namespace ibs = msrreg::perf::ibs;
namespace models = msrreg::models;
using namespace test::ibs;
using ibs::data_source;
using test::mentions;
using test::refusal;

namespace {

ibs::op decoded(const payload& given, msrreg::model_set cpu = models::zen4) {
  return ibs::op::from(given.bytes(), cpu).value();
}

void add_later_formats(const test::fake_machine& host) {
  host.set_pmu("ibs_op/format/swfilt", "config2:0");
  host.set_pmu("ibs_op/format/ldlat", "config1:0-11");
}

}  // namespace

TEST_CASE("options become the attribute that the driver expects") {
  const test::fake_machine host("zen4");
  const auto plain = ibs::op_config({.period = 0x10000}, host.machine()).attr;
  CHECK(plain.type == 9);
  CHECK(plain.config == 0);
  CHECK(plain.sample_period == 0x10000);
  CHECK((plain.exclude_kernel | plain.exclude_hv | plain.exclude_guest) == 0);
  CHECK((plain.sample_type & PERF_SAMPLE_PHYS_ADDR) == 0);

  const ibs::options all{
      .count = msrreg::amd::ibs_count_mode::ops, .l3_miss_only = true, .phys_addr = true};
  const auto full = ibs::op_config(all, host.machine()).attr;
  CHECK(full.config == 0x90000);
  CHECK((full.sample_type & PERF_SAMPLE_PHYS_ADDR) != 0);
}

TEST_CASE("a period is never rounded") {
  const perf::pmu unit{"ibs_op", 11, {}, {}, {}, {}};
  const auto with = [&](std::uint64_t period) { return ibs::op_config({.period = period}, unit); };
  CHECK(with(144).attr.sample_period == 144);
  CHECK(with(1'000'000'000).attr.sample_period == 1'000'000'000);
  CHECK(refusal([&] { return with(1000); }).remedy() == "use 992 or 1008");
  CHECK(mentions(refusal([&] { return with(128); }).rule(), "at least 144"));
  CHECK(mentions(refusal([&] { return with(0); }).rule(), "at least 144"));
  CHECK(mentions(refusal([&] { return with(~0ULL); }).rule(), "2^63"));
}

TEST_CASE("filters are refused by name unless sysfs offers them") {
  const test::fake_machine host("zen2");
  const auto with = [&](const ibs::options& wanted) {
    return ibs::op_config(wanted, host.machine()).attr;
  };
  CHECK(mentions(refusal([&] { return with({.l3_miss_only = true}); }).rule(), "l3missonly"));
  CHECK(mentions(refusal([&] { return with({.latency_above = 256}); }).rule(), "ldlat"));
  CHECK(mentions(refusal([&] { return with({.modes = perf::privilege::user}); }).rule(), "swfilt"));

  add_later_formats(host);
  CHECK(with({}).config2 == 0);
  CHECK(with({.latency_above = 128}).config1 == 128);
  CHECK(with({.latency_above = 2048}).config1 == 2048);
  CHECK(refusal([&] { return with({.latency_above = 127}); }).rule() ==
        "ldlat is from 128 to 2048");
  CHECK_THROWS_AS(with({.latency_above = 2049}), msrreg::error);
  const auto user = with({.modes = perf::privilege::user});
  CHECK((user.config2 == 1 && user.exclude_kernel == 1 && user.exclude_user == 0));
  const auto kernel = with({.modes = perf::privilege::kernel});
  CHECK((kernel.config2 == 1 && kernel.exclude_kernel == 0 && kernel.exclude_user == 1));
}

TEST_CASE("a machine without IBS says why") {
  const test::fake_machine host;
  const auto rule = [&] {
    return std::string(refusal([&] { return ibs::op_config({}, host.machine()); }).rule());
  };
  CHECK(mentions(rule(), "only AMD"));
  host.set_cpu("AuthenticAMD", 0x19, 1, "hypervisor");
  CHECK(mentions(rule(), "virtual machine"));
}

TEST_CASE("precise cycles name their mechanism") {
  const test::fake_machine amd("zen4");
  const test::fake_machine intel("skylake");
  const auto forwarded = perf::precise_cycles(0x10000, 2, amd.machine());
  CHECK(forwarded.mechanism == perf::precise_mechanism::ibs);
  CHECK(forwarded.event.name == "cycles:pp");
  CHECK(forwarded.event.attr.type == PERF_TYPE_HARDWARE);
  CHECK(perf::precise_cycles(1001, 3, intel.machine()).mechanism == perf::precise_mechanism::pebs);
  CHECK(perf::precise_ops(0x10000, 1, amd.machine()).event.attr.config == 0xc1);

  const auto rule = [](std::uint64_t period, unsigned level, const test::fake_machine& host) {
    return std::string(
        refusal([&] { return perf::precise_cycles(period, level, host.machine()); }).rule());
  };
  CHECK(mentions(rule(0x10000, 3, amd), "levels 1 and 2"));
  CHECK(mentions(rule(1001, 2, amd), "multiple of 16"));
  CHECK(mentions(rule(0x10000, 0, intel), "1, 2 or 3"));
  CHECK(mentions(rule(0x10000, 2, test::fake_machine{}), "virtual machine"));
  CHECK_THROWS_AS(perf::precise_ops(0x10000, 1, intel.machine()), msrreg::error);

  add_later_formats(amd);
  CHECK(perf::precise_cycles(0x10000, 2, amd.machine()).event.user_only().attr.config2 == 1);
}

// The values, and perf's decoding of them, are from Linux commit 291dcb98d7ee.
TEST_CASE("a real store from before Zen 4") {
  const auto op = decoded({zen2_caps, 0x9e'009e'8968, 0x5601'6b2e'a73d, 0xb'0002, 2, 0xc6'0002,
                           0x7f13'3c31'9ce0, 0x2'7048'5ce0},
                          models::zen2);
  CHECK(op.registers().control[msrreg::amd::ibs_op_ctl::op_max_cnt] == 10'000'000);
  CHECK(op.ip() == 0x5601'6b2e'a73d);
  CHECK((op.is_store() && !op.is_load()));
  CHECK(op.linear_address() == 0x7f13'3c31'9ce0);
  CHECK(op.physical_address() == 0x2'7048'5ce0);
  CHECK(op.access_width() == 4);
  CHECK(op.tag_to_retire() == 11);
  CHECK(op.completion_to_retire() == 2);
  CHECK(op.source() == data_source::l1);
  CHECK(op.tlb() == ibs::tlb_outcome::l1_hit);
  CHECK(op.page_size() == 4096);
  CHECK_FALSE((op.latency() || op.branch() || op.remote() || op.hit_modified()));
}

// From Ravi Bangoria's patch of 2022-06-04 that taught perf the Zen 4 extensions.
TEST_CASE("a real Zen 4 load from another core complex") {
  const auto op = decoded({.data = 0x71'0002, .data2 = 2, .data3 = 0x68'1d17'00a1});
  CHECK(op.source() == data_source::near_ccx_cache);
  CHECK(op.hit_modified() == true);
  CHECK(op.remote() == false);
  CHECK(op.latency() == 104);
  CHECK(op.access_width() == 8);
  CHECK(op.open_misses() == 7);
  CHECK(op.page_size() == 1 << 30);
}

TEST_CASE("stale registers are not reported") {
  const auto plain = decoded({.data = taken | mispredicted,
                              .data2 = 3,
                              .data3 = both_addresses | l1_miss | latency(9) | bit(22)});
  CHECK_FALSE((plain.linear_address() || plain.physical_address() || plain.latency() ||
               plain.source() || plain.tlb() || plain.l1_miss() || plain.access_width() ||
               plain.branch() || plain.remote() || plain.page_size()));
  CHECK_FALSE(decoded({.data3 = load | physical_valid}).linear_address());
  CHECK_FALSE(decoded({.data3 = load | linear_valid}).physical_address());
  CHECK_FALSE(decoded({.data3 = missed_load, .physical = 0}).physical_address());
  CHECK_FALSE(decoded({.data3 = load | latency(9)}).latency());
  CHECK_FALSE(decoded({.data3 = store | l1_miss | latency(9)}).latency());
  CHECK_FALSE(decoded({.data2 = 2, .data3 = load}).hit_modified());

  const auto device = decoded({.data2 = 3, .data3 = missed_load | uncached | latency(9)});
  CHECK_FALSE((device.latency() || device.l1_miss() || device.l2_miss() || device.remote()));

  CHECK_FALSE(decoded({.data = rip_invalid}).ip());
  CHECK(decoded({.caps = 0x7f, .data = rip_invalid}).ip() == 0x40'1234);
}

TEST_CASE("the page tables' address is kept apart from the hardware's") {
  const auto untranslated = decoded({.data3 = load | linear_valid, .linear = 0x1040});
  CHECK(untranslated.walked_address(0x1040, 0x9040) == 0x9040);
  CHECK_FALSE(untranslated.walked_address(0x1040, 0));
  CHECK_FALSE(untranslated.walked_address(0x2000, 0x9000));
  CHECK_FALSE(decoded({.data3 = missed_load, .linear = 0x1040}).walked_address(0x1040, 0x9040));
}

TEST_CASE("the sample's own capabilities choose the encoding of its source") {
  const auto source = [](std::uint32_t caps, std::uint64_t code) {
    const auto op = decoded({.caps = caps, .data2 = source_code(code), .data3 = missed_load});
    return op.source() ? std::string(to_string(*op.source())) : "-";
  };
  std::string before;
  std::string after;
  for (std::uint64_t code = 0; code < 14; ++code) {
    before += code < 8 ? source(zen2_caps, code) + " " : "";
    after += source(zen4_caps, code) + " ";
  }
  CHECK(before == "- - local_cache dram remote_cache - - io ");
  CHECK(after ==
        "- l3 near_ccx_cache dram - far_ccx_cache persistent_memory io extension_memory - - - "
        "peer_agent_memory - ");
}

TEST_CASE("the nearest level that had the line is the source") {
  const auto source = [](std::uint64_t data2, std::uint64_t data3) {
    return decoded({.data2 = data2, .data3 = data3}).source();
  };
  CHECK(source(3, load) == data_source::l1);
  CHECK(source(3, load | l1_miss) == data_source::l2);
  CHECK(source(3, missed_load | no_mab) == data_source::dram);
  CHECK(source(0, missed_load | no_mab) == data_source::miss_buffer);
  CHECK(source(3, load | uncached) == data_source::uncached);
  CHECK(source(7, load | uncached) == data_source::io);
  CHECK_FALSE(source(3, store | l1_miss | l2_miss));
  CHECK(decoded({.data2 = 3 | remote_node, .data3 = missed_load}).remote() == true);
  CHECK(decoded({.data2 = 1 | owned, .data3 = missed_load}).hit_modified() == false);
}

TEST_CASE("family 19h's errata apply to their models alone") {
  for (const std::uint64_t trigger : {prefetch, no_mab}) {
    const payload given{.caps = zen2_caps, .data2 = 3, .data3 = missed_load | trigger | bit(26)};
    const auto milan = decoded(given, ibs::model_of(0x19, 0x0f));
    CHECK_FALSE((milan.l2_miss() || milan.open_misses() || milan.remote()));
    CHECK(milan.source() ==
          (trigger == no_mab ? std::optional{data_source::miss_buffer} : std::nullopt));
    CHECK(milan.l1_miss() == true);
    for (const auto cpu : {ibs::model_of(0x19, 0x10), ibs::model_of(0x19, 0x21),
                           ibs::model_of(0x17, 1), ibs::model_of(0x30, 1)}) {
      CHECK(decoded(given, cpu).source() == data_source::dram);
      CHECK(decoded(given, cpu).open_misses() == 1);
    }
  }
  const payload shared{.caps = zen2_caps, .data2 = 2, .data3 = missed_load};
  CHECK(decoded(shared, models::milan).source() == data_source::local_cache);
  CHECK_FALSE(decoded(shared, models::milan).hit_modified());
  CHECK_FALSE(decoded(shared, ibs::model_of(0x19, 0x5f)).hit_modified());
  CHECK(decoded(shared, models::zen2).hit_modified() == true);
}

TEST_CASE("TLB outcomes and page sizes") {
  const std::uint64_t access = load | both_addresses | (std::uint64_t{30} << 48);
  CHECK_FALSE(decoded({.data3 = access}).tlb_refill_latency());
  const auto second = decoded({.data3 = access | l1_tlb_miss | bit(6)});
  CHECK(second.tlb() == ibs::tlb_outcome::l2_hit);
  CHECK(second.page_size() == 2 << 20);
  const auto walk = decoded({.data3 = access | l1_tlb_miss | l2_tlb_miss});
  CHECK(walk.tlb() == ibs::tlb_outcome::miss);
  CHECK(walk.tlb_refill_latency() == 30);
  CHECK_FALSE(walk.page_size());

  constexpr std::uint32_t later = zen4_caps | (1U << 19);
  CHECK(decoded({.caps = later, .data3 = access | bit(6) | bit(19)}).page_size() == 4096);
  CHECK(decoded({.caps = later, .data3 = access | bit(5)}).page_size() == 1 << 30);
  CHECK_FALSE(decoded({.caps = later, .data3 = access | bit(4) | bit(5)}).page_size());
  CHECK_FALSE(decoded({.caps = later, .data3 = load | linear_valid}).tlb());
}

TEST_CASE("the payload is read by its capabilities, within its size") {
  const payload jump{.data = branch | taken | mispredicted};
  const auto outcome = decoded(jump).branch().value();
  CHECK((outcome.taken && outcome.mispredicted && !outcome.is_return));
  CHECK(outcome.target == 0x40'5678);
  CHECK(decoded({.data = branch | returns}).branch()->is_return);

  const auto shifted = decoded({.caps = 0x7df, .data = branch, .target = 1});
  CHECK_FALSE(shifted.branch()->target);
  CHECK(shifted.registers().data4->raw == 1);
  CHECK_FALSE(decoded({.caps = 0x7ff}).registers().data4);

  const auto bytes = jump.bytes();
  CHECK_FALSE(ibs::op::from(std::span(bytes).first(67), {})->branch()->target);
  for (std::size_t size = 0; size < 60; ++size) {
    CHECK_FALSE(ibs::op::from(std::span(bytes).first(size), {}));
  }
  CHECK_FALSE(ibs::op::from(payload{.control = 0x2'1000}.bytes(), {}));
}
