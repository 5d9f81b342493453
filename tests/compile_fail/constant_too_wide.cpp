// error: constant_does_not_fit_the_field
#include <msrreg/amd_cppc.hpp>

using msrreg::amd::cppc_req;

#ifdef MISUSE
auto request() { return msrreg::make<cppc_req>(cppc_req::max_perf(256)); }
#else
auto request() { return msrreg::make<cppc_req>(cppc_req::max_perf(255)); }
#endif
