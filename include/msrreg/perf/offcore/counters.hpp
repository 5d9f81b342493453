// Counting more offcore events than the two registers can hold at once.
#pragma once

#include <linux/perf_event.h>

#include <algorithm>
#include <cstddef>
#include <msrreg/error.hpp>
#include <msrreg/intel_offcore.hpp>
#include <msrreg/intel_perfmon.hpp>
#include <msrreg/perf/config.hpp>
#include <msrreg/perf/counter.hpp>
#include <msrreg/perf/target.hpp>
#include <utility>
#include <vector>

namespace msrreg::perf::offcore {

namespace detail {

inline bool has_mask(const perf_event_attr& attr) {
  return attr.type == PERF_TYPE_RAW &&
         attr.config == intel::perfevtsel::sandybridge::offcore_response_0.raw;
}

/// Every model up to Skylake has its request bits where Sandy Bridge has.
inline bool same_requests(const perf_event_attr& left, const perf_event_attr& right) {
  using mask = value<intel::offcore_rsp_sandybridge>;
  return mask{left.config1 ^ right.config1}[intel::offcore_rsp_sandybridge::requests] == 0;
}

}  // namespace detail

/// Groups that the kernel can schedule, as positions in `events`. Two offcore events with the same
/// requests, such as LLC-loads and LLC-load-misses, go together so that their ratio is exact. Any
/// other event is alone.
inline std::vector<std::vector<std::size_t>> arrange(const std::vector<config>& events) {
  std::vector<std::vector<std::size_t>> groups;
  std::vector<std::vector<std::size_t>> pairs;
  for (std::size_t position = 0; position < events.size(); ++position) {
    const perf_event_attr& attr = events[position].attr;
    const auto partner = std::ranges::find_if(pairs, [&](const auto& members) {
      return members.size() < intel::offcore_rsp_sandybridge::msr.count &&
             detail::same_requests(events[members.front()].attr, attr);
    });
    if (!detail::has_mask(attr)) {
      groups.push_back({position});
    } else if (partner == pairs.end()) {
      pairs.push_back({position});
    } else {
      partner->push_back(position);
    }
  }
  // The kernel schedules no further group once one does not fit, so the pairs go last.
  groups.insert(groups.end(), pairs.begin(), pairs.end());
  return groups;
}

/// Any events, in the groups of `arrange`, which take turns if they must. Starts disabled.
class counters {
 public:
  explicit counters(const std::vector<config>& events, const target& whom = {})
      : positions_(arrange(events)), size_(events.size()) {
    if (events.empty()) {
      throw error(0, "cannot open events", "none was given");
    }
    for (const auto& positions : positions_) {
      std::vector<config> members;
      members.reserve(positions.size());
      for (const std::size_t position : positions) {
        members.push_back(events[position]);
      }
      groups_.emplace_back(std::move(members), whom);
    }
  }

  counters(counters&&) = default;
  counters& operator=(counters&&) = default;

  void enable() const { std::ranges::for_each(groups_, &group::enable); }
  void disable() const { std::ranges::for_each(groups_, &group::disable); }

  /// A count for each event, in the order given.
  [[nodiscard]] std::vector<count> read() const {
    std::vector<count> counts(size_);
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      const std::vector<count> members = groups_[index].read();
      for (std::size_t member = 0; member < members.size(); ++member) {
        counts[positions_[index][member]] = members[member];
      }
    }
    return counts;
  }

 private:
  std::vector<std::vector<std::size_t>> positions_;
  std::size_t size_;
  std::vector<group> groups_;
};

}  // namespace msrreg::perf::offcore
