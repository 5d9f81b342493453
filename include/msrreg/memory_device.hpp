// A CPU's registers in memory, for unit tests. Nothing here knows of Linux.
#pragma once

#include <cerrno>
#include <cstdint>
#include <iosfwd>
#include <map>
#include <msrreg/detail/text.hpp>
#include <msrreg/device/access.hpp>
#include <vector>

namespace msrreg {

/// Has only the registers that were `set`, and treats their fields as the descriptors say: a write
/// leaves read-only fields alone, clears sticky flags, and changes a write-once field once.
class memory_device {
 public:
  struct write_record {
    std::uint32_t address;
    std::uint64_t raw;

    friend bool operator==(write_record, write_record) = default;

    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                        write_record written) {
      detail::print_hex(out, written.address);
      out << "=";
      detail::print_hex(out, written.raw);
      return out;
    }
  };

  /// Plays the hardware's part: adds the register or replaces its contents, even if read-only.
  template <class Register>
  void set(value<Register> contents) {
    cells_[detail::only_address<Register>()] = cell_of(contents);
  }

  template <class Register>
  void set(unsigned index, value<Register> contents) {
    cells_[detail::element_address<Register>(index)] = cell_of(contents);
  }

  /// A register without a descriptor, in which every bit can be written.
  void set(std::uint32_t address, std::uint64_t raw) { cells_[address] = {raw}; }

  [[nodiscard]] std::uint64_t read(std::uint32_t address) const {
    const cell& held = find(cells_, "read", address);
    return held.raw & ~held.write_only;
  }

  void write(std::uint32_t address, std::uint64_t raw) {
    cell& held = find(cells_, "write", address);
    if (held.faults) {
      throw device_error(device_fault::write_rejected, EIO,
                         "cannot write MSR " + detail::hex(address), {"it is read-only", ""});
    }
    const std::uint64_t flags = held.w1c | held.w0c;
    const std::uint64_t kept = held.fixed | (held.w1c & ~raw) | (held.w0c & raw);
    held.raw = (held.raw & kept) | (raw & ~(held.fixed | flags));
    held.fixed |= held.once;
    writes_.push_back({address, raw});
  }

  /// Every write that succeeded, oldest first.
  [[nodiscard]] const std::vector<write_record>& writes() const { return writes_; }

 private:
  struct cell {
    std::uint64_t raw = 0;
    bool faults = false;
    std::uint64_t fixed = 0;
    std::uint64_t write_only = 0;
    std::uint64_t once = 0;
    std::uint64_t w1c = 0;
    std::uint64_t w0c = 0;
  };

  template <class Register>
  static cell cell_of(value<Register> contents) {
    using detail::mask_of;
    constexpr std::uint64_t once = mask_of<Register, access_mode::once>;
    // Where CPU models disagree about a bit, it can be read and written.
    constexpr std::uint64_t plain = mask_of<Register, access_mode::rw, access_mode::unknown>;
    const std::uint64_t already_written = (contents.raw & once) != 0 ? once : 0;
    return {contents.raw,
            Register::msr.access == access_mode::ro,
            (mask_of<Register, access_mode::ro> | already_written) & ~plain,
            mask_of<Register, access_mode::wo> & ~plain,
            once & ~plain,
            mask_of<Register, access_mode::w1c>,
            mask_of<Register, access_mode::w0c>};
  }

  template <class Cells>
  static auto find(Cells& cells, const char* verb, std::uint32_t address)
      -> decltype(cells.at(address)) {
    if (!cells.contains(address)) {
      throw device_error(device_fault::no_register, EIO,
                         std::string("cannot ") + verb + " MSR " + detail::hex(address),
                         {"this memory_device has no such register", "add it with set()"});
    }
    return cells.at(address);
  }

  std::map<std::uint32_t, cell> cells_;
  std::vector<write_record> writes_;
};

}  // namespace msrreg
