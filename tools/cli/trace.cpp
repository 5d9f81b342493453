#include "trace.hpp"

#include <fmt/format.h>

#include <limits>
#include <msrreg/machine.hpp>

#include "messages.hpp"
#include "msr_tracer.hpp"
#include "numbers.hpp"
#include "output_file.hpp"
#include "registers.hpp"
#include "terminal.hpp"
#include "trace_filter.hpp"
#include "trace_report.hpp"

namespace cli {

namespace {

constexpr int drain_interval_ms = 100;

template <class Number>
Number parse_count(const std::optional<std::string>& text, const char* option, Number absent) {
  if (!text) {
    return absent;
  }
  const auto count = msrreg::detail::to_number<Number>(trimmed(*text));
  if (!count || *count == 0) {
    throw usage_error(fmt::format("{} takes a number from 1 to {}, not {:?}", option,
                                  std::numeric_limits<Number>::max(), *text));
  }
  return *count;
}

/// A name may have another address on other models. One that the host lacks is still allowed.
std::uint32_t address_named(std::string_view name, model_set host) {
  auto found = find_register(name, host);
  const db::match target = found ? *std::move(found) : parse_register(name, msrreg::models::any);
  if (target.at().is_cpuid) {
    throw usage_error(fmt::format("{} is an output of CPUID, not an MSR", target.name()));
  }
  return target.at().address;
}

std::string filter_for_kernel(const std::optional<std::string>& text, model_set host) {
  if (!text) {
    return {};
  }
  const kernel_filter filter =
      compile_filter(*text, [&](std::string_view name) { return address_named(name, host); });
  std::ranges::for_each(filter.notes, note);
  return filter.text;
}

void report_losses(const msrreg::perf::losses& loss) {
  if (loss.lost != 0) {
    warn(
        fmt::format("{} events were lost, as they came faster than they were read; "
                    "a narrower --filter would help",
                    loss.lost));
  }
  if (loss.throttles != 0) {
    warn(fmt::format("the kernel paused the trace {} times, and did not count what it missed",
                     loss.throttles));
  }
}

}  // namespace

int run(const trace_options& options) {
  const model_set host = msrreg::machine{}.cpu().models();
  const auto max_events = parse_count(options.max_events, "--max-events", ~std::uint64_t{0});
  const auto max_stack = parse_count(options.max_stack, "--max-stack", std::uint16_t{0});
  interpreter meanings(host, parse_context(options.with, host));
  std::string filter = filter_for_kernel(options.filter, host);

  target_options whom = options.target;
  whom.all_cpus = whom.all_cpus || (!whom.cpus && !whom.pid && whom.command.empty());
  workload watched(whom);
  filter = watched.target().pid == -1 ? without_own_accesses(filter) : filter;
  if (options.verbose) {
    note(filter.empty() ? "no filter" : "filter in the kernel: " + printable(filter));
  }
  output_file output(options.output);
  msr_tracer tracer(watched.target(), filter, max_stack);
  kernel_symbols kernel;
  if (max_stack != 0 && !kernel.load()) {
    warn("/proc/kallsyms gives no addresses, so frames have no names; see kernel.kptr_restrict");
  }

  access_counts counts;
  std::uint64_t seen = 0;
  const auto show = [&](const msr_access& hit) {
    if (options.summary) {
      counts.add(hit.seen);
    } else if (!output.write((options.json ? access_json : access_text)(hit, meanings, kernel))) {
      return false;
    }
    return ++seen < max_events;
  };
  if (!watched.target().starts_at_exec) {
    tracer.stream().enable();
  }
  watched.start();
  bool wanted = true;
  while (wanted && !watched.finished() &&
         tracer.stream().wait(drain_interval_ms, watched.fd()) !=
             msrreg::perf::wait_result::ended) {
    wanted = tracer.drain(false, show) && output.flush();
  }
  tracer.stream().disable();
  const bool cut_short = !wanted;
  wanted = wanted && tracer.drain(true, show);

  if (options.summary) {
    output.write(counts.report(meanings, options.json));
  }
  output.close();

  report_losses(tracer.stream().loss());
  if (seen == 0 && wanted) {
    note("no access was seen");
  }
  return cut_short || (whom.pid && !watched.finished()) ? watched.stop() : watched.wait();
}

}  // namespace cli
