#include "cpu_registers.hpp"

#include <cpuid.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <array>
#include <msrreg/database/decode.hpp>

#include "registers.hpp"

namespace cli {

msrreg::msr_device& cpu_registers::device() { return device_ ? *device_ : device_.emplace(cpu_); }

std::uint64_t cpu_registers::read(db::location at) {
  return at.is_cpuid ? read_cpuid(at) : device().read(at.address);
}

std::uint32_t cpu_registers::read_cpuid(db::location at) const {
  std::array<std::uint32_t, 4> outputs{};
  auto& [eax, ebx, ecx, edx] = outputs;
  if (__get_cpuid_count(at.address, at.subleaf, &eax, &ebx, &ecx, &edx) == 0) {
    return 0;  // Past the last leaf, where Intel CPUs would repeat another.
  }
  // The cpuid driver answers as the kernel sees it, also for CPUs that we may not run on.
  const msrreg::detail::unique_fd driver{
      open(fmt::format("/dev/cpu/{}/cpuid", cpu_).c_str(), O_RDONLY | O_CLOEXEC)};
  const auto offset = static_cast<off_t>((std::uint64_t{at.subleaf} << 32) | at.address);
  if (pread(driver.get(), outputs.data(), sizeof outputs, offset) < 0) {
    cpu_set_t only{};
    CPU_SET(static_cast<std::size_t>(cpu_), &only);
    if (sched_setaffinity(0, sizeof only, &only) != 0) {
      const int number = errno;
      throw msrreg::device_error(msrreg::device_fault::other, number,
                                 fmt::format("cannot read CPUID on CPU {}", cpu_),
                                 {"this process may not run there", "run `modprobe cpuid`"});
    }
    __cpuid_count(at.address, at.subleaf, eax, ebx, ecx, edx);
  }
  return outputs.at(static_cast<std::size_t>(at.output));
}

db::context cpu_registers::context_for(const db::match& target, db::context given) {
  std::vector<db::location> wanted = db::companions(target);
  for (const db::element& layout : target.layouts()) {
    for (const db::field_info& field : layout.info->fields) {
      if (field.gate != nullptr) {
        wanted.push_back(field.gate->leaf);
      }
    }
  }
  for (const db::location at : wanted) {
    try {
      if (!given.get(at)) {
        given.set(at, read(at));
      }
    } catch (const msrreg::device_error&) {
      continue;  // The decoding says what it lacks.
    }
  }
  // ACPI knows the nominal frequency, and no register does.
  const auto nominal = msrreg::machine{}.read(
      fmt::format("/sys/devices/system/cpu/cpu{}/acpi_cppc/nominal_freq", cpu_));
  const unsigned mhz = msrreg::detail::to_number<unsigned>(nominal.value_or("")).value_or(0);
  if (mhz != 0 && !given.get("nominal_mhz")) {
    given.set("nominal_mhz", mhz);
  }
  return given;
}

model_set model_or_host(const std::optional<std::string>& text) {
  const msrreg::cpu_identity cpu = msrreg::machine{}.cpu();
  return parse_model(text || !(cpu.is_amd() || cpu.is_intel()) ? text : "host");
}

std::string cpus_text(const std::vector<int>& cpus) {
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) {
      ++last;
    }
    runs.push_back(first == last ? fmt::to_string(cpus[first])
                                 : fmt::format("{}-{}", cpus[first], cpus[last]));
  }
  return fmt::format("CPU{} {}", cpus.size() == 1 ? "" : "s", fmt::join(runs, ","));
}

}  // namespace cli
