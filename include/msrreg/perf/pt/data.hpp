// Saves a trace as a perf.data file, which `perf script --itrace=b` decodes.
#pragma once

#include <linux/perf_event.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <msrreg/intel_pt.hpp>
#include <msrreg/perf/data_writer.hpp>
#include <msrreg/perf/pt/tracer.hpp>
#include <span>
#include <string>

namespace msrreg::perf::pt {

namespace detail {

/// The words of AUXTRACE_INFO, in the order of the enumeration in perf's util/intel-pt.h.
struct decoder_info {
  std::uint64_t pmu_type = 0;
  std::uint64_t time_shift = 0;
  std::uint64_t time_mult = 0;
  std::uint64_t time_zero = 0;
  std::uint64_t converts_time = 0;
  std::uint64_t tsc_bit = decltype(intel::rtit_ctl::tsc_en)::mask;
  std::uint64_t noretcomp_bit = decltype(intel::rtit_ctl::dis_retc)::mask;
  std::uint64_t switch_records = 0;
  std::uint64_t is_snapshot = 0;
  std::uint64_t is_per_cpu = 0;
  std::uint64_t mtc_bit = decltype(intel::rtit_ctl::mtc_en)::mask;
  std::uint64_t mtc_period_bits = decltype(intel::rtit_ctl::mtc_freq)::mask;
  std::uint64_t tsc_ticks = 0;
  std::uint64_t crystal_ticks = 0;
  std::uint64_t cyc_bit = decltype(intel::rtit_ctl::cyc_en)::mask;
  std::uint64_t max_nonturbo_ratio = 0;
  std::uint64_t filter_size = 0;
};

inline void read_clocks(decoder_info& info, const volatile perf_event_mmap_page& control,
                        const pmu& unit) {
  for (bool is_torn = true; is_torn;) {
    const std::uint32_t sequence = control.lock;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    info.time_shift = control.time_shift;
    info.time_mult = control.time_mult;
    info.time_zero = control.time_zero;
    info.converts_time = control.cap_user_time_zero;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    is_torn = sequence != control.lock || sequence % 2 != 0;
  }
  if (const auto ratio = unit.attributes.find("tsc_art_ratio"); ratio != unit.attributes.end()) {
    const auto parts = split(ratio->second, ':');
    info.tsc_ticks = to_number<std::uint64_t>(parts.front()).value_or(0);
    info.crystal_ticks = to_number<std::uint64_t>(parts.back()).value_or(0);
  }
  info.max_nonturbo_ratio = unit.attribute("max_nonturbo_ratio").value_or(0);
}

/// perf needs the filters to tell which direct branch left a range. It refuses the whole file if it
/// cannot parse them, and matches user code only by path.
inline std::string filters_for_decoder(const options& settings) {
  const bool are_usable = std::ranges::all_of(settings.filters, [](const address_filter& one) {
    return has_plain_path(one) && (!one.where.path.empty() || one.where.is_in_kernel());
  });
  return are_usable ? joined(settings.filters) : "";
}

}  // namespace detail

/// Starts an empty file with all that a decoder must know before the first byte of trace.
inline void describe(tracer& source, data_writer& file) {
  constexpr std::uint32_t intel_pt_kind = 1;
  constexpr std::uint64_t task_switches = 2;
  constexpr std::uint64_t cpu_wide_switches = 3;
  file.add_event(source.stream(), 0);
  file.add_event(source.stream(), 1);

  const std::string filters = detail::filters_for_decoder(source.settings());
  detail::decoder_info info{.pmu_type = source.unit_.type,
                            .is_snapshot = source.settings().snapshot ? 1U : 0U,
                            .filter_size = filters.size()};
  if (source.stream().rings().front().where().cpu != -1) {
    info.is_per_cpu = 1;
    info.switch_records = source.target_.pid == -1 ? cpu_wide_switches : task_switches;
  }
  detail::read_clocks(info, source.stream().rings().front().control(), source.unit_);
  const std::string details = detail::packed(info) +
                              (filters.empty() ? "" : detail::terminated(filters)) +
                              detail::packed(source.unit_.cap("event_trace", 16).value_or(0));
  file.write_aux_info(intel_pt_kind, std::as_bytes(std::span(details)));

  if (source.settings().modes != privilege::user) {
    file.describe_kernel();
  }
  file.describe(source.target_);
}

/// Moves what is waiting, trace and records, to a file that `describe` has started.
inline void drain(tracer& source, data_writer& file) {
  const auto write = [&](const auto& piece) { file.write(piece); };
  source.drain(write, write);
  file.end_round();
}

/// Stops the tracer, and writes what its buffers hold as a complete file.
inline void save(tracer& source, const std::string& path) {
  source.disable();
  data_writer file(path);
  describe(source, file);
  drain(source, file);
  file.finish();
}

}  // namespace msrreg::perf::pt
