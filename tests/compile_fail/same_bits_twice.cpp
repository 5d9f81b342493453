// error: msrreg: the same bits are set twice
#include <msrreg/amd_cppc.hpp>

using msrreg::amd::cppc_req;

#ifdef MISUSE
auto request(std::uint8_t level) {
  return msrreg::make<cppc_req>(cppc_req::max_perf(level), cppc_req::max_perf(level));
}
#else
auto request(std::uint8_t level) {
  return msrreg::make<cppc_req>(cppc_req::max_perf(level), cppc_req::min_perf(level));
}
#endif
