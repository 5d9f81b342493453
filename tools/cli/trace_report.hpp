// What `trace` prints: each access, or their counts.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "interpreter.hpp"
#include "msr_tracer.hpp"

namespace cli {

/// The functions of the running kernel.
class kernel_symbols {
 public:
  /// Returns false if the kernel hides their addresses, or has no table.
  bool load();

  /// "function+0x1c", or nothing.
  [[nodiscard]] std::string describe(std::uint64_t address) const;

 private:
  std::vector<std::pair<std::uint64_t, std::string>> starts_;  ///< No name for what is not code.
};

std::string access_text(const msr_access& hit, interpreter& meanings, const kernel_symbols& kernel);
std::string access_json(const msr_access& hit, interpreter& meanings, const kernel_symbols& kernel);

class access_counts {
 public:
  void add(const sighting& found);

  /// The busiest register comes first.
  [[nodiscard]] std::string report(interpreter& meanings, bool as_json) const;

 private:
  struct tally {
    std::uint64_t reads = 0;
    std::uint64_t writes = 0;
    std::uint64_t failed = 0;
  };

  std::map<std::uint32_t, tally> by_address_;
};

}  // namespace cli
