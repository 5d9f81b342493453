#pragma once

#include <cstddef>
#include <cstdint>
#include <msrreg/perf/config.hpp>
#include <span>

namespace msrreg::perf {

/// A view of some bytes of an AUX buffer, valid until the function that was given it returns.
struct aux_chunk {
  std::span<const std::byte> bytes;
  std::uint32_t buffer = 0;     ///< Counted from 0. Each buffer is a stream of its own.
  place where;                  ///< The buffer's thread or CPU.
  std::uint64_t offset = 0;     ///< Of the first byte, in all that the buffer has delivered.
  std::uint64_t reference = 0;  ///< The TSC when it was read, which a decoder's clock starts from.
};

}  // namespace msrreg::perf
