// From IBS's registers, or the kernel's account of a PEBS record, to a memory_sample.
#pragma once

#include <linux/perf_event.h>

#include <cstddef>
#include <cstdint>
#include <msrreg/error.hpp>
#include <msrreg/perf/ibs/op.hpp>
#include <msrreg/perf/memory/detail/data_src.hpp>
#include <msrreg/perf/memory/detail/outcome.hpp>
#include <msrreg/perf/memory/detail/outcome_cache.hpp>
#include <msrreg/perf/memory/sample.hpp>
#include <msrreg/perf/ring.hpp>
#include <msrreg/perf/sample.hpp>
#include <optional>
#include <span>

namespace msrreg::perf::detail {

template <class Number>
constexpr std::optional<Number> unless_zero(Number number) {
  return number != 0 ? std::optional{number} : std::nullopt;
}

constexpr void fill_from_outcome(memory_sample& sample, const access_outcome& outcome) {
  sample.access = outcome.access;
  sample.source = outcome.source;
  sample.l1_miss = outcome.l1_miss;
  sample.remote = outcome.remote;
  sample.hit_modified = outcome.hit_modified;
  sample.locked = outcome.locked;
  sample.tlb = outcome.tlb;
  sample.access_width = outcome.access_width;
}

/// Sets all that the registers tell. `outcome` is that of `op`.
[[gnu::always_inline]] constexpr void fill_from_op(memory_sample& sample, const ibs::op& op,
                                                   const access_outcome& outcome) {
  fill_from_outcome(sample, outcome);
  sample.ip = op.ip();
  sample.linear_address = op.linear_address();
  sample.physical_address = op.physical_address();
  // The same as op.latency(), in a form that compiles without a branch. Whether a load missed is
  // too random to predict.
  sample.latency = outcome.latency;
  if (sample.latency) {
    *sample.latency = op.registers().data3[amd::ibs_op_data3::dc_miss_lat];
  }
}

/// All that an op's outcome depends on, on one machine: IBS_OP_DATA3 without its three counts, and
/// IBS_OP_DATA2 in the upper half, which those counts leave free.
constexpr std::uint64_t outcome_flags_of(const ibs::op& op) {
  using data3 = amd::ibs_op_data3;
  constexpr std::uint64_t counts =
      data3::tlb_refill_lat.mask | data3::dc_miss_lat.mask | data3::open_mem_reqs.mask;
  static_assert(~counts >> 32 == 0);
  return (op.registers().data3.raw & ~counts) | (op.registers().data2.raw << 32);
}

/// The sample fields that the two mechanisms' events have.
template <sampled... More>
using ibs_layout = sample<sampled::ip, sampled::tid, sampled::time, sampled::addr, sampled::cpu,
                          sampled::raw, More...>;
template <sampled... More>
using pebs_layout = sample<sampled::ip, sampled::tid, sampled::time, sampled::addr, sampled::cpu,
                           sampled::period, sampled::weight, sampled::data_src, More...>;

/// Turns the records of one machine's ring or stream into memory samples.
///
/// The path from a record to the visitor is inlined, so that the sample stays in registers and what
/// the visitor does not read is not decoded. `flatten` does that for g++; clang's reaches only one
/// call deep, and needs `always_inline` below it.
struct memory_decoder {
  bool is_ibs = false;
  bool has_phys_addr = false;
  // These three are for IBS. PEBS has the first two in its samples and its hardware.
  std::uint64_t period = 0;
  std::optional<unsigned> latency_above = std::nullopt;
  model_set cpu = {};
  outcome_cache outcomes = {};

  template <class Records, class Visitor>
  bool drain(Records& records, Visitor& visit) {
    if (is_ibs) {
      return has_phys_addr ? drain_as<ibs_layout<sampled::phys_addr>>(records, visit)
                           : drain_as<ibs_layout<>>(records, visit);
    }
    return has_phys_addr ? drain_as<pebs_layout<sampled::phys_addr>>(records, visit)
                         : drain_as<pebs_layout<>>(records, visit);
  }

 private:
  [[noreturn, gnu::cold, gnu::noinline]] static void refuse_layout() {
    throw error(error_kind::io, 0, "cannot read a sample",
                "it does not hold the fields of a memory sample");
  }

  // These two run only when the cache misses. The first takes the raw data, since a reference to
  // the caller's op would force that op into memory.
  [[nodiscard, gnu::cold, gnu::noinline]] access_outcome decode(
      std::span<const std::byte> raw) const {
    const auto op = ibs::op::from(raw, cpu);
    return op ? outcome_of(*op) : access_outcome{};
  }
  [[gnu::cold, gnu::noinline]] static access_outcome decode(value<mem_data_src> code) {
    return outcome_of(code);
  }

  template <class Layout, class Records, class Visitor>
  [[gnu::flatten]] bool drain_as(Records& records, Visitor& visit) {
    return records.drain([&](record entry) __attribute__((always_inline)) {
      if (entry.type() != PERF_RECORD_SAMPLE) [[unlikely]] {
        return true;
      }
      auto fields = Layout::from(entry);
      if (!fields) [[unlikely]] {
        refuse_layout();
      }
      memory_sample sample;
      sample.time = fields->time();
      sample.pid = fields->pid();
      sample.tid = fields->tid();
      sample.cpu = fields->cpu();
      sample.in_kernel = fields->in_kernel();
      if constexpr (Layout::template has<sampled::raw>) {
        return !fill_from_ibs(sample, *fields) || goes_on(visit, sample);
      } else {
        fill_from_pebs(sample, *fields);
        return goes_on(visit, sample);
      }
    });
  }

  /// False for an op that is not wanted: IBS tags ops of every kind, whatever their latency.
  template <class Layout>
  [[gnu::always_inline]] bool fill_from_ibs(memory_sample& sample, const Layout& fields) {
    const auto op = ibs::op::from(fields.raw(), cpu);
    if (!op) [[unlikely]] {
      refuse_layout();
    }
    if (!op->is_load() && !op->is_store()) {
      return false;
    }
    // Nested, because as one condition this makes the drain a fifth slower with clang.
    if (latency_above) [[unlikely]] {
      if (!op->is_store() && op->latency().value_or(0) <= *latency_above) {
        return false;
      }
    }
    fill_from_op(sample, *op,
                 outcomes.find(outcome_flags_of(*op), [&] { return decode(fields.raw()); }));
    sample.period = period;
    if constexpr (Layout::template has<sampled::phys_addr>) {
      sample.walked_address = op->walked_address(fields.addr(), fields.phys_addr());
    }
    return true;
  }

  template <class Layout>
  [[gnu::always_inline]] void fill_from_pebs(memory_sample& sample, const Layout& fields) {
    const value<mem_data_src> code{fields.data_src()};
    fill_from_outcome(sample, outcomes.find(code.raw, [code] { return decode(code); }));
    sample.ip = fields.ip();
    sample.exact_ip = fields.exact_ip();
    sample.linear_address = unless_zero(fields.addr());
    sample.latency = unless_zero(static_cast<unsigned>(fields.weight()));
    sample.period = fields.period();
    if constexpr (Layout::template has<sampled::phys_addr>) {
      sample.walked_address = unless_zero(fields.phys_addr());
    }
  }
};

}  // namespace msrreg::perf::detail
