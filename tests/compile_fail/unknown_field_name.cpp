// error: msrreg: the register has no field with this name
#include <msrreg/amd_cppc.hpp>
#include <msrreg/reflect.hpp>

using msrreg::amd::cppc_req;

#ifdef MISUSE
auto found() { return msrreg::field_named<cppc_req, "MaximumPerf">; }
#else
auto found() { return msrreg::field_named<cppc_req, "MaxPerf">; }
#endif
