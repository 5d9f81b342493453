// Finds the instructions that write to a variable, with a hardware breakpoint.
#include <iostream>
#include <map>
#include <msrreg/perf.hpp>

namespace perf = msrreg::perf;
using perf::sampled;

int main() try {
  volatile long balance = 0;
  perf::sampler<sampled::ip, sampled::tid> sampler{perf::breakpoint(&balance, 8).every(1)};
  sampler.enable();
  for (int day = 0; day < 100; ++day) {
    balance = balance + day;
  }
  sampler.disable();

  std::map<std::uint64_t, int> writers;
  sampler.drain([&](auto sample) { ++writers[sample.ip()]; });  // sample.time() would not compile
  for (const auto& [ip, writes] : writers) {
    std::cout << std::dec << writes << " writes just before 0x" << std::hex << ip << '\n';
  }
  std::cout << std::dec << sampler.loss().lost << " lost\n";
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
