// Remembers the outcomes that have been decoded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <msrreg/perf/memory/detail/outcome.hpp>
#include <vector>

namespace msrreg::perf::detail {

/// Decoding an outcome takes dozens of branches, which the CPU cannot predict from one sample to
/// the next. But a run has few distinct combinations of flags, so each is decoded once and then
/// looked up. This is no hash map, because a drain must not allocate: each combination has one
/// slot, and replaces another that it finds there.
class outcome_cache {
 public:
  /// `flags` holds every bit that `decode()` depends on. 0 stands for the empty outcome.
  template <class Decode>
  [[gnu::always_inline]] const access_outcome& find(std::uint64_t flags, Decode decode) {
    slot& place = slots_[(flags * golden_ratio) >> (64 - index_bits)];
    if (place.flags != flags) [[unlikely]] {
      place = {flags, decode()};
    }
    return place.outcome;
  }

 private:
  /// 2^64 divided by the golden ratio. The top bits of a product with it depend on all the flags.
  static constexpr std::uint64_t golden_ratio = 0x9e37'79b9'7f4a'7c15;
  /// 4,096 slots, in which a few hundred combinations seldom meet.
  static constexpr unsigned index_bits = 12;

  struct slot {
    std::uint64_t flags = 0;
    access_outcome outcome;
  };

  std::vector<slot> slots_ = std::vector<slot>(std::size_t{1} << index_bits);
};

}  // namespace msrreg::perf::detail
