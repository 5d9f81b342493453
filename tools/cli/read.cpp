#include "read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <msrreg/database/decode.hpp>

#include "cpu_registers.hpp"
#include "decoding_json.hpp"
#include "decoding_text.hpp"
#include "messages.hpp"
#include "numbers.hpp"
#include "output_file.hpp"
#include "process.hpp"
#include "registers.hpp"

namespace cli {

namespace {

/// What some CPUs have in common.
struct shared_value {
  std::string table;
  json object;
  std::vector<int> cpus;
};

/// One register, over the CPUs.
class survey {
 public:
  survey(const std::string& argument, model_set models) {
    const auto address = try_parse_raw(argument);
    if (address && *address <= UINT32_MAX && !find_register(argument, models) &&
        !find_register(db::location{static_cast<std::uint32_t>(*address)}, models)) {
      note_if_read_as_hex(argument);
      at_.address = static_cast<std::uint32_t>(*address);
      return;
    }
    target_ = parse_register(argument, models);
    at_ = target_->at();
    if (target_->info().access == msrreg::access_mode::wo) {
      throw usage_error{fmt::format("{} is write-only", target_->name())};
    }
  }

  void visit(int cpu, cpu_registers& registers, const db::context& given) {
    if (!at_.is_cpuid) {
      registers.device();  // Without it no register can be read, so its error ends the command.
    }
    try {
      shared_value next = describe(registers.read(at_), registers, given);
      const auto same = std::ranges::find(values_, next.table, &shared_value::table);
      (same != values_.end() ? *same : values_.emplace_back(std::move(next))).cpus.push_back(cpu);
    } catch (const msrreg::device_error& failed) {
      failure_ = failed_on_.empty() ? failed.what() : failure_;
      failed_on_.push_back(cpu);
    }
  }

  /// Returns whether every CPU answered.
  bool print(bool as_json, std::size_t& printed) {
    for (shared_value& value : values_) {
      value.object["cpus"] = value.cpus;
      fmt::print("{}", as_json ? json_line(value.object)
                               : fmt::format("{}{}: {}", printed++ > 0 ? "\n" : "",
                                             cpus_text(value.cpus), value.table));
    }
    if (!failed_on_.empty()) {
      flush_standard_output();
      complain((target_ ? target_->name() + ": " : "") + failure_ +
               (failed_on_.size() > 1 ? "; it failed on " + cpus_text(failed_on_) : ""));
    }
    return failed_on_.empty();
  }

 private:
  shared_value describe(std::uint64_t raw, cpu_registers& registers,
                        const db::context& given) const {
    if (target_) {
      const db::decoding value = db::decode(*target_, raw, registers.context_for(*target_, given));
      return {decoding_table(*target_, value, paint_), decoding_json(*target_, value), {}};
    }
    constexpr const char* unknown = "the database has no register at this address for this CPU";
    return {fmt::format("{} = {:#018x}\n  note: {}\n", to_string(at_), raw, unknown),
            {{"register", nullptr},
             {"address", to_string(at_)},
             {"raw", fmt::format("{:#x}", raw)},
             {"fields", json::array()},
             {"derived", json::array()},
             {"warnings", json::array({unknown})}},
            {}};
  }

  std::optional<db::match> target_;
  db::location at_;
  painter paint_{stdout};
  std::vector<shared_value> values_;
  std::string failure_;
  std::vector<int> failed_on_;
};

}  // namespace

int run(const read_options& options) {
  const model_set models = model_or_host(options.model);
  db::context given = parse_context(options.with, models);
  if (options.nominal_mhz) {
    given.set("nominal_mhz", *options.nominal_mhz);
  }
  std::vector<survey> surveys;
  surveys.reserve(options.targets.size());
  for (const std::string& argument : options.targets) {
    surveys.emplace_back(argument, models);
  }
  for (const int cpu :
       options.all_cpus ? msrreg::machine{}.online_cpus() : chosen_cpus(options.cpus)) {
    cpu_registers registers(cpu);
    for (survey& each : surveys) {
      each.visit(cpu, registers, given);
    }
  }
  bool complete = true;
  std::size_t printed = 0;
  for (survey& each : surveys) {
    complete = each.print(options.json, printed) && complete;
  }
  return complete ? 0 : failure_status;
}

}  // namespace cli
