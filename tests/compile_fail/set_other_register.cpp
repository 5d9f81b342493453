// error: msrreg: this field belongs to another register
#include <msrreg/amd_cppc.hpp>

using msrreg::amd::cppc_req;

#ifdef MISUSE
auto request() { return msrreg::make<cppc_req>(msrreg::amd::cppc_enable::enable(true)); }
#else
auto request() { return msrreg::make<cppc_req>(cppc_req::des_perf(1)); }
#endif
