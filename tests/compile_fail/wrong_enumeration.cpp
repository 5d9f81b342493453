// error: msrreg: this field takes a value of its own enumeration
#include <msrreg/intel_pt.hpp>

using msrreg::intel::addr_mode, msrreg::intel::rtit_ctl;

#ifdef MISUSE
auto range() { return rtit_ctl::addr_cfg<1>(msrreg::access_mode::ro); }
#else
auto range() { return rtit_ctl::addr_cfg<1>(addr_mode::filter); }
#endif
