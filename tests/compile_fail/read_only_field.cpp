// error: msrreg: this field is read-only
#include <msrreg/amd_cppc.hpp>

using msrreg::amd::cppc_cap1, msrreg::amd::cppc_req;

#ifdef MISUSE
auto caps() { return msrreg::make<cppc_cap1>(cppc_cap1::highest_perf(206)); }
#else
auto request() { return msrreg::make<cppc_req>(cppc_req::max_perf(206)); }
#endif
