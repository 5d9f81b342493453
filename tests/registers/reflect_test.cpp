#include <doctest/doctest.h>

#include <msrreg/amd_cppc.hpp>
#include <msrreg/reflect.hpp>
#include <string>

namespace {

using msrreg::value, msrreg::amd::cppc_req;

struct overlapping {
  static constexpr msrreg::field<overlapping, msrreg::bits<7, 4>> high{"High"};
  static constexpr msrreg::field<overlapping, msrreg::bits<4, 0>> low{"Low"};
  static constexpr auto unpack_fields(auto use) { return use(high, low); }
};

struct borrowing {
  static constexpr auto unpack_fields(auto use) { return use(cppc_req::max_perf); }
};

static_assert(msrreg::well_formed<cppc_req>);
static_assert(!msrreg::well_formed<overlapping>);
static_assert(!msrreg::well_formed<borrowing>);

static_assert(value<cppc_req>{0x10a6}[msrreg::field_named<cppc_req, "MaxPerf">] == 166);
static_assert(msrreg::field_named<cppc_req, "min_perf">(16).raw == 0x1000);

}  // namespace

TEST_CASE("fields come from the highest bit down") {
  std::string seen;
  for_each_field(value<cppc_req>{0xff001569}, [&](auto field, auto number) {
    seen += field.name + ('=' + std::to_string(number)) + ' ';
  });
  CHECK(seen == "EnergyPerfPref=255 DesPerf=0 MinPerf=21 MaxPerf=105 ");
}

TEST_CASE("two values are compared field by field") {
  // One laptop, with boost on and then off.
  std::string seen;
  const auto count = for_each_difference(
      value<cppc_req>{0x10a6}, value<cppc_req>{0x108a}, [&](auto field, auto before, auto after) {
        seen += field.name + (' ' + std::to_string(before)) + ' ' + std::to_string(after);
      });
  CHECK(count == 1);
  CHECK(seen == "MaxPerf 166 138");
}
