// The ring buffer in which the kernel leaves records.
#pragma once

#include <linux/perf_event.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <msrreg/error.hpp>
#include <msrreg/perf/detail/base.hpp>
#include <msrreg/perf/detail/event_mapping.hpp>
#include <msrreg/perf/event.hpp>
#include <msrreg/perf/explain.hpp>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace msrreg::perf {

namespace detail {

/// Calls a visitor that returns nothing, or whether to go on.
template <class Visitor, class Argument>
[[gnu::always_inline]] inline bool goes_on(Visitor& visit, const Argument& argument) {
  if constexpr (std::is_void_v<decltype(visit(argument))>) {
    visit(argument);
    return true;
  } else {
    return visit(argument);
  }
}

}  // namespace detail

/// A view of one record, valid until the function that was given it returns.
struct record {
  std::span<const std::byte> bytes;  ///< From its perf_event_header on, as perf.data stores it.

  /// A PERF_RECORD_ value.
  [[nodiscard]] std::uint32_t type() const { return detail::load<std::uint32_t>(bytes.data()); }
  [[nodiscard]] std::uint16_t misc() const {
    return detail::load<std::uint16_t>(&bytes[offsetof(perf_event_header, misc)]);
  }
  [[nodiscard]] std::span<const std::byte> body() const {
    return bytes.subspan(sizeof(perf_event_header));
  }

  /// The body's `index`th 64-bit word, or 0 past its end.
  [[nodiscard]] std::uint64_t word(std::size_t index) const {
    return index < body().size() / 8 ? detail::load<std::uint64_t>(&body()[index * 8]) : 0;
  }
};

/// What did not arrive.
struct losses {
  std::uint64_t lost = 0;          ///< Records that found the ring full.
  std::uint64_t dropped = 0;       ///< Samples that the hardware or its driver gave up.
  std::uint64_t throttles = 0;     ///< Times that the kernel paused an event for its sample rate.
  std::uint64_t throttled_ns = 0;  ///< At least this long in all.
  bool includes_end = false;       ///< Whether `lost` covers loss after the last record too.
};

/// Reads a ring that somebody else has mapped writable.
class ring_reader {
 public:
  /// `data` is a power of two of bytes.
  ring_reader(perf_event_mmap_page& control, std::span<const std::byte> data)
      : control_(&control), data_(data), joined_(std::min<std::size_t>(data.size(), 1 << 16)) {}

  /// Calls `visit(record)` for each waiting record of any type, or until it returns false. Records
  /// are read in place, but for one that straddles the ring's end. Returns false if stopped.
  template <class Visitor>
  bool drain(Visitor&& visit) {
    const std::uint64_t head = __atomic_load_n(&control_->data_head, __ATOMIC_ACQUIRE);
    cursor tail{control_, control_->data_tail};
    while (tail.position != head) {
      for (auto rest = in_one_piece(tail.position, head); starts_with_whole_record(rest);) {
        const std::size_t length = record_size(rest.data());
        record entry{rest.first(length)};
        rest = rest.subspan(length);
        tail.position += length;
        if (entry.type() != PERF_RECORD_SAMPLE) [[unlikely]] {
          account(entry);
        }
        if (!detail::goes_on(visit, entry)) {
          return false;
        }
      }
    }
    return true;
  }

  /// What the records so far have reported.
  [[nodiscard]] const losses& reported() const { return reported_; }

  /// The kernel's page of positions, time conversion and AUX layout.
  [[nodiscard]] perf_event_mmap_page& control() const { return *control_; }

 private:
  /// Hands the space back to the kernel, also when a visitor throws.
  struct cursor {
    perf_event_mmap_page* control;
    std::uint64_t position;
    ~cursor() { __atomic_store_n(&control->data_tail, position, __ATOMIC_RELEASE); }
  };

  [[noreturn, gnu::cold, gnu::noinline]] static void refuse_damage() {
    throw error(error_kind::io, 0, "cannot read the ring",
                "its positions or a record's size are not possible", "let only one reader use it");
  }

  static std::size_t record_size(const std::byte* header) {
    return detail::load<std::uint16_t>(header + offsetof(perf_event_header, size));
  }

  static bool starts_with_whole_record(std::span<const std::byte> bytes) {
    if (bytes.empty()) [[unlikely]] {
      return false;
    }
    const std::size_t length = record_size(bytes.data());
    if (length == 0 || length % 8 != 0) [[unlikely]] {
      return false;
    }
    return length <= bytes.size();
  }

