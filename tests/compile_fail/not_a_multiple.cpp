// error: constant_is_not_a_multiple_of_the_field_scale
#include <msrreg/amd_ibs.hpp>

#ifdef MISUSE
auto period() { return msrreg::amd::ibs_op_ctl::op_max_cnt(1001); }
#else
auto period() { return msrreg::amd::ibs_op_ctl::op_max_cnt(1008); }
#endif
