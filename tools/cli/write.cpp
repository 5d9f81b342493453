#include "write.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <msrreg/amd_cppc.hpp>
#include <msrreg/database/decode.hpp>

#include "cpu_registers.hpp"
#include "decoding_text.hpp"
#include "messages.hpp"
#include "output_file.hpp"
#include "process.hpp"
#include "registers.hpp"
#include "settings.hpp"

namespace cli {

namespace {

using msrreg::access_mode;

db::match writable_register(const write_options& options) {
  db::match target = parse_register(options.target, model_or_host(options.model));
  if (target.at().is_cpuid || target.info().access == access_mode::ro) {
    throw usage_error{fmt::format("{} is read-only", target.name())};
  }
  return target;
}

class change {
 public:
  explicit change(const write_options& options)
      : target_(writable_register(options)), settings_(parse_settings(target_, options.settings)) {
    for (const db::field_info* field : settings_.fields) {
      if (field->access == access_mode::ro) {
        throw usage_error{fmt::format("{} of {} is read-only", field->name, target_.name())};
      }
    }
  }

  /// Throws usage_error if the new value would break a rule on this CPU.
  void check(int cpu) const {
    cpu_registers registers(cpu);
    const db::context known = registers.context_for(target_);
    const std::uint64_t next = applied_to(current(registers));
    std::vector<std::string> broken;
    for (const db::caveat& remark : db::decode(target_, next, known).caveats) {
      if (remark.what == db::caveat::kind::broken_rule) {
        broken.push_back(remark.text);
      }
    }
    if (!broken.empty()) {
      throw usage_error{fmt::format("{} would be {:#x} on CPU {}: {}; nothing was written",
                                    target_.name(), next, cpu, fmt::join(broken, "; "))};
    }
    for (const db::location at : db::companions(target_)) {
      if (!known.get(at) && !target_.info().rules.empty()) {
        warn(fmt::format("{} cannot be read on CPU {}, so no rule that needs it was checked",
                         to_string(at), cpu));
      }
    }
  }

  /// Returns whether the CPU took the new value.
  [[nodiscard]] bool apply(int cpu, bool dry_run) const {
    cpu_registers registers(cpu);
    const db::context known = registers.context_for(target_);
    const std::uint64_t before = current(registers);
    const std::uint64_t written = to_write(before, known);
    if (!dry_run) {
      registers.device().write(target_.at().address, written);
    }
    const std::uint64_t after = dry_run || !readable() ? applied_to(before) : current(registers);

    const auto line = [this](const char* label, std::uint64_t raw) {
      fmt::print("  {:{}}  {:#018x}\n", label, label_width(), raw);
    };
    fmt::print("CPU {}: {} ({})\n", cpu, target_.name(), to_string(target_.at()));
    if (readable()) {
      line("before", before);
    }
    line(dry_run ? "would write" : "wrote", written);
    if (readable() && !dry_run) {
      line("after", after);
    }
    print_fields(before, after, known);
    flush_standard_output();
    warn_of_driver(cpu);
    return took_effect(cpu, registers, before, after);
  }

 private:
  [[nodiscard]] bool readable() const { return target_.info().access != access_mode::wo; }

  [[nodiscard]] std::size_t label_width() const {
    std::size_t width = std::strlen("would write");
    for (const db::field_info* field : settings_.fields) {
      width = std::max(width, std::strlen(field->name));
    }
    return width;
  }

  std::uint64_t current(cpu_registers& registers) const {
    const msrreg::msr_device& device = registers.device();
    return readable() ? device.read(target_.at().address) : 0;
  }

  [[nodiscard]] std::uint64_t bits_with(access_mode mode, const db::context& known = {}) const {
    std::uint64_t mask = 0;
    for (const db::element& layout : target_.layouts()) {
      for (const db::field_info& field : layout.info->fields) {
        const auto leaf = field.gate != nullptr ? known.get(field.gate->leaf) : std::nullopt;
        const bool denied = leaf && (((*leaf >> field.gate->bit) & 1) != 0) != field.gate->wanted;
        if (field.access == mode && field.models.intersects(target_.models()) && !denied) {
          mask |= field.mask;
        }
      }
    }
    return mask;
  }

  /// As msrreg::modify: a sticky flag that was not named gets the value that spares it.
  [[nodiscard]] std::uint64_t to_write(std::uint64_t before, const db::context& known = {}) const {
    const std::uint64_t neutral =
        (before & ~bits_with(access_mode::w1c, known)) | bits_with(access_mode::w0c, known);
    return (neutral & ~settings_.mask) | settings_.raw;
  }

  /// What the register should hold afterwards.
  [[nodiscard]] std::uint64_t applied_to(std::uint64_t before) const {
    const std::uint64_t written = to_write(before);
    const std::uint64_t w1c = bits_with(access_mode::w1c);
    const std::uint64_t w0c = bits_with(access_mode::w0c);
    return (written & ~(w1c | w0c)) | (before & w1c & ~written) | (before & w0c & written);
  }

  void print_fields(std::uint64_t before, std::uint64_t after, const db::context& known) const {
    for (const db::field_value& field : db::decode(target_, after, known).fields) {
      db::field_value old = field;
      old.value = field.info->extract(before);
      if (old.value != field.value || (field.info->mask & settings_.mask) != 0) {
        fmt::print("  {:{}}  {}{}{}\n", field.info->name, label_width(),
                   readable() ? value_text(old) + " -> " : "", value_text(field),
                   field.meaning != nullptr ? "  " + meaning_text(*field.meaning) : "");
      }
    }
  }

  bool took_effect(int cpu, cpu_registers& registers, std::uint64_t before,
                   std::uint64_t after) const {
    // Flags may rise again at once, and write-only fields do not read back.
    const std::uint64_t stored = settings_.mask & ~bits_with(access_mode::w1c) &
                                 ~bits_with(access_mode::w0c) & ~bits_with(access_mode::wo);
    const auto differs = [&](const db::field_info* field, std::uint64_t other) {
      return ((after ^ other) & field->mask & stored) != 0;
    };
    bool took = true;
    for (const db::field_info* field : settings_.fields) {
      if (differs(field, settings_.raw) && differs(field, before)) {
        warn(fmt::format(
            "{} on CPU {} reads back as another value: the CPU adjusts it, or it counts",
            field->name, cpu));
      } else if (differs(field, settings_.raw)) {
        const bool safe = registers.device().driver() == msrreg::msr_driver::msr_safe;
        complain(fmt::format("{} on CPU {} kept its value: {}", field->name, cpu,
                             safe ? "it may be outside msr-safe's write mask"
                                  : "it is locked, or the CPU or a hypervisor ignores the write"));
        took = false;
      }
    }
    return took;
  }

  void warn_of_driver(int cpu) const {
    const auto driver = msrreg::machine{}.read(
        fmt::format("/sys/devices/system/cpu/cpu{}/cpufreq/scaling_driver", cpu));
    if (target_.at().address == msrreg::amd::cppc_req::msr.address && driver &&
        driver->starts_with("amd-pstate")) {
      warn(fmt::format("{} governs CPU {}, and will overwrite this from its own copy", *driver,
                       cpu));
    }
  }

  db::match target_;
  field_settings settings_;
};

}  // namespace

int run(const write_options& options) {
  const change wanted(options);
  const std::vector<int> cpus = chosen_cpus(options.cpus);
  for (const int cpu : cpus) {
    wanted.check(cpu);
  }
  bool took = true;
  for (const int cpu : cpus) {
    took = wanted.apply(cpu, options.dry_run) && took;
  }
  return took ? 0 : failure_status;
}

}  // namespace cli
