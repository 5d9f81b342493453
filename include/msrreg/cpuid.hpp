// The CPUID instruction, for descriptors such as msrreg::x86::signature.
#pragma once

#include <cpuid.h>

#include <array>
#include <cstddef>
#include <msrreg/core.hpp>

namespace msrreg {

/// As the CPU that runs the calling thread answers. 0 for a leaf past its last basic or extended
/// one, where the bare instruction may answer with another leaf's bits.
template <class Register>
[[nodiscard]] value<Register> read_cpuid() {
  constexpr cpuid_id id = Register::cpuid;
  std::array<unsigned, 4> outputs{};
  auto& [eax, ebx, ecx, edx] = outputs;
  __get_cpuid_count(id.leaf, id.subleaf, &eax, &ebx, &ecx, &edx);
  return {outputs[static_cast<std::size_t>(id.output)]};
}

}  // namespace msrreg
