// error: msrreg: the field array has no element with this index
#include <msrreg/intel_pt.hpp>

using msrreg::intel::addr_mode, msrreg::intel::rtit_ctl;

#ifdef MISUSE
auto range() { return rtit_ctl::addr_cfg<4>(addr_mode::filter); }
#else
auto range() { return rtit_ctl::addr_cfg<3>(addr_mode::filter); }
#endif
