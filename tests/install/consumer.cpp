// What another project compiles against msrreg, however it got hold of it.
#include <cstdio>
#include <msrreg/amd_cppc.hpp>

int main() {
  using msrreg::amd::cppc_cap1;
  constexpr msrreg::value<cppc_cap1> caps{0xce694114};
  std::printf("%d\n", caps[cppc_cap1::highest_perf]);
}
