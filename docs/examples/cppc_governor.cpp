// Governs CPU 0 by the loads, in percent, on standard input. Needs root, and amd_pstate=disable.
#include "cppc_governor.hpp"

#include <iostream>
#include <msrreg/device.hpp>

int main() try {
  msrreg::msr_device cpu(0);
  cppc_governor governor(cpu);
  for (unsigned percent = 0; std::cin >> percent;) {
    governor.set_load(percent);
    std::cout << msrreg::read<msrreg::amd::cppc_req>(cpu) << '\n';
  }
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
