// A file that takes its name only once it is complete.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <msrreg/detail/posix.hpp>
#include <msrreg/detail/real_path.hpp>
#include <msrreg/error.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace msrreg::detail {

/// Written under a hidden name in the same directory, with mode 0600.
class replacing_file {
 public:
  explicit replacing_file(std::string path) : shown_(std::move(path)) {
    struct stat older{};
    if (::stat(shown_.c_str(), &older) != 0) {
      if (errno != ENOENT || shown_.empty()) {
        fail();
      }
    } else if (!S_ISREG(older.st_mode)) {
      throw error(0, "cannot write " + shown_, "it is not a regular file", "name a file");
    } else if (::faccessat(AT_FDCWD, shown_.c_str(), W_OK, AT_EACCESS) != 0) {
      fail();
    }
    const std::string target = real_path(shown_).value_or(shown_);
    const std::size_t name_start = target.rfind('/') + 1;
    const auto directory = real_path(target.substr(0, name_start) + ".");
    if (!directory) {
      fail();
    }
    final_ = *directory + "/" + target.substr(name_start);
    temporary_ = *directory + "/.msrreg-XXXXXX";
    fd_ = unique_fd(::mkostemp(temporary_.data(), O_CLOEXEC));
    if (!fd_) {
      fail();
    }
  }

  replacing_file(replacing_file&&) = default;
  replacing_file& operator=(replacing_file&&) = delete;

  ~replacing_file() {
    if (fd_) {
      ::unlink(temporary_.c_str());
    }
  }

  [[nodiscard]] std::uint64_t size() const { return written_ + pending_.size(); }

  void append(std::string_view bytes) {
    constexpr std::size_t block_size = 1 << 18;
    pending_ += bytes;
    if (pending_.size() >= block_size) {
      flush();
    }
  }

  /// Overwrites the file's first bytes with `start`, and gives it its name.
  void complete(std::string_view start) {
    flush();
    write_at(0, start);
    if (::fsync(fd_.get()) != 0 || ::rename(temporary_.c_str(), final_.c_str()) != 0) {
      fail();
    }
    fd_ = {};
  }

 private:
  /// Also gives the file up, so that one with a hole in it can never be completed.
  [[noreturn]] void fail() {
    const int number = errno;
    if (fd_) {
      ::unlink(temporary_.c_str());
      fd_ = {};
    }
    const bool is_full = number == ENOSPC || number == EDQUOT || number == EFBIG;
    throw error(number, "cannot write " + shown_, "",
                is_full ? "make room, or record less; an older file of that name is intact" : "");
  }

  void flush() {
    write_at(written_, pending_);
    written_ += pending_.size();
    pending_.clear();
  }

  void write_at(std::uint64_t offset, std::string_view bytes) {
    while (!bytes.empty()) {
      const auto size = uninterrupted([&] {
        return ::pwrite(fd_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
      });
      if (size < 0) {
        fail();
      }
      offset += static_cast<std::uint64_t>(size);
      bytes.remove_prefix(static_cast<std::size_t>(size));
    }
  }

  std::string shown_;
  std::string final_;
  std::string temporary_;
  unique_fd fd_;
  std::string pending_;
  std::uint64_t written_ = 0;
};

}  // namespace msrreg::detail
