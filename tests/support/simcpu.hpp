// Drives the simulated CPU from inside the kernel rig. tests/kernel-rig/README.md lists its files.
#pragma once

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <initializer_list>
#include <msrreg/detail/posix.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace test {

inline void pin_to_cpu(int cpu) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(static_cast<std::size_t>(cpu), &set);
  if (sched_setaffinity(0, sizeof set, &set) != 0) {
    throw std::system_error(errno, std::generic_category(), "sched_setaffinity");
  }
}

namespace simcpu {

/// Such as "zen4"; empty outside the rig.
inline std::string profile() {
  const char* const name = std::getenv("MSRREG_RIG_CPU");
  return name ? name : "";
}

/// Writes to a file in one call, and only inside the rig. Returns the size written, or -errno.
inline long write_file(const std::string& path, std::string_view bytes) {
  if (profile().empty()) {
    throw std::logic_error("this test runs only in the kernel rig");
  }
  const msrreg::detail::unique_fd file{open(path.c_str(), O_WRONLY | O_CLOEXEC)};
  if (!file) {
    throw std::system_error(errno, std::generic_category(), path);
  }
  const long size = write(file.get(), bytes.data(), bytes.size());
  return size < 0 ? -errno : size;
}

inline constexpr const char* directory = "/sys/kernel/debug/simcpu/";

/// `inject("ibs_op", {{"rip", 0x1000}})`. False if nothing on this CPU is enabled to receive it.
inline bool inject(const std::string& file,
                   std::initializer_list<std::pair<const char*, std::uint64_t>> settings) {
  std::string text;
  for (const auto& [key, number] : settings) {
    text += std::string(key) + "=" + std::to_string(number) + " ";
  }
  const long result = write_file(directory + file, text + "\n");
  if (result < 0 && result != -ENXIO) {
    throw std::system_error(static_cast<int>(-result), std::generic_category(), file + ": " + text);
  }
  return result >= 0;
}

/// Returns how many bytes went into the trace before it stopped.
inline std::size_t emit_pt(std::span<const std::uint8_t> bytes) {
  const long size = write_file(std::string(directory) + "pt_output",
                               {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  return size < 0 ? 0 : static_cast<std::size_t>(size);
}

struct msr_write {
  int cpu = 0;
  std::uint32_t msr = 0;
  std::uint64_t value = 0;
};

inline void clear_writes() { write_file(std::string(directory) + "msr_writes", "\n"); }

/// What the kernel has written to simulated registers, oldest first.
inline std::vector<msr_write> writes() {
  std::ifstream log(std::string(directory) + "msr_writes");
  std::vector<msr_write> all;
  for (msr_write one; log >> std::dec >> one.cpu >> std::hex >> one.msr >> one.value;) {
    all.push_back(one);
  }
  return all;
}

/// The latest value written to `msr`, on `cpu` or on any.
inline std::optional<std::uint64_t> last_write(std::uint32_t msr, int cpu = -1) {
  std::optional<std::uint64_t> last;
  for (const msr_write& one : writes()) {
    if (one.msr == msr && (cpu < 0 || one.cpu == cpu)) {
      last = one.value;
    }
  }
  return last;
}

inline void set_paranoid(int level) {
  write_file("/proc/sys/kernel/perf_event_paranoid", std::to_string(level));
}

}  // namespace simcpu

/// While this lives, a root process acts as `nobody`, without capabilities.
class unprivileged {
 public:
  unprivileged() {
    if (was_root_ && seteuid(65534) != 0) {
      throw std::system_error(errno, std::generic_category(), "seteuid");
    }
  }
  unprivileged(const unprivileged&) = delete;
  unprivileged& operator=(const unprivileged&) = delete;
  ~unprivileged() {
    if (was_root_ && seteuid(0) != 0) {
      std::abort();
    }
  }

 private:
  bool was_root_ = geteuid() == 0;
};

}  // namespace test
