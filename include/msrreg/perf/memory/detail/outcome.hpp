// What kind of access a sample was and how it went, from IBS's flags or from PERF_SAMPLE_DATA_SRC.
#pragma once

#include <msrreg/perf/ibs/op.hpp>
#include <msrreg/perf/memory/detail/data_src.hpp>
#include <msrreg/perf/memory/sample.hpp>
#include <optional>

namespace msrreg::perf::detail {

/// The members of a memory_sample that follow from flags alone. All are empty for an op that
/// touched no memory.
struct access_outcome {
  std::optional<memory_access> access;
  std::optional<data_source> source;
  std::optional<bool> l1_miss;
  std::optional<bool> remote;
  std::optional<bool> hit_modified;
  std::optional<bool> locked;
  std::optional<tlb_outcome> tlb;
  std::optional<unsigned> access_width;
  std::optional<unsigned> latency;  ///< Only whether an IBS op has one. Its value is 0.
};

constexpr std::optional<memory_access> access_of(bool loads, bool stores, bool prefetches) {
  if (prefetches) {
    return memory_access::prefetch;
  }
  if (stores) {
    return loads ? memory_access::load_store : memory_access::store;
  }
  return loads ? std::optional{memory_access::load} : std::nullopt;
}

constexpr access_outcome outcome_of(const ibs::op& op) {
  access_outcome outcome;
  outcome.access = access_of(op.is_load(), op.is_store(), op.is_prefetch());
  if (outcome.access) {
    outcome.source = op.source();
    outcome.l1_miss = op.l1_miss();
    outcome.remote = op.remote();
    outcome.hit_modified = op.hit_modified();
    outcome.locked = op.is_locked();
    outcome.tlb = op.tlb();
    outcome.access_width = op.access_width();
    outcome.latency = op.latency() ? std::optional{0U} : std::nullopt;
  }
  return outcome;
}

constexpr std::optional<data_source> source_at(mem_level level, bool is_remote) {
  switch (level) {
    case mem_level::l1:
      return data_source::l1;
    case mem_level::l2:
      return data_source::l2;
    case mem_level::l3:
      return is_remote ? data_source::remote_cache : data_source::l3;
    case mem_level::any_cache:
      return is_remote ? data_source::remote_cache : data_source::local_cache;
    case mem_level::l4:
    case mem_level::memory_side_cache:
      return data_source::memory_side_cache;
    case mem_level::fill_buffer:
    case mem_level::l2_miss_buffer:
      return data_source::miss_buffer;
    case mem_level::ram:
      return data_source::dram;
    case mem_level::persistent_memory:
      return data_source::persistent_memory;
    case mem_level::cxl:
      return data_source::extension_memory;
    case mem_level::io:
      return data_source::io;
    case mem_level::uncached:
      return data_source::uncached;
    default:
      return std::nullopt;
  }
}

/// The old flags go first, because older kernels and stores have no level number, and Sandy Bridge
/// gives remote DRAM the number of the L3. Newer sources have only the number.
constexpr mem_level level_of(value<mem_data_src> code) {
  using src = mem_data_src;
  if (code[src::l1]) {
    return mem_level::l1;
  }
  if (code[src::fill_buffer]) {
    return mem_level::fill_buffer;
  }
  if (code[src::l2]) {
    return mem_level::l2;
  }
  if (code[src::l3]) {
    return mem_level::l3;
  }
  if (code[src::local_ram] || code[src::remote_ram] != 0) {
    return mem_level::ram;
  }
  if (code[src::cache_one_hop] || code[src::cache_two_hops]) {
    return mem_level::any_cache;
  }
  if (code[src::io]) {
    return mem_level::io;
  }
  return code[src::uncached] ? mem_level::uncached : code[src::level];
}

/// All that PERF_SAMPLE_DATA_SRC tells (arch/x86/events/intel/ds.c, get_data_src).
constexpr access_outcome outcome_of(value<mem_data_src> code) {
  using src = mem_data_src;
  access_outcome outcome;
  outcome.access = access_of(code[src::load], code[src::store], code[src::prefetch]);
  if (!outcome.access) {
    return outcome;
  }
  const bool is_remote = code[src::remote] || code[src::remote_ram] != 0 ||
                         code[src::cache_one_hop] || code[src::cache_two_hops];
  if (code[src::missed_level]) {
    outcome.l1_miss = true;
  } else if (const auto source = source_at(level_of(code), is_remote)) {
    outcome.source = source;
    outcome.l1_miss = source != data_source::l1;
    if (source != data_source::l1 && source != data_source::l2 &&
        source != data_source::miss_buffer) {
      outcome.remote = is_remote;
    }
  }
  if (code[src::snoop_hitm] || code[src::snoop_clean] != 0 || code[src::snoop_forward]) {
    outcome.hit_modified = code[src::snoop_hitm];
  }
  if (code[src::locked] || !code[src::lock_unknown]) {
    outcome.locked = code[src::locked];
  }
  if (code[src::tlb_miss] || code[src::tlb_hit]) {
    outcome.tlb = code[src::tlb_miss] ? tlb_outcome::miss : tlb_outcome::hit;
  }
  return outcome;
}

}  // namespace msrreg::perf::detail
