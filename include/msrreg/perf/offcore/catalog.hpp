// The offcore events of each CPU model, by name. Encoding one makes no system call.
#pragma once

#include <linux/perf_event.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <msrreg/detail/posix.hpp>
#include <msrreg/error.hpp>
#include <msrreg/intel_offcore.hpp>
#include <msrreg/intel_offcore_broadwell.hpp>
#include <msrreg/intel_offcore_haswell.hpp>
#include <msrreg/intel_offcore_ivybridge.hpp>
#include <msrreg/intel_offcore_skylake.hpp>
#include <msrreg/intel_perfmon.hpp>
#include <msrreg/machine.hpp>
#include <msrreg/models.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace msrreg::perf::offcore {

struct encoding {
  std::uint64_t config = 0;   ///< The event select.
  std::uint64_t config1 = 0;  ///< The mask; 0 for the stalled-cycles events, which have none.

  /// Disabled, and counting in user and kernel mode. The core PMU's type is always the raw one.
  [[nodiscard]] perf_event_attr attr() const {
    perf_event_attr result{};
    result.size = sizeof result;
    result.type = PERF_TYPE_RAW;
    result.config = config;
    result.config1 = config1;
    result.disabled = 1;
    return result;
  }

  friend constexpr bool operator==(encoding, encoding) = default;
};

namespace detail {

using namespace msrreg::detail;
using selects = intel::perfevtsel::sandybridge;
using presets = std::span<const preset>;

inline constexpr std::string_view intel_prefix = "OFFCORE_RESPONSE.";

// Linux defines the first on Sandy Bridge and Ivy Bridge, and the second on Sandy Bridge alone.
inline constexpr std::array stalls{
    preset{"stalled-cycles-frontend", selects::stalled_cycles_frontend.raw},
    preset{"stalled-cycles-backend", selects::stalled_cycles_backend.raw}};

struct layout {
  const char* models;
  std::uint64_t valid_bits;
  verdict (*check)(std::uint64_t mask);
  presets generic;
  presets requests;  ///< Like the next two, sorted by name.
  presets responses;
  presets events;
  presets stalls;
};

template <class Register>
constexpr layout layout_of(std::size_t stall_events = 0) {
  return {Register::models,
          mask_of<Register>,
          [](std::uint64_t mask) { return check(value<Register>{mask}); },
          Register::generic::all,
          Register::request::all,
          Register::response::all,
          Register::event::all,
          presets{stalls}.first(stall_events)};
}

inline constexpr std::array layouts{
    layout_of<intel::offcore_rsp_sandybridge>(2), layout_of<intel::offcore_rsp_sandybridge_ep>(2),
    layout_of<intel::offcore_rsp_ivybridge>(1),   layout_of<intel::offcore_rsp_ivybridge_ep>(1),
    layout_of<intel::offcore_rsp_haswell>(),      layout_of<intel::offcore_rsp_haswell_ep>(),
    layout_of<intel::offcore_rsp_broadwell>(),    layout_of<intel::offcore_rsp_broadwell_ep>(),
    layout_of<intel::offcore_rsp_skylake>(),      layout_of<intel::offcore_rsp_skylake_sp>()};

inline const preset* find_sorted(presets sorted, std::string_view name) {
  const auto found = std::ranges::lower_bound(
      sorted, name, {}, [](const preset& each) { return std::string_view{each.name}; });
  return found != sorted.end() && found->name == name ? &*found : nullptr;
}

inline const preset* find_loosely(presets few, std::string_view name) {
  const auto found =
      std::ranges::find_if(few, [&](const preset& each) { return same_letters(each.name, name); });
  return found != few.end() ? &*found : nullptr;
}

inline std::string names_in(presets group) {
  std::string text;
  for (const preset& each : group) {
    text.append(text.empty() ? "" : ", ").append(each.name);
  }
  return text;
}

/// One of Intel's names, in capitals and without its prefix. Text past any real name is cut off.
class intel_name {
 public:
  explicit intel_name(std::string_view name) : size_(std::min(name.size(), letters_.size())) {
    std::ranges::transform(name.substr(0, size_), letters_.begin(), [](char letter) {
      return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
    });
  }

  [[nodiscard]] std::string_view whole() const {
    const std::string_view text{letters_.data(), size_};
    return text.substr(text.starts_with(intel_prefix) ? intel_prefix.size() : 0);
  }
  [[nodiscard]] std::string_view request() const { return whole().substr(0, whole().find('.')); }
  [[nodiscard]] std::string_view response() const {
    return whole().substr(std::min(request().size() + 1, whole().size()));
  }

 private:
  std::array<char, 128> letters_{};
  std::size_t size_;
};

}  // namespace detail

