// The real msr driver, on the rig's zen4.
#include <doctest/doctest.h>
#include <sys/stat.h>

#include <cstdio>
#include <msrreg/amd_cppc.hpp>
#include <msrreg/device.hpp>
#include <msrreg/intel_pt.hpp>
#include <support/refusal.hpp>
#include <support/simcpu.hpp>

#include "fault_of.hpp"

using namespace msrreg;
using amd::cppc_cap1;
using amd::cppc_req;
using test::fault_of;
using test::mentions;
using test::refusal;
namespace simcpu = test::simcpu;

TEST_CASE("modify makes one write, on its own CPU") {
  REQUIRE(simcpu::inject("set_msr", {{"cpu", 1}, {"msr", 0xc001'02b3}, {"value", 0x7'8000'50c4}}));
  simcpu::clear_writes();
  msr_device second(1);
  CHECK(read<cppc_cap1>(second)[cppc_cap1::highest_perf] == 196);
  modify<cppc_req>(second, cppc_req::des_perf(120));
  REQUIRE(simcpu::writes().size() == 1);
  CHECK(simcpu::last_write(0xc001'02b3, 1) == 0x7'8078'50c4);

  const msr_device first(0);
  CHECK(read<cppc_req>(first).raw == 0x8000'50c4);
}

TEST_CASE("a missing register differs from one that refuses a write") {
  REQUIRE_FALSE(simcpu::profile().empty());
  msr_device device(0);
  CHECK(fault_of([&] { return read<intel::rtit_ctl>(device); }) == device_fault::no_register);
  CHECK(fault_of([&] { write(device, make<intel::rtit_ctl>()); }) == device_fault::no_register);
  CHECK(fault_of([&] { device.write(0xc001'02b0, 0); }) == device_fault::write_rejected);
  const error missing = refusal([&] { return read<intel::rtit_ctl>(device); });
  CHECK(missing.number() == EIO);
  CHECK(missing.action() == "IA32_RTIT_CTL: cannot read MSR 0x570 on CPU 0");
}

TEST_CASE("allow_writes=off stops writes and not reads") {
  const std::string parameter = "/sys/module/msr/parameters/allow_writes";
  simcpu::write_file(parameter, "off");
  msr_device device(0);
  const auto request = read<cppc_req>(device);
  CHECK(fault_of([&] { write(device, request); }) == device_fault::writes_disabled);
  CHECK(refusal([&] { write(device, request); }).rule() == "the msr module has allow_writes=off");
  simcpu::write_file(parameter, "on");
  CHECK_FALSE(fault_of([&] { write(device, request); }));
}

TEST_CASE("the file's mode differs from the missing capability") {
  REQUIRE_FALSE(simcpu::profile().empty());
  const auto as_nobody = [] {
    const test::unprivileged nobody;
    CHECK(fault_of([] { return msr_device(0); }) == device_fault::no_permission);
    return refusal([] { return msr_device(0); });
  };
  CHECK(mentions(as_nobody().rule(), "mode"));
  REQUIRE(chmod("/dev/cpu/0/msr", 0666) == 0);
  CHECK(mentions(as_nobody().rule(), "CAP_SYS_RAWIO"));
}

TEST_CASE("an offline CPU differs from a missing module, though neither has a file") {
  const msr_device opened_before(1);
  simcpu::write_file("/sys/devices/system/cpu/cpu1/online", "0");
  CHECK(fault_of([] { return msr_device(1); }) == device_fault::cpu_offline);
  CHECK(fault_of([&] { return read<cppc_req>(opened_before); }) == device_fault::cpu_offline);

  REQUIRE(std::rename("/dev/cpu/0/msr", "/dev/cpu/0/hidden") == 0);
  CHECK(fault_of([] { return msr_device(0); }) == device_fault::no_driver);
  CHECK(mentions(refusal([] { return msr_device(0); }).remedy(), "modprobe msr"));
}
