// Typed registers. Every claim here is checked by the compiler.
#include <cstdio>
#include <msrreg/amd_cppc.hpp>
using msrreg::amd::cppc_cap1, msrreg::amd::cppc_req;

constexpr msrreg::value<cppc_cap1> caps{0xce694114};
static_assert(caps[cppc_cap1::highest_perf] == 206);

constexpr auto request = msrreg::make<cppc_req>(cppc_req::max_perf(105), cppc_req::min_perf(21));
static_assert(request.raw == 0x1569);
static_assert(msrreg::check(request, caps));  // min <= max, and both within CAP1

#include <msrreg/amd_ibs.hpp>
#include <msrreg/intel_pt.hpp>
#include <msrreg/intel_rapl.hpp>
#include <msrreg/reflect.hpp>
using namespace msrreg;

value<cppc_req> aim_at(int level) {
  if (const auto setting = cppc_req::des_perf.checked(level)) {
    return request.with(*setting);
  }
  return request;
}

// Split and scaled: bits 26:20 and 15:0, times 16.
static_assert(amd::ibs_op_ctl::op_max_cnt(10'000'000).raw == 0x908968);

// An array of fields, by a constant index and by a run-time one.
static_assert(intel::rtit_ctl::addr_cfg<1>(intel::addr_mode::filter).raw == 0x10'0000'0000);
static_assert(!intel::rtit_ctl::addr_cfg_at(4));

// An array of registers.
static_assert(intel::rtit_addr_a::msr.address_at(1) == 0x582);

// A field that means nothing unless another register says so.
constexpr value<amd::ibs_dc_physaddr> stale{0x1234'5000};
static_assert(!if_valid(stale, amd::ibs_dc_physaddr::address, value<amd::ibs_op_data3>{0}));

// A quantity, from two registers.
static_assert(intel::pkg_power_limit::pl1_power({0x428200005f80e0}, {0xa0e03}) == 28.0);

int main() {
  static_assert(request[field_named<cppc_req, "MaxPerf">] == 105);
  for_each_difference(request, aim_at(64), [](auto field, auto before, auto after) {
    std::printf("%s: %d -> %d\n", field.name, before, after);
  });
}
