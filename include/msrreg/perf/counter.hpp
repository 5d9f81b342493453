// Counting events, alone or in groups.
#pragma once

#include <linux/perf_event.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <limits>
#include <msrreg/error.hpp>
#include <msrreg/perf/config.hpp>
#include <msrreg/perf/event.hpp>
#include <msrreg/perf/target.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace msrreg::perf {

struct count {
  std::uint64_t raw = 0;  ///< What was counted while the event had a counter.
  std::uint64_t enabled_ns = 0;
  std::uint64_t running_ns = 0;

  /// The estimate for all the time enabled. Empty if the event never ran, which is not zero.
  [[nodiscard]] constexpr std::optional<std::uint64_t> scaled() const {
    if (running_ns == 0) {
      return std::nullopt;
    }
    constexpr auto most = std::numeric_limits<std::uint64_t>::max();
    const auto estimate = static_cast<__uint128_t>(raw) * enabled_ns / running_ns;
    return estimate > most ? most : static_cast<std::uint64_t>(estimate);
  }

  /// Whether the event had to share its counter, so that `scaled` is an estimate.
  [[nodiscard]] constexpr bool multiplexed() const { return running_ns < enabled_ns; }

  /// What happened between two readings.
  friend constexpr count operator-(count later, count earlier) {
    return {later.raw - earlier.raw, later.enabled_ns - earlier.enabled_ns,
            later.running_ns - earlier.running_ns};
  }
  friend constexpr bool operator==(count, count) = default;
};

/// Events that the kernel schedules together, so that their ratios are exact. Starts disabled.
class group {
 public:
  explicit group(std::vector<config> members, const target& whom = {}) {
    for (config& member : members) {
      member.attr.read_format =
          PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    }
    table_ = detail::open_all(members, whom, detail::purpose::count_as_group);
  }

  group(group&&) = default;
  group& operator=(group&&) = default;

  void enable() const {
    for (const auto& events : table_) {
      events.front().enable();
    }
  }

  void disable() const {
    for (const auto& events : table_) {
      events.front().disable();
    }
  }

  /// A count for each member, in their order, summed over the target's threads and CPUs.
  [[nodiscard]] std::vector<count> read() const {
    constexpr std::size_t header = 3;  // Members, time enabled, time running.
    std::vector<count> totals(table_.front().size());
    std::vector<std::uint64_t> words(header + totals.size());
    for (const auto& events : table_) {
      read_words(events.front(), words);
      for (std::size_t member = 0; member < totals.size(); ++member) {
        totals[member].raw += words[header + member];
        totals[member].enabled_ns += words[1];
        totals[member].running_ns += words[2];
      }
    }
    return totals;
  }

 private:
  static void read_words(const event& leader, std::vector<std::uint64_t>& words) {
    // ECHILD lasts while a new or dying thread has only a part of the group.
    constexpr int attempts = 1000;
    ssize_t size = 0;
    for (int attempt = 0; attempt < attempts; ++attempt) {
      size = ::read(leader.fd(), words.data(), words.size() * sizeof words[0]);
      if (size >= 0 || (errno != EINTR && errno != ECHILD)) {
        break;
      }
      ::usleep(100);
    }
    const int number = errno;
    if (size < 0) {
      throw error(number, "cannot read " + leader.configuration().name, "");
    }
    if (size == 0) {
      throw error(0, "cannot read " + leader.configuration().name,
                  "it is pinned, and the PMU had no counter for it",
                  "do not pin it, or close other pinned events");
    }
  }

  detail::event_table table_;
};

/// One event. Starts disabled.
class counter {
 public:
  explicit counter(config what, const target& whom = {}) : group_({std::move(what)}, whom) {}

  void enable() const { group_.enable(); }
  void disable() const { group_.disable(); }
  [[nodiscard]] count read() const { return group_.read().front(); }

 private:
  group group_;
};

}  // namespace msrreg::perf
