// The hits of the msr:read_msr and msr:write_msr tracepoints, in order of time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <msrreg/perf/record_stream.hpp>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "sighting.hpp"

namespace cli {

struct msr_access {
  sighting seen;
  std::uint64_t time = 0;  ///< Nanoseconds, on the clock of dmesg and ftrace.
  std::int32_t pid = 0;
  std::int32_t tid = 0;
  std::string task;                  ///< Empty if it is not known.
  std::vector<std::uint64_t> stack;  ///< The kernel's part, innermost first.
};

/// `filter`, which may be empty, and a term that keeps this process out where the kernel can.
std::string without_own_accesses(const std::string& filter);

class msr_tracer {
 public:
  /// Opens both tracepoints, disabled. `filter` is in the kernel's syntax. Throws msrreg::error.
  msr_tracer(const msrreg::perf::target& whom, const std::string& filter, std::uint16_t max_stack);

  [[nodiscard]] msrreg::perf::record_stream& stream() { return stream_; }

  /// Empties the rings, and calls `visit` until it returns false. What an access still in
  /// another CPU's ring could precede is held for the next call, unless this `is_last`.
  bool drain(bool is_last, const std::function<bool(const msr_access&)>& visit);

 private:
  /// From tracefs.
  struct tracepoint {
    explicit tracepoint(const char* event);

    std::string name;
    std::uint16_t id = 0;
    std::size_t msr_offset = 0;
    std::size_t value_offset = 0;
    std::size_t failed_offset = 0;
  };

  /// An access, or news of a task's name.
  struct happening {
    enum class kind : std::uint8_t { access, rename, fork };

    kind what = kind::access;
    msr_access access;
    std::int32_t parent = 0;
    std::uint64_t arrival = 0;  ///< Orders those of one time.
  };

  [[nodiscard]] std::vector<msrreg::perf::config> configs(const std::string& filter,
                                                          std::uint16_t max_stack) const;
  [[nodiscard]] std::optional<happening> parse(msrreg::perf::record entry) const;
  void name_running_tasks(const msrreg::perf::target& whom);

  std::array<tracepoint, 2> tracepoints_{tracepoint("read_msr"), tracepoint("write_msr")};
  msrreg::perf::record_stream stream_;
  std::vector<happening> waiting_;
  std::uint64_t latest_ = 0;
  std::uint64_t arrivals_ = 0;
  std::unordered_map<std::int32_t, std::string> names_;
};

}  // namespace cli
