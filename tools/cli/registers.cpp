#include "registers.hpp"

#include <fmt/format.h>

#include <msrreg/machine.hpp>
#include <numeric>
#include <set>

#include "messages.hpp"
#include "numbers.hpp"

namespace cli {

namespace {

constexpr std::size_t longest_name = 128;

std::size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : left) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == right[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

model_set known_models(std::string_view vendor, unsigned family, unsigned model) {
  const auto models = models_of_cpu(vendor, family, model);
  if (!models) {
    throw usage_error{fmt::format("the CPU vendor {:?} is neither GenuineIntel nor AuthenticAMD",
                                  vendor.substr(0, longest_name))};
  }
  if (models->size() > 1) {
    note(fmt::format("family {} model {:#x} is not in the database; using what {} CPUs share",
                     family, model, to_string(*models)));
  }
  return *models;
}

/// "AuthenticAMD-25-21-0": the family is decimal, the model and the optional stepping hex.
std::optional<model_set> models_in_perf_spelling(std::string_view text) {
  const auto parts = msrreg::detail::split(text, '-');
  if (parts.size() != 3 && parts.size() != 4) {
    return std::nullopt;
  }
  const auto family = try_parse_raw(parts[1], true);
  const auto model = try_parse_raw(parts[2]);
  if (!family || !model || !try_parse_raw(parts.back()) || *family > 0x10e || *model > 0xff) {
    return std::nullopt;
  }
  return known_models(parts[0], static_cast<unsigned>(*family), static_cast<unsigned>(*model));
}

std::optional<db::location> parse_location(std::string_view text, bool decimal) {
  const auto parts = msrreg::detail::split(text, '.');
  const auto number = parts.empty() ? std::nullopt : try_parse_raw(parts[0], decimal);
  if (!number || (parts.size() != 1 && parts.size() != 3)) {
    return std::nullopt;
  }
  if (*number > UINT32_MAX) {
    throw usage_error{fmt::format("the address {:#x} does not fit in 32 bits", *number)};
  }
  db::location at{static_cast<std::uint32_t>(*number)};
  if (parts.size() == 1) {
    return at;
  }
  const auto subleaf = try_parse_raw(parts[1], true).value_or(UINT64_MAX);
  const std::string output = lowered(parts[2]);
  if (subleaf > UINT32_MAX || !std::set<std::string>{"eax", "ebx", "ecx", "edx"}.contains(output)) {
    return std::nullopt;
  }
  return db::location{at.address, static_cast<std::uint32_t>(subleaf), true,
                      static_cast<msrreg::cpuid_output>(output[1] - 'a')};
}

/// AMD's PERF_CTL selects an event, and Intel's IA32_PERF_CTL a frequency.
void note_namesake(std::string_view typed, const db::match& found, model_set models) {
  const auto other = find_register(fmt::format("IA32_{}", typed), models - found.models());
  if (other && other->name().starts_with("IA32_") && other->at() != found.at()) {
    note(fmt::format("took {} for {}, not {}", typed, found.name(), other->name()));
  }
}

}  // namespace

std::string suggestion(std::string_view typed, const std::vector<std::string>& names) {
  const std::string wanted = lowered(typed.substr(0, longest_name));
  std::set<std::pair<std::size_t, std::string>> near;
  for (const std::string& name : names) {
    const std::string candidate = lowered(name);
    const std::size_t distance = edit_distance(wanted, candidate);
    if (distance <= 1 + (wanted.size() / 4) ||
        (wanted.size() > 2 && candidate.find(wanted) != std::string::npos)) {
      near.emplace(distance, name);
    }
  }
  std::vector<std::string> nearest;
  for (auto each = near.begin(); each != near.end() && nearest.size() < 5; ++each) {
    nearest.push_back(each->second);
  }
  return nearest.empty() ? "" : fmt::format("; did you mean {}?", fmt::join(nearest, ", "));
}

std::vector<std::string> register_names() {
  std::vector<std::string> names;
  for (const db::register_info* info : all_registers()) {
    for (unsigned index = info->first; index < info->first + info->count; ++index) {
      const db::element each{info, index};
      names.push_back(each.name());
      std::ranges::copy(each.aliases(), std::back_inserter(names));
    }
  }
  return names;
}

std::optional<model_set> models_of_cpu(std::string_view vendor, unsigned family, unsigned model) {
  const std::string name = lowered(vendor);
  if (name != "genuineintel" && name != "authenticamd") {
    return std::nullopt;
  }
  return models_of(name == "genuineintel" ? msrreg::vendor::intel : msrreg::vendor::amd, family,
                   model);
}

model_set parse_model(const std::optional<std::string>& text) {
  if (!text) {
    return msrreg::models::any;
  }
  const std::string_view name = trimmed(*text);
  if (lowered(name) == "host") {
    const auto cpu = msrreg::machine{}.cpu();
    return known_models(cpu.vendor, cpu.family, cpu.model);
  }
  auto models = msrreg::find_models(name);
  if (models = models ? models : models_in_perf_spelling(name); models) {
    return *models;
  }
  std::vector<std::string> names;
  std::ranges::transform(msrreg::detail::model_names, std::back_inserter(names),
                         &msrreg::detail::named_models::name);
  throw usage_error{fmt::format(
      "{:?} is not a CPU model (see `msrreg list --models`), host, or like AuthenticAMD-25-21-0{}",
      name.substr(0, longest_name), suggestion(name, names))};
}

db::match parse_register(std::string_view text, model_set models, bool decimal) {
  text = trimmed(text);
  const auto at = parse_location(text, decimal);
  const auto find = [&](model_set among) {
    auto found = find_register(text, among);
    return found || !at ? found : find_register(*at, among);
  };
  if (at) {
    note_if_read_as_hex(text, decimal);
  }
  if (auto found = find(models)) {
    note_namesake(text, *found, models);
    return *std::move(found);
  }
  if (const auto elsewhere = find(msrreg::models::any)) {
    throw usage_error{fmt::format("{} is not known on {}, only on {}", elsewhere->name(),
                                  to_string(models), to_string(elsewhere->models()))};
  }
  if (at) {
    throw usage_error{fmt::format("the database has no register at {}", to_string(*at))};
  }
  const std::string near = suggestion(text, register_names());
  throw usage_error{fmt::format("no register is called {:?}{}", text.substr(0, longest_name),
                                near.empty() ? "; `msrreg list TEXT` searches" : near)};
}

db::context parse_context(const std::vector<std::string>& arguments, model_set models,
                          bool decimal) {
  db::context known;
  for (const std::string_view argument : arguments) {
    const auto equals = argument.find('=');
    if (equals == std::string_view::npos) {
      throw usage_error{
          fmt::format("--with takes REGISTER=VALUE, not {:?}", argument.substr(0, longest_name))};
    }
    const std::string_view name = trimmed(argument.substr(0, equals));
    const std::uint64_t raw = parse_raw(argument.substr(equals + 1), decimal);
    note_if_read_as_hex(argument.substr(equals + 1), decimal);
    // A CPUID output counts even if the database has only single bits of it.
    if (const auto leaf = parse_location(name, decimal); leaf && leaf->is_cpuid) {
      known.set(*leaf, raw);
      continue;
    }
    const db::match target = parse_register(name, models, decimal);
    for (const db::element& layout : target.layouts()) {
      known.set(layout.at(), raw);
    }
  }
  return known;
}

}  // namespace cli
