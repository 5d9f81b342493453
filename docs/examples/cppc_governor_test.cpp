// The governor's tests, which need no hardware. Link them with doctest's main.
#include "cppc_governor.hpp"

#include <doctest/doctest.h>

#include <msrreg/memory_device.hpp>

using msrreg::value;
using msrreg::amd::cppc_cap1;
using msrreg::amd::cppc_enable;
using msrreg::amd::cppc_req;

namespace {

msrreg::memory_device zen4() {
  msrreg::memory_device cpu;
  cpu.set(value<cppc_cap1>{0xc4'7f'50'15});  // Highest 196, nominal 127, efficient 80, lowest 21.
  cpu.set(value<cppc_enable>{});
  cpu.set(msrreg::make<cppc_req>(cppc_req::energy_perf_pref(0x80)));
  return cpu;
}

}  // namespace

TEST_CASE("the level follows the load, and the energy preference stays") {
  auto cpu = zen4();
  cppc_governor governor(cpu);
  governor.set_load(40);
  CHECK(msrreg::read<cppc_req>(cpu) == value<cppc_req>{0x80'62'50'c4});
  governor.set_load(0);
  CHECK(msrreg::read<cppc_req>(cpu)[cppc_req::des_perf] == 80);
  governor.set_load(100);
  CHECK(msrreg::read<cppc_req>(cpu)[cppc_req::des_perf] == 196);
}

TEST_CASE("CPPC is enabled once, and a steady load writes nothing more") {
  auto cpu = zen4();
  cppc_governor(cpu).set_load(50);
  cppc_governor(cpu).set_load(50);
  CHECK(msrreg::read<cppc_enable>(cpu)[cppc_enable::enable]);
  CHECK(cpu.writes().size() == 2);
}

TEST_CASE("capabilities that contradict each other stop the request") {
  auto cpu = zen4();
  cpu.set(value<cppc_cap1>{0x40'7f'50'15});
  CHECK_THROWS_WITH(cppc_governor(cpu).set_load(50), "MinPerf is above MaxPerf");
  CHECK(msrreg::read<cppc_req>(cpu)[cppc_req::max_perf] == 0);
}

TEST_CASE("a CPU without CPPC is an error") {
  msrreg::memory_device cpu;
  CHECK_THROWS_AS(cppc_governor{cpu}, msrreg::device_error);
}
