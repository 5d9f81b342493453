// Intel's offcore response events, from Sandy Bridge to Skylake: LLC accesses and misses, by kind.
#pragma once

#include <cerrno>
#include <msrreg/core.hpp>
#include <msrreg/error.hpp>
#include <msrreg/machine.hpp>
#include <msrreg/models.hpp>
#include <msrreg/perf/config.hpp>
#include <msrreg/perf/offcore/catalog.hpp>
#include <msrreg/perf/offcore/counters.hpp>
#include <msrreg/perf/offcore/mask.hpp>
#include <msrreg/perf/pmu.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace msrreg::perf::offcore {

namespace detail {

inline explanation explain_refusal(const failure& failed) {
  if (failed.number != EINVAL || !failed.in_group) {
    return {};
  }
  return {
      "there are two offcore registers, so a group holds at most two different masks, and no "
      "more events than there are counters",
      "use smaller groups; offcore::counters arranges them"};
}

inline config configure(std::string name, encoding code, const machine& host) {
  const pmu core = pmu::require("cpu", host);
  config result{std::move(name), core.type, code.config};
  if (code.config1 != 0) {
    core.set(result.attr, "offcore_rsp", code.config1);
    result.explain = explain_refusal;
  }
  return result;
}

}  // namespace detail

/// An event of the machine's own model, by a name that `catalog::encode` takes.
inline config event(std::string_view name, const machine& host = {}) {
  return detail::configure(std::string(name), catalog::of(host).encode(name), host);
}

/// A bare mask, which has to keep the rules of the machine's own model.
inline config event(std::uint64_t mask, const machine& host = {}) {
  return detail::configure("offcore_rsp=" + detail::hex(mask), catalog::of(host).encode(mask),
                           host);
}

/// A mask from `request`, or a preset. Throws on any model but its own.
template <class Register>
config event(value<Register> mask, const machine& host = {}) {
  static_assert(requires { Register::snoops; }, "msrreg: this is not an offcore mask");
  const model_set own = find_models(Register::models).value_or(model_set{});
  if (const model_set actual = catalog::of(host).models(); !own.contains(actual)) {
    throw error(0, "cannot use the mask " + detail::hex(mask.raw),
                "it is for " + to_string(own) +
                    ", and means something else on this CPU, which is " + to_string(actual),
                "build it from this model's register, or ask for the event by name");
  }
  return event(mask.raw, host);
}

template <class Register>
config event(detail::needs_response<Register> /*mask*/, const machine& /*host*/ = {}) {
  static_assert(sizeof(Register) == 0,
                "msrreg: a mask needs any_response(), or supplier() and snoop()");
  return raw(0);
}

template <class Register>
config event(detail::needs_snoop<Register> /*mask*/, const machine& /*host*/ = {}) {
  static_assert(sizeof(Register) == 0, "msrreg: a mask with a supplier needs snoop() too");
  return raw(0);
}

}  // namespace msrreg::perf::offcore