  /// The waiting bytes up to the ring's end, or a copy of the one record that straddles that end.
  /// They start with a whole record, so each call lets `drain` advance.
  std::span<const std::byte> in_one_piece(std::uint64_t tail, std::uint64_t head) {
    const std::uint64_t waiting = head - tail;
    if (waiting > data_.size() || tail % 8 != 0 || head % 8 != 0) {
      refuse_damage();
    }
    auto piece = data_.subspan(tail & (data_.size() - 1));
    const std::size_t length = record_size(piece.data());
    if (piece.size() < length && length <= waiting) {
      joined_.resize(std::max(joined_.size(), length));  // Only a moved-from reader lacks the room.
      std::memcpy(joined_.data(), piece.data(), piece.size());
      std::memcpy(&joined_[piece.size()], data_.data(), length - piece.size());
      piece = std::span(joined_).first(length);
    }
    piece = piece.first(std::min<std::uint64_t>(piece.size(), waiting));
    if (!starts_with_whole_record(piece)) {
      refuse_damage();
    }
    return piece;
  }

  [[gnu::cold]] void account(record entry) {
    if (entry.type() == PERF_RECORD_LOST) {  // id, count
      reported_.lost += entry.word(1);
    } else if (entry.type() == PERF_RECORD_LOST_SAMPLES) {  // count
      reported_.dropped += entry.word(0);
    } else if (entry.type() == PERF_RECORD_THROTTLE) {  // time, id, stream_id
      ++reported_.throttles;
      throttled_since_ = entry.word(0);
      throttled_stream_ = entry.word(2);
    } else if (entry.type() == PERF_RECORD_UNTHROTTLE && entry.word(2) == throttled_stream_) {
      reported_.throttled_ns += entry.word(0) - std::min(entry.word(0), throttled_since_);
      throttled_since_ = never;
    }
  }

  static constexpr std::uint64_t never = ~std::uint64_t{0};

  perf_event_mmap_page* control_;
  std::span<const std::byte> data_;
  std::vector<std::byte> joined_;
  losses reported_;
  std::uint64_t throttled_since_ = never;
  std::uint64_t throttled_stream_ = 0;
};

/// Maps an event's ring, and reads it. A forked child may destroy it, but not use it.
class ring : public ring_reader {
 public:
  /// `pages` is a power of two.
  ring(const event& owner, std::size_t pages) : ring(owner, map(owner, pages), pages) {}

  /// As in `ring_reader`. A ring that was moved from has no records.
  template <class Visitor>
  bool drain(Visitor&& visit) {
    if (mapping_.is_inherited()) [[unlikely]] {
      throw error(0, "cannot read the ring", "the kernel does not pass a ring on to a forked child",
                  "open the events after the fork");
    }
    return mapping_.get() == nullptr || ring_reader::drain(visit);
  }

  /// The owner's descriptor, which is valid as long as the owner is.
  [[nodiscard]] int fd() const { return fd_; }
  [[nodiscard]] place where() const { return where_; }

 private:
  ring(const event& owner, detail::event_mapping mapping, std::size_t pages)
      : ring_reader(*reinterpret_cast<perf_event_mmap_page*>(mapping.get()),
                    {mapping.get() + detail::page_size(), pages * detail::page_size()}),
        mapping_(std::move(mapping)),
        fd_(owner.fd()),
        where_(owner.where()) {}

  static detail::event_mapping map(const event& owner, std::size_t pages) {
    const std::string action = "cannot map the ring of " + owner.configuration().name;
    if (!std::has_single_bit(pages) || pages > (1U << 20)) {
      throw error(0, action,
                  "its size is a power of two of pages up to 2^20, not " + std::to_string(pages));
    }
    if (owner.configuration().attr.write_backward != 0) {
      throw error(0, action, "a ring that is written backward cannot be drained");
    }
    const std::size_t size = (pages + 1) * detail::page_size();
    detail::event_mapping mapping(owner.fd(), size, PROT_READ | PROT_WRITE);
    if (mapping.get() == nullptr) {
      const int number = errno;
      throw error(number, action, detail::explain_mapping(number, size));
    }
    return mapping;
  }

  detail::event_mapping mapping_;
  int fd_;
  place where_;
};

}  // namespace msrreg::perf
