// IBS payloads for tests. The bit positions are those of Linux's arch/x86/include/asm/amd-ibs.h,
// written out so that they check the database instead of repeating it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace test::ibs {

constexpr std::uint64_t bit(unsigned position) { return std::uint64_t{1} << position; }

inline constexpr std::uint32_t zen2_caps = 0x3ff;
inline constexpr std::uint32_t zen4_caps = 0xbff;

// IBS_OP_DATA
inline constexpr std::uint64_t returns = bit(34);
inline constexpr std::uint64_t taken = bit(35);
inline constexpr std::uint64_t mispredicted = bit(36);
inline constexpr std::uint64_t branch = bit(37);
inline constexpr std::uint64_t rip_invalid = bit(38);

// IBS_OP_DATA2
inline constexpr std::uint64_t remote_node = bit(4);
inline constexpr std::uint64_t owned = bit(5);
constexpr std::uint64_t source_code(std::uint64_t code) { return (code & 7) | ((code >> 3) << 6); }

// IBS_OP_DATA3
inline constexpr std::uint64_t load = bit(0);
inline constexpr std::uint64_t store = bit(1);
inline constexpr std::uint64_t l1_tlb_miss = bit(2);
inline constexpr std::uint64_t l2_tlb_miss = bit(3);
inline constexpr std::uint64_t l1_tlb_hit_2m = bit(4);
inline constexpr std::uint64_t l1_miss = bit(7);
inline constexpr std::uint64_t uncached = bit(14);
inline constexpr std::uint64_t locked = bit(15);
inline constexpr std::uint64_t no_mab = bit(16);
inline constexpr std::uint64_t linear_valid = bit(17);
inline constexpr std::uint64_t physical_valid = bit(18);
inline constexpr std::uint64_t l2_miss = bit(20);
inline constexpr std::uint64_t prefetch = bit(21);
inline constexpr std::uint64_t both_addresses = linear_valid | physical_valid;
inline constexpr std::uint64_t missed_load = load | l1_miss | l2_miss | both_addresses;
constexpr std::uint64_t width_code(std::uint64_t code) { return code << 22; }
constexpr std::uint64_t latency(std::uint64_t cycles) { return cycles << 32; }

template <class Value>
void append(std::vector<std::byte>& bytes, const Value& value) {
  const auto view = std::as_bytes(std::span(&value, 1));
  bytes.insert(bytes.end(), view.begin(), view.end());
}

struct payload {
  std::uint32_t caps = zen4_caps;
  std::uint64_t control = 0x6'1000;  // Valid and enabled.
  std::uint64_t rip = 0x40'1234;
  std::uint64_t data = 0;
  std::uint64_t data2 = 0;
  std::uint64_t data3 = 0;
  std::uint64_t linear = 0x7f00'0000'1040;
  std::uint64_t physical = 0x12'3456'7040;
  std::uint64_t target = 0x40'5678;

  [[nodiscard]] std::vector<std::byte> bytes() const {
    std::vector<std::byte> all;
    append(all, caps);
    for (const auto word : {control, rip, data, data2, data3, linear, physical, target}) {
      append(all, word);
    }
    return all;
  }
};

}  // namespace test::ibs
