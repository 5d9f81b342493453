// Descriptors, mappings, and the small text files of sysfs and procfs.
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <msrreg/detail/text.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace msrreg::detail {

class unique_fd {
 public:
  unique_fd() = default;
  explicit unique_fd(int fd) : fd_(fd) {}
  unique_fd(unique_fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  unique_fd& operator=(unique_fd other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~unique_fd() {
    if (fd_ >= 0) {
      ::close(fd_);
    }
  }

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

struct unmapper {
  std::size_t size = 0;
  void operator()(std::byte* start) const { ::munmap(start, size); }
};

using unique_mapping = std::unique_ptr<std::byte, unmapper>;

/// Null on failure, with errno set.
inline unique_mapping map_shared(int fd, std::size_t size, int protection, off_t offset = 0) {
  void* const start = ::mmap(nullptr, size, protection, MAP_SHARED, fd, offset);
  return {start == MAP_FAILED ? nullptr : static_cast<std::byte*>(start), unmapper{size}};
}

inline std::size_t page_size() { return static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)); }

/// Repeats a system call that a signal interrupts.
template <class Call>
auto uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) {
    result = call();
  }
  return result;
}

/// The file's text, trimmed; reading stops at about `limit` bytes. Empty if it cannot be read.
inline std::optional<std::string> read_text(const std::string& path, std::size_t limit = 1 << 16) {
  const unique_fd file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  std::string text;
  if (!file) {
    return std::nullopt;
  }
  std::array<char, 4096> block{};
  while (text.size() < limit) {
    const auto size = uninterrupted([&] { return ::read(file.get(), block.data(), block.size()); });
    if (size < 0) {
      return std::nullopt;
    }
    if (size == 0) {
      break;
    }
    text.append(block.data(), static_cast<std::size_t>(size));
  }
  return std::string(trimmed(text));
}

/// The names in a directory, without hidden ones. Empty, with errno set, if it cannot be read.
inline std::vector<std::string> list_directory(const std::string& path) {
  std::vector<std::string> names;
  const auto close = [](DIR* directory) { ::closedir(directory); };
  if (const std::unique_ptr<DIR, decltype(close)> directory{::opendir(path.c_str()), close}) {
    while (const dirent* entry = ::readdir(directory.get())) {
      if (entry->d_name[0] != '.') {
        names.emplace_back(entry->d_name);
      }
    }
  }
  return names;
}

}  // namespace msrreg::detail
