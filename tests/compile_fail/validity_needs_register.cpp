// error: msrreg: this field has no valid-if condition on exactly these registers
#include <msrreg/amd_ibs.hpp>

using msrreg::amd::ibs_dc_physaddr, msrreg::amd::ibs_op_data3;

#ifdef MISUSE
auto address(msrreg::value<ibs_dc_physaddr> sample) {
  return if_valid(sample, ibs_dc_physaddr::address);
}
#else
auto address(msrreg::value<ibs_dc_physaddr> sample, msrreg::value<ibs_op_data3> flags) {
  return if_valid(sample, ibs_dc_physaddr::address, flags);
}
#endif
