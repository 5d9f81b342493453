// Traces one of its own functions with Intel PT. Decode with: perf script --itrace=b -i FILE
#include <iostream>
#include <msrreg/perf/pt.hpp>
#include <msrreg/perf/pt/data.hpp>
#include <msrreg/perf/pt/symbols.hpp>

namespace pt = msrreg::perf::pt;

// Keeps the compiler from running a copy of the function, which the filter would not cover.
#if __has_cpp_attribute(gnu::noipa)
[[gnu::noipa]]
#else
[[gnu::noinline]]
#endif
int collatz_steps(long number) {
  int steps = 0;
  for (; number != 1; ++steps) {
    number = number % 2 == 0 ? number / 2 : (3 * number) + 1;
  }
  return steps;
}

int main(int argc, char** argv) try {
  const char* const path = argc > 1 ? argv[1] : "perf.data";
  long steps = 0;

  pt::tracer tracer({.filters = {pt::filter(pt::function("collatz_steps"))}});
  tracer.enable();
  for (long number = 1; number <= 1000; ++number) {
    steps += collatz_steps(number);
  }
  pt::save(tracer, path);

  std::cout << steps << " steps, " << tracer.totals().bytes << " bytes of trace\n";
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
