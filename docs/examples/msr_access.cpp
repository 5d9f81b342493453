// Asks CPU 0 of an AMD machine to run no faster than its nominal level. Needs root.
#include <iostream>
#include <msrreg/amd_cppc.hpp>
#include <msrreg/device.hpp>

using msrreg::amd::cppc_cap1;
using msrreg::amd::cppc_req;

int main() try {
  msrreg::msr_device cpu(0);
  const auto caps = msrreg::read<cppc_cap1>(cpu);
  msrreg::modify<cppc_req>(cpu, cppc_req::max_perf(caps[cppc_cap1::nominal_perf]));
  std::cout << msrreg::read<cppc_req>(cpu) << '\n';
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
