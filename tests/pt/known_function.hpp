// A function whose instructions are fixed, and the packets that a CPU would write for it. Include
// it in one file of a program. The packets are encoded by Intel's libipt.
#pragma once

#include <intel-pt.h>

#include <cstdint>
#include <stdexcept>
#include <vector>

asm(R"(
  .pushsection .text
  .globl count_down, leaf
  .type count_down, @function
count_down:
  mov %edi, %eax   # +0x0
1:
  dec %eax         # +0x2
  jnz 1b           # +0x4
  call leaf        # +0x6
  ret              # +0xb
  .size count_down, . - count_down
  .type leaf, @function
leaf:
  ret
  .size leaf, . - leaf
  .popsection
)");

extern "C" void count_down(int from);
extern "C" void leaf();

namespace test {

inline constexpr std::uint64_t count_down_size = 12;

template <class Function>
std::uint64_t address_of(Function* function) {
  return reinterpret_cast<std::uintptr_t>(function);
}

/// For count_down(3) as if called from here, with a filter on just that function.
inline std::vector<std::uint8_t> count_down_packets() {
  std::vector<std::uint8_t> bytes(128);
  pt_config config{};
  config.size = sizeof config;
  config.begin = bytes.data();
  config.end = bytes.data() + bytes.size();
  pt_encoder* const encoder = pt_alloc_encoder(&config);
  std::size_t size = 0;
  pt_packet packet{};
  const auto put = [&](pt_packet_type type) {
    packet.type = type;
    const int written = pt_enc_next(encoder, &packet);
    if (written < 0) {
      throw std::runtime_error(pt_errstr(pt_errcode(written)));
    }
    size += static_cast<std::size_t>(written);
    packet = {};
  };
  const auto put_ip = [&](pt_packet_type type, std::uint64_t address) {
    packet.payload.ip = {pt_ipc_sext_48, address};
    put(type);
  };

  put(ppt_psb);
  packet.payload.tsc.tsc = __builtin_ia32_rdtsc();
  put(ppt_tsc);
  put(ppt_psbend);
  packet.payload.mode.leaf = pt_mol_exec;
  packet.payload.mode.bits.exec = pt_set_exec_mode(ptem_64bit);
  put(ppt_mode);
  put_ip(ppt_tip_pge, address_of(count_down));
  packet.payload.tnt = {3, 0b110};  // taken, taken, not taken
  put(ppt_tnt_8);
  put_ip(ppt_tip_pgd, address_of(leaf));
  put_ip(ppt_tip_pge, address_of(count_down) + 0xb);
  put_ip(ppt_tip_pgd, address_of(count_down_packets));

  pt_free_encoder(encoder);
  bytes.resize(size);
  return bytes;
}

}  // namespace test
