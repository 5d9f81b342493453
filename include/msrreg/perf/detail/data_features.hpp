// The sections at the end of a perf.data file that describe the machine. Their layout is in Linux's
// tools/perf/Documentation/perf.data-file-format.txt.
#pragma once

#include <sys/utsname.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <msrreg/detail/posix.hpp>
#include <msrreg/machine.hpp>
#include <msrreg/perf/pmu.hpp>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace msrreg::perf::detail {

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The bytes of each value in turn, without padding.
template <class... Values>
  requires(... && std::is_trivially_copyable_v<Values>)
std::string packed(const Values&... values) {
  std::string bytes;
  (bytes.append(as_text(std::as_bytes(std::span(&values, 1)))), ...);
  return bytes;
}

/// With one to eight null characters, to a multiple of eight bytes.
inline std::string terminated(std::string text) {
  text.append(8 - (text.size() % 8), '\0');
  return text;
}

inline std::string packed_count(std::size_t count) {
  return packed(static_cast<std::uint32_t>(count));
}

inline std::string packed_string(const std::string& text) {
  const std::string padded = terminated(text);
  return packed_count(padded.size()) + padded;
}

enum class data_feature : std::uint8_t {
  hostname = 3,
  os_release = 4,
  architecture = 6,
  cpu_count = 7,
  cpu_name = 8,
  cpu_identity = 9,
  command_line = 11,
  event_names = 12,
  pmu_types = 16,
  auxtrace_index = 18,
  core_pmu_caps = 28,
  pmu_caps = 31,
};

using data_features = std::map<data_feature, std::string>;

inline void add_pmu_features(data_features& features, const machine& host) {
  std::vector<std::string> names = list_directory(host.path(pmu_directory));
  std::ranges::sort(names);
  std::vector<std::string> types;
  std::vector<std::string> caps;
  for (const std::string& name : names) {
    const auto unit = pmu::find(name, host);
    if (!unit) {
      continue;
    }
    types.push_back(packed(unit->type) + packed_string(name));
    if (unit->caps.empty()) {
      continue;
    }
    std::string pairs = packed_count(unit->caps.size());
    for (const auto& [cap, text] : unit->caps) {
      pairs += packed_string(cap) + packed_string(text);
    }
    if (name == "cpu") {
      features[data_feature::core_pmu_caps] = pairs;
    } else {
      caps.push_back(pairs + packed_string(name));
    }
  }
  const auto add_list = [&](data_feature feature, const std::vector<std::string>& entries) {
    features[feature] = packed_count(entries.size());
    std::ranges::for_each(entries, [&](const std::string& entry) { features[feature] += entry; });
  };
  add_list(data_feature::pmu_types, types);
  add_list(data_feature::pmu_caps, caps);
}

inline data_features features_of(const machine& host) {
  utsname system{};
  ::uname(&system);
  const cpu_identity cpu = host.cpu();
  const std::vector<int> online = host.online_cpus();
  const auto present = host.read("/sys/devices/system/cpu/present");
  const int last_cpu = present ? parse_cpu_list(*present).back() : online.back();
  data_features features{
      {data_feature::hostname, packed_string(system.nodename)},
      {data_feature::os_release, packed_string(system.release)},
      {data_feature::architecture, packed_string(system.machine)},
      {data_feature::cpu_count, packed(last_cpu + 1) + packed_count(online.size())},
      {data_feature::cpu_name, packed_string(cpu.name)},
      {data_feature::cpu_identity,
       packed_string(cpu.vendor + "," + std::to_string(cpu.family) + "," +
                     std::to_string(cpu.model) + "," + std::to_string(cpu.stepping))}};
  add_pmu_features(features, host);
  return features;
}

}  // namespace msrreg::perf::detail
