// A source of exactly countable events on any kernel: each first touch is one minor fault.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <msrreg/detail/posix.hpp>
#include <new>

namespace test {

class fresh_pages {
 public:
  static constexpr std::size_t page_size = 4096;

  explicit fresh_pages(std::size_t count) : size_(count * page_size) {
    void* const start =
        mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) {
      throw std::bad_alloc();
    }
    pages_ = {static_cast<std::byte*>(start), {size_}};
    madvise(start, size_, MADV_NOHUGEPAGE);
  }

  /// Faults once on each page, in order, and leaves them fresh again.
  void touch() const {
    volatile std::byte* const start = pages_.get();
    for (std::size_t offset = 0; offset < size_; offset += page_size) {
      start[offset] = std::byte{1};
    }
    madvise(pages_.get(), size_, MADV_DONTNEED);
  }

  [[nodiscard]] std::uint64_t address() const {
    return reinterpret_cast<std::uintptr_t>(pages_.get());
  }
  [[nodiscard]] bool holds(std::uint64_t other) const { return other - address() < size_; }

 private:
  std::size_t size_;
  msrreg::detail::unique_mapping pages_;
};

}  // namespace test
