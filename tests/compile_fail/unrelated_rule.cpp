// error: msrreg: no rule relates these two registers
#include <msrreg/amd_cppc.hpp>

using msrreg::amd::cppc_cap1, msrreg::amd::cppc_req;

#ifdef MISUSE
auto result(msrreg::value<cppc_req> request) {
  return check(request, msrreg::value<msrreg::amd::cppc_status>{});
}
#else
auto result(msrreg::value<cppc_req> request) { return check(request, msrreg::value<cppc_cap1>{}); }
#endif
