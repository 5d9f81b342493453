// The records of one or more events on a target, from as many rings as that takes.
#pragma once

#include <linux/perf_event.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <msrreg/error.hpp>
#include <msrreg/perf/config.hpp>
#include <msrreg/perf/event.hpp>
#include <msrreg/perf/ring.hpp>
#include <msrreg/perf/target.hpp>
#include <span>
#include <utility>
#include <vector>

namespace msrreg::perf {

/// With its control page, the 516 KiB that an ordinary user may lock for each CPU.
inline constexpr std::size_t default_ring_pages = 128;

enum class wait_result : std::uint8_t {
  ready,        ///< A ring has reached its watermark, by default half full.
  timed_out,    ///< Records below the watermark may still be waiting.
  interrupted,  ///< By a signal handler, or by the other descriptor.
  ended,        ///< Every watched thread has exited. Drain once more.
};

/// Has a ring for each CPU, or just one for a lone thread. Starts disabled.
class record_stream {
 public:
  /// The first configuration's events own the rings, and the others write to them.
  explicit record_stream(std::vector<config> configs, const target& whom = {},
                         std::size_t ring_pages = default_ring_pages) {
    open(std::move(configs), whom);
    for (const auto& events : table_) {
      for (const event& member : events) {
        attach(member, ring_pages);
        polled_.push_back({member.fd(), POLLIN, 0});
      }
    }
    polled_.push_back({-1, POLLIN, 0});
  }

  record_stream(record_stream&&) = default;
  record_stream& operator=(record_stream&&) = default;

  /// Enables the first configuration last and disables it first, so that the others cover it.
  void enable() const {
    for (const auto& events : table_) {
      for (std::size_t index = events.size(); index-- > 0;) {
        events[index].enable();
      }
    }
  }

  void disable() const {
    for (const auto& events : table_) {
      std::ranges::for_each(events, &event::disable);
    }
  }

  /// Sleeps for at most `timeout_ms` (-1 for no limit), or until `other_fd` is readable.
  wait_result wait(int timeout_ms = -1, int other_fd = -1) {
    const auto events = std::span(polled_).first(polled_.size() - 1);
    const auto all_ended = [&] {
      return std::ranges::all_of(events, [](const pollfd& entry) { return entry.fd < 0; });
    };
    if (all_ended()) {
      return wait_result::ended;
    }
    polled_.back().fd = other_fd;
    const int ready = ::poll(polled_.data(), polled_.size(), timeout_ms);
    if (const int number = errno; ready < 0 && number != EINTR) {
      throw error(number, "cannot wait for records", "");
    }
    if (ready <= 0) {
      return ready == 0 ? wait_result::timed_out : wait_result::interrupted;
    }
    for (pollfd& entry : events) {
      if ((entry.revents & ~POLLIN) != 0) {
        entry.fd = -1;  // Its thread has exited, and it would wake every later call.
      }
    }
    if (all_ended()) {
      return wait_result::ended;
    }
    return polled_.back().revents != 0 ? wait_result::interrupted : wait_result::ready;
  }

  /// Drains each ring in turn, so records are in order only within a CPU. See `ring_reader`.
  template <class Visitor>
  bool drain(Visitor&& visit) {
    return std::ranges::all_of(rings_, [&](ring& each) { return each.drain(visit); });
  }

  /// From Linux 6.0 on, this includes the loss at the end of a run, which no record reports.
  [[nodiscard]] losses loss() const {
    losses total;
    for (const ring& each : rings_) {
      total.lost += each.reported().lost;
      total.dropped += each.reported().dropped;
      total.throttles += each.reported().throttles;
      total.throttled_ns += each.reported().throttled_ns;
    }
    if ((attr().read_format & format_lost) != 0) {
      total.lost = std::max(total.lost, lost_by_kernel_count());
      total.includes_end = true;
    }
    return total;
  }

  [[nodiscard]] std::span<ring> rings() { return rings_; }

  /// The attribute with which the `index`th configuration was opened.
  [[nodiscard]] const perf_event_attr& attr(std::size_t index = 0) const {
    return table_.front().at(index).configuration().attr;
  }

  /// The `index`th configuration's events: one for each thread and CPU.
  [[nodiscard]] std::vector<event*> events(std::size_t index = 0) {
    std::vector<event*> found;
    found.reserve(table_.size());
    for (auto& row : table_) {
      found.push_back(&row.at(index));
    }
    return found;
  }

 private:
  static constexpr std::uint64_t format_lost = 1U << 4;  // PERF_FORMAT_LOST, in newer headers.

  void open(std::vector<config> configs, const target& whom) {
    const auto open_with = [&](std::uint64_t read_format) {
      for (config& what : configs) {
        what.attr.read_format = read_format;
      }
      table_ = detail::open_all(configs, whom, detail::purpose::sample);
    };
    try {
      open_with(format_lost);
    } catch (const error& refused) {
      if (refused.number() != EINVAL) {
        throw;
      }
      open_with(0);
    }
  }

  void attach(const event& member, std::size_t ring_pages) {
    const auto owner = std::ranges::find_if(
        owners_, [&](const event* other) { return other->where().cpu == member.where().cpu; });
    if (owner != owners_.end()) {
      member.share_ring_of(**owner);
    } else {
      rings_.emplace_back(member, ring_pages);
      owners_.push_back(&member);
    }
  }

  [[nodiscard]] std::uint64_t lost_by_kernel_count() const {
    std::uint64_t lost = 0;
    for (const auto& events : table_) {
      for (const event& member : events) {
        std::array<std::uint64_t, 2> words{};  // count, lost
        if (detail::uninterrupted([&] { return ::read(member.fd(), words.data(), sizeof words); }) <
            0) {
          const int number = errno;
          throw error(number, "cannot read the losses of " + member.configuration().name, "");
        }
        lost += words[1];
      }
    }
    return lost;
  }

  detail::event_table table_;
  std::vector<ring> rings_;
  std::vector<const event*> owners_;  ///< Of each ring.
  std::vector<pollfd> polled_;        ///< Each event, then the caller's descriptor.
};

}  // namespace msrreg::perf
