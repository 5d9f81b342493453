// The registers of one of this machine's CPUs, for `read` and `write`.
#pragma once

#include <cstdint>
#include <msrreg/database/decoding.hpp>
#include <msrreg/device.hpp>
#include <optional>
#include <string>
#include <vector>

#include "tables.hpp"

namespace cli {

class cpu_registers {
 public:
  explicit cpu_registers(int cpu) : cpu_(cpu) {}

  /// Opened on first use, since CPUID needs none.
  msrreg::msr_device& device();

  /// An MSR or a CPUID output. Throws msrreg::device_error.
  std::uint64_t read(db::location at);

  /// `given`, and whatever else this CPU can tell that decoding `target` needs.
  db::context context_for(const db::match& target, db::context given = {});

 private:
  [[nodiscard]] std::uint32_t read_cpuid(db::location at) const;

  int cpu_;
  std::optional<msrreg::msr_device> device_;
};

/// --model, or else this machine's.
model_set model_or_host(const std::optional<std::string>& text);

/// "CPU 3" or "CPUs 0-3,8", from a sorted list.
std::string cpus_text(const std::vector<int>& cpus);

}  // namespace cli
