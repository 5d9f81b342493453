// error: msrreg: this field is read-only
#include <msrreg/amd_cppc.hpp>

namespace amd = msrreg::amd;

#ifdef MISUSE
auto caps() { return msrreg::make<amd::cppc_cap1>(amd::cppc_cap1::highest_perf(206)); }
#else
auto request() { return msrreg::make<amd::cppc_req>(amd::cppc_req::max_perf(206)); }
#endif
