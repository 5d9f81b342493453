// What a descriptor says of its register as a whole.
#pragma once

#include <cstdint>
#include <optional>

namespace msrreg {

enum class access_mode : std::uint8_t {
  rw,
  ro,
  wo,
  once,     ///< Keeps the first value written until reset.
  w1c,      ///< Writing 1 clears it.
  w0c,      ///< Writing 0 clears it.
  unknown,  ///< No source says. Writes are let through.
};

/// A descriptor's `msr` member. An array's name holds "{n}" where the index goes.
struct msr_id {
  const char* name;
  std::uint32_t address;  ///< Of the first element, in an array.
  access_mode access;     ///< `ro` or `wo` only if every field is.
  unsigned count = 1;
  unsigned stride = 1;
  unsigned first = 0;  ///< The index of the first element.

  /// Empty if the array has no such element.
  [[nodiscard]] constexpr std::optional<std::uint32_t> address_at(unsigned index) const {
    if (index < first || index - first >= count) {
      return std::nullopt;
    }
    return address + ((index - first) * stride);
  }
};

enum class cpuid_output : std::uint8_t { eax, ebx, ecx, edx };

/// A descriptor's `cpuid` member, which it has in place of `msr`.
struct cpuid_id {
  const char* name;
  std::uint32_t leaf;
  std::uint32_t subleaf;
  cpuid_output output;
};

/// A register value that has a name in the vendor's documents.
struct preset {
  const char* name;
  std::uint64_t raw;
};

namespace detail {

template <class Register>
constexpr const char* name_of() {
  if constexpr (requires { Register::msr.address; }) {
    return Register::msr.name;
  } else {
    return Register::cpuid.name;
  }
}

}  // namespace detail

}  // namespace msrreg
