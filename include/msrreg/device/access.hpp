// Typed access to registers on any device. Nothing here knows of Linux.
#pragma once

#include <concepts>
#include <cstdint>
#include <msrreg/core.hpp>
#include <msrreg/error.hpp>
#include <string>
#include <type_traits>

namespace msrreg {

/// One CPU's registers by address: `msr_device`, `memory_device`, or a type of your own.
template <class Device>
concept register_device =
    requires(std::remove_cvref_t<Device>& device, std::uint32_t address, std::uint64_t raw) {
      { device.read(address) } -> std::convertible_to<std::uint64_t>;
      device.write(address, raw);
    };

enum class device_fault : std::uint8_t {
  no_driver,        ///< The msr module is not loaded, or not built.
  no_permission,    ///< The file's mode, CAP_SYS_RAWIO, or msr-safe's allowlist.
  writes_disabled,  ///< Kernel lockdown, or msr.allow_writes=off.
  cpu_offline,      ///< Or there is no such CPU.
  no_register,      ///< This CPU lacks the register.
  write_rejected,   ///< The register exists, but is read-only or refuses the value.
  other,
};

class device_error : public error {
 public:
  device_error(device_fault cause, int number, const std::string& action, const explanation& why)
      : error(number, action, why), fault_(cause) {}

  [[nodiscard]] device_fault fault() const noexcept { return fault_; }

 private:
  device_fault fault_;
};

namespace detail {

template <class Register>
constexpr std::uint32_t only_address() {
  static_assert(Register::msr.count == 1, "msrreg: this register is an array; give an index");
  return Register::msr.address;
}

template <class Register>
std::uint32_t element_address(unsigned index) {
  constexpr msr_id id = Register::msr;
  if (const auto address = id.address_at(index)) {
    return *address;
  }
  throw error(0, std::string("cannot use ") + id.name + " with index " + std::to_string(index),
              "its indices are " + std::to_string(id.first) + " to " +
                  std::to_string(id.first + id.count - 1));
}

/// Runs an access, and puts the register's name in front of a device's error.
template <class Register, class Access>
auto naming(Access access) {
  try {
    return access();
  } catch (const device_error& failed) {
    throw device_error(failed.fault(), failed.number(),
                       std::string(Register::msr.name) + ": " + std::string(failed.action()),
                       {std::string(failed.rule()), std::string(failed.remedy())});
  }
}

template <class Register>
value<Register> read_at(auto& device, std::uint32_t address) {
  static_assert(Register::msr.access != access_mode::wo, "msrreg: this register is write-only");
  return {naming<Register>([&] { return device.read(address); })};
}

template <class Register>
value<Register> write_at(auto& device, std::uint32_t address, value<Register> contents) {
  static_assert(Register::msr.access != access_mode::ro, "msrreg: this register is read-only");
  naming<Register>([&] { device.write(address, contents.raw); });
  return contents;
}

template <class Register>
value<Register> modify_at(auto& device, std::uint32_t address, auto... settings) {
  constexpr std::uint64_t w0c = mask_of<Register, access_mode::w0c>;
  const value<Register> before = read_at<Register>(device, address);
  const value<Register> sparing = before.sparing_flags().with(settings...);
  const value<Register> as_read =
      value<Register>{before.sparing_flags().raw & (before.raw | ~w0c)}.with(settings...);
  try {
    return write_at(device, address, sparing);
  } catch (const device_error& failed) {
    if (failed.fault() != device_fault::write_rejected || as_read == sparing) {
      throw;
    }
  }
  // An older CPU lacks some write-0-to-clear flags, and faults on a 1 in their place.
  return write_at(device, address, as_read);
}

}  // namespace detail

template <class Register>
[[nodiscard]] value<Register> read(register_device auto&& device) {
  return detail::read_at<Register>(device, detail::only_address<Register>());
}

/// Writes all 64 bits as they are.
template <class Register>
void write(register_device auto&& device, value<Register> contents) {
  detail::write_at(device, detail::only_address<Register>(), contents);
}

/// One read and one write, which keeps reserved bits and clears no sticky flag that `settings`
/// do not name. Returns what it wrote.
template <class Register, class... Owners, std::uint64_t... Reaches>
value<Register> modify(register_device auto&& device, setting<Owners, Reaches>... settings) {
  return detail::modify_at<Register>(device, detail::only_address<Register>(), settings...);
}

// The same for one element of a register array. An index outside it throws.

template <class Register>
[[nodiscard]] value<Register> read(register_device auto&& device, unsigned index) {
  return detail::read_at<Register>(device, detail::element_address<Register>(index));
}

template <class Register>
void write(register_device auto&& device, unsigned index, value<Register> contents) {
  detail::write_at(device, detail::element_address<Register>(index), contents);
}

template <class Register, class... Owners, std::uint64_t... Reaches>
value<Register> modify(register_device auto&& device, unsigned index,
                       setting<Owners, Reaches>... settings) {
  return detail::modify_at<Register>(device, detail::element_address<Register>(index), settings...);
}

}  // namespace msrreg