/// The events of one model, from Sandy Bridge to Skylake.
class catalog {
 public:
  /// Empty unless all of `chosen` have the same events.
  static std::optional<catalog> find(model_set chosen) {
    for (const detail::layout& each : detail::layouts) {
      if (!chosen.empty() && find_models(each.models).value_or(model_set{}).contains(chosen)) {
        return catalog{each, chosen};
      }
    }
    return std::nullopt;
  }

  /// Like `find`, but throws an error that names the models.
  static catalog require(model_set chosen) { return require(chosen, to_string(chosen)); }

  /// That of the machine's CPU. Throws if it has none.
  static catalog of(const machine& host = {}) {
    const cpu_identity cpu = host.cpu();
    return require(cpu.models(), "this CPU (" + cpu.vendor + ", family " +
                                     std::to_string(cpu.family) + ", model " +
                                     std::to_string(cpu.model) + ")");
  }

  [[nodiscard]] model_set models() const { return models_; }

  /// The LLC events, the stalled-cycles events, and Intel's list.
  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    const auto add = [&](detail::presets group, std::string_view prefix) {
      for (const preset& each : group) {
        all.push_back(std::string(prefix) + each.name);
      }
    };
    add(layout_->generic, "");
    add(layout_->stalls, "");
    add(layout_->events, detail::intel_prefix);
    return all;
  }

  /// Takes one of `names()` or any other REQUEST.RESPONSE, in any letter case, and with or without
  /// "OFFCORE_RESPONSE." before it. Throws if there is no such event.
  [[nodiscard]] encoding encode(std::string_view name) const {
    const detail::intel_name parts{name};
    if (const preset* listed = detail::find_sorted(layout_->events, parts.whole())) {
      return with_mask(listed->raw);
    }
    if (const preset* generic = detail::find_loosely(layout_->generic, name)) {
      return with_mask(generic->raw);
    }
    if (const preset* stall = detail::find_loosely(layout_->stalls, name)) {
      return {stall->raw, 0};
    }
    const preset* request = detail::find_sorted(layout_->requests, parts.request());
    const preset* response = detail::find_sorted(layout_->responses, parts.response());
    if (request == nullptr || response == nullptr) {
      throw error(0, "cannot encode '" + std::string(name) + "'",
                  explain_unknown(parts, request != nullptr));
    }
    return with_mask(request->raw | response->raw);
  }

  /// Throws if the mask breaks a rule. The kernel would accept one that counts nothing.
  [[nodiscard]] encoding encode(std::uint64_t mask) const {
    if (const verdict result = layout_->check(mask); !result) {
      const std::uint64_t excess = mask & ~layout_->valid_bits;
      throw error(0, "cannot use the mask " + detail::hex(mask) + " on " + to_string(models_),
                  result.broken_rule,
                  excess != 0 ? "clear " + detail::hex(excess) + ", or check for a missing digit"
                              : "set a request bit, and either ANY_RESPONSE or both a supplier and "
                                "a snoop bit");
    }
    return with_mask(mask);
  }

 private:
  catalog(const detail::layout& chosen, model_set which) : layout_(&chosen), models_(which) {}

  static catalog require(model_set chosen, const std::string& described) {
    if (const auto found = find(chosen)) {
      return *found;
    }
    std::string served;
    for (const detail::layout& each : detail::layouts) {
      served.append(served.empty() ? "" : ", ")
          .append(to_string(find_models(each.models).value_or(model_set{})));
    }
    throw error(
        0, "cannot use offcore events on " + described,
        "a mask means something else on each model, and the events are known only for " + served,
        "use exactly one of those");
  }

  // The kernel moves the event to the second register when the first holds another mask.
  static encoding with_mask(std::uint64_t mask) {
    return {detail::selects::offcore_response_0.raw, mask};
  }

  [[nodiscard]] explanation explain_unknown(const detail::intel_name& parts,
                                            bool has_request) const {
    const std::string lacks = to_string(models_) + " has no ";
    if (has_request) {
      return {lacks + "response '" + std::string(parts.response()) + "'",
              "choose among " + detail::names_in(layout_->responses)};
    }
    if (!parts.response().empty()) {
      return {lacks + "request '" + std::string(parts.request()) + "'",
              "choose among " + detail::names_in(layout_->requests)};
    }
    return {lacks + "such event", "choose among " + detail::names_in(layout_->generic) + ", " +
                                      detail::names_in(layout_->stalls) +
                                      (layout_->stalls.empty() ? "" : ", ") +
                                      "or OFFCORE_RESPONSE.REQUEST.RESPONSE"};
  }

  const detail::layout* layout_;
  model_set models_;
};

}  // namespace msrreg::perf::offcore
