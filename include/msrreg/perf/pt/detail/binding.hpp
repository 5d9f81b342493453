// How the kernel ties a filter's range of a file to the addresses where it is mapped.
#pragma once

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <msrreg/detail/mappings.hpp>
#include <msrreg/error.hpp>
#include <msrreg/perf/pt/range.hpp>
#include <msrreg/perf/ring.hpp>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace msrreg::perf::pt::detail {

/// Reads the body of a PERF_RECORD_MMAP2.
inline mapping mapping_in(record entry) {
  constexpr std::size_t path_start = 64;
  const auto low = [](std::uint64_t word) { return static_cast<std::uint32_t>(word); };
  const auto rest = entry.body().subspan(std::min(path_start, entry.body().size()));
  const std::string_view path(reinterpret_cast<const char*>(rest.data()), rest.size());
  return {.start = entry.word(1),
          .size = entry.word(2),
          .offset = entry.word(3),
          .major = low(entry.word(4)),
          .minor = low(entry.word(4) >> 32),
          .inode = entry.word(5),
          .protection = low(entry.word(7)),
          .flags = low(entry.word(7) >> 32),
          .path = std::string(path.substr(0, path.find('\0')))};
}

/// One filter of an open event, and whether any code has been mapped in its range.
class binding {
 public:
  /// `existing` are the mappings of a target that is running already.
  binding(address_filter wanted, std::span<const mapping> existing)
      : wanted_(std::move(wanted)), for_kernel_(wanted_), is_bound_(wanted_.where.is_in_kernel()) {
    if (!wanted_.where.path.empty()) {
      open_file();
      avoid_wrong_mapping(existing);
    }
    std::ranges::for_each(existing, [&](const mapping& one) { notice(one); });
  }

  [[nodiscard]] const address_filter& wanted() const { return wanted_; }
  [[nodiscard]] const address_filter& for_kernel() const { return for_kernel_; }
  [[nodiscard]] bool is_bound() const { return is_bound_; }

  void notice(const mapping& one) { is_bound_ = is_bound_ || holds_its_code(one); }

 private:
  /// The descriptor's name stands in for the path, which may be long or hold a space or comma.
  void open_file() {
    std::string& path = wanted_.where.path;
    path = range::whole_file(path).path;
    file_ = unique_fd(::open(path.c_str(), O_PATH | O_CLOEXEC));
    if (!file_ || ::fstat(file_.get(), &status_) != 0) {
      const int number = errno;
      throw error(number, "cannot trace " + path, "");
    }
    for_kernel_.where.path = "/proc/self/fd/" + std::to_string(file_.get());
  }

  /// In a running task the kernel binds to the file's first mapping that so much as touches the
  /// range, executable or not. Where that is the wrong one, give it the addresses instead.
  void avoid_wrong_mapping(std::span<const mapping> existing) {
    const range& where = wanted_.where;
    const auto right =
        std::ranges::find_if(existing, [&](const mapping& one) { return holds_its_code(one); });
    const auto taken = std::ranges::find_if(existing, [&](const mapping& one) {
      return is_its_file(one) && where.start <= one.offset + one.size && one.offset <= last() + 1;
    });
    if (right != existing.end() && right != taken) {
      const std::uint64_t first = std::max(where.start, right->offset);
      for_kernel_.where = {right->start + (first - right->offset),
                           std::min(last(), right->offset + right->size - 1) - first + 1};
    }
  }

  [[nodiscard]] std::uint64_t last() const { return wanted_.where.start + wanted_.where.size - 1; }

  /// Hard links differ in path. On overlayfs and btrfs, mappings and stat differ in device.
  [[nodiscard]] bool is_its_file(const mapping& one) const {
    return one.path == wanted_.where.path ||
           (one.inode == status_.st_ino && makedev(one.major, one.minor) == status_.st_dev);
  }

  [[nodiscard]] bool holds_its_code(const mapping& one) const {
    const std::uint64_t first = file_ ? one.offset : one.start;
    return one.is_code() && (!file_ || is_its_file(one)) && first <= last() &&
           wanted_.where.start < first + one.size;
  }

  address_filter wanted_;
  address_filter for_kernel_;
  bool is_bound_;
  unique_fd file_;
  struct stat status_{};
};

}  // namespace msrreg::perf::pt::detail
