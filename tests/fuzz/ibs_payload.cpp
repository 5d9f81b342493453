// Any bytes as the raw data of an IBS sample, on each model that has errata and one that has none.
#include <cstdlib>
#include <msrreg/perf/ibs/op.hpp>

namespace {

void require(bool holds) {
  if (!holds) {
    std::abort();
  }
}

void check(const msrreg::perf::ibs::op& op) {
  const bool is_access = op.is_load() || op.is_store();
  require(is_access || !(op.linear_address() || op.physical_address() || op.source() || op.tlb() ||
                         op.page_size() || op.access_width() || op.l1_miss() || op.l2_miss()));
  require(!op.latency() || (op.is_load() && op.l1_miss() == true));
  require(!op.open_misses() || op.l1_miss() == true);
  require(!op.source() || !to_string(*op.source()).empty());
  require(!op.hit_modified() || op.remote().has_value());
  require(!op.tlb_refill_latency() || op.tlb().has_value());
  require(op.physical_address() != 0U);
  require(!op.physical_address() || !op.walked_address(op.linear_address().value_or(0), 1));
  require(!op.branch() || op.branch()->target != 0U);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace models = msrreg::models;
  for (const auto cpu : {models::zen2, models::milan, models::zen3_client, models::zen5}) {
    if (const auto op = msrreg::perf::ibs::op::from(std::as_bytes(std::span(data, size)), cpu)) {
      check(*op);
    }
  }
  return 0;
}
