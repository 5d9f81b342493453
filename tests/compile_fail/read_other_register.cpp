// error: msrreg: this field belongs to another register
#include <msrreg/amd_cppc.hpp>

using msrreg::amd::cppc_cap1;

#ifdef MISUSE
auto level(msrreg::value<msrreg::amd::cppc_req> request) {
  return request[cppc_cap1::highest_perf];
}
#else
auto level(msrreg::value<cppc_cap1> caps) { return caps[cppc_cap1::highest_perf]; }
#endif
