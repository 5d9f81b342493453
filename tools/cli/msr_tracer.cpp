#include "msr_tracer.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <msrreg/perf/sample.hpp>

#include "text_cursor.hpp"

namespace cli {

namespace {

namespace perf = msrreg::perf;
using msrreg::detail::list_directory;
using msrreg::detail::read_text;
using msrreg::detail::to_number;
using perf::sampled;

// The call chain is always asked for, and is empty without --max-stack.
using access_sample =
    perf::sample<sampled::tid, sampled::time, sampled::cpu, sampled::callchain, sampled::raw>;

/// The folder of the msr events.
std::string events_folder() {
  int refusal = 0;
  for (const std::string root : {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"}) {
    if (access((root + "/events/msr").c_str(), X_OK) == 0) {
      return root + "/events/msr/";
    }
    refusal = refusal == 0 ? errno : refusal;
    if (access((root + "/events").c_str(), X_OK) == 0) {
      throw msrreg::error(0, "cannot trace MSRs", "this kernel has no msr tracepoints",
                          "use Linux 4.5 or later on x86, built with CONFIG_EVENT_TRACING");
    }
  }
  if (refusal == EACCES) {
    throw msrreg::error(refusal, "cannot trace MSRs", "/sys/kernel/tracing is closed to this user",
                        "run as root");
  }
  throw msrreg::error(0, "cannot trace MSRs", "tracefs is not mounted",
                      "as root, run `mount -t tracefs tracefs /sys/kernel/tracing`");
}

/// A number in a record or a payload, or 0 past its end.
template <class Number>
Number number_at(std::span<const std::byte> bytes, std::size_t offset) {
  return offset + sizeof(Number) <= bytes.size() ? perf::detail::load<Number>(&bytes[offset]) : 0;
}

}  // namespace

std::string without_own_accesses(const std::string& filter) {
  // A filter sees the IDs of the first PID namespace, whose inode is PROC_PID_INIT_INO. Without
  // namespaces there is no such file.
  constexpr ino_t first_namespace = 0xeffffffc;
  struct stat own{};
  if (stat("/proc/self/ns/pid", &own) == 0 && own.st_ino != first_namespace) {
    return filter;
  }
  const std::string not_own = fmt::format("common_pid!={}", getpid());
  return filter.empty() ? not_own : fmt::format("({}) && {}", filter, not_own);
}

msr_tracer::tracepoint::tracepoint(const char* event) : name(std::string("msr:") + event) {
  const std::string path = events_folder() + event + "/format";
  const auto format = read_text(path);
  if (const int number = errno; !format) {
    throw msrreg::error(number, "cannot read " + path, "", "run as root");
  }
  // "ID: 84", and a line such as "field:u64 val; offset:16; size:8; signed:0;" for each field.
  const auto number_after = [&](const std::string& label, std::string_view key, unsigned size) {
    const auto place = std::min(format->find(label), format->size());
    text_cursor rest(std::string_view(*format).substr(place));
    const auto number = rest.skip_past(label.back()) && rest.take(key)
                            ? rest.decimal<std::uint16_t>()
                            : std::nullopt;
    if (!number || (size != 0 && (!rest.take(";", "size:") || rest.decimal() != size))) {
      throw msrreg::error(0, "cannot trace MSRs", path + " describes an unknown layout");
    }
    return *number;
  };
  id = number_after("ID:", "", 0);
  msr_offset = number_after(" msr;", "offset:", 4);
  value_offset = number_after(" val;", "offset:", 8);
  failed_offset = number_after(" failed;", "offset:", 4);
}

msr_tracer::msr_tracer(const perf::target& whom, const std::string& filter, std::uint16_t max_stack)
    : stream_(configs(filter, max_stack), whom) {
  name_running_tasks(whom);
}

/// The rings wake us only when half full: waking a reader can itself write APIC registers.
std::vector<perf::config> msr_tracer::configs(const std::string& filter,
                                              std::uint16_t max_stack) const {
  std::vector<perf::config> all;
  for (const tracepoint& each : tracepoints_) {
    perf::config event = perf::config(each.name, PERF_TYPE_TRACEPOINT, each.id).every(1);
    event.filter = filter;
    event.attr.sample_type = access_sample::sample_type;
    event.attr.sample_id_all = 1;
    event.attr.sample_max_stack = max_stack;
    event.attr.exclude_callchain_kernel = max_stack == 0 ? 1 : 0;
    event.attr.exclude_callchain_user = 1;
    all.push_back(std::move(event));
  }
  all.front().attr.comm = 1;
  all.front().attr.task = 1;
  return all;
}

void msr_tracer::name_running_tasks(const perf::target& whom) {
  const auto processes =
      whom.pid == -1 ? list_directory("/proc") : std::vector{std::to_string(whom.pid)};
  for (const std::string& process : processes) {
    const std::string folder = "/proc/" + process + "/task/";
    for (const std::string& thread : list_directory(folder)) {
      if (const auto tid = to_number<std::int32_t>(thread)) {
        names_[*tid] = read_text(folder + thread + "/comm").value_or("");
      }
    }
  }
  // In a PID namespace, every task outside it has the ID 0 too.
  names_[0] = without_own_accesses("").empty() ? "" : "<idle>";
}

std::optional<msr_tracer::happening> msr_tracer::parse(perf::record entry) const {
  happening news;
  msr_access& hit = news.access;
  const auto body = entry.body();
  constexpr std::size_t trailer = 24;  // sample_id: pid and tid, time, cpu
  if (const auto sample = access_sample::from(entry)) {
    const auto payload = sample->raw();
    const bool is_write = number_at<std::uint16_t>(payload, 0) == tracepoints_[1].id;
    const tracepoint& layout = tracepoints_.at(is_write ? 1 : 0);
    hit.seen.access = is_write ? access_kind::write : access_kind::read;
    hit.seen.address = number_at<std::uint32_t>(payload, layout.msr_offset);
    hit.seen.failed = number_at<std::int32_t>(payload, layout.failed_offset) != 0;
    if (is_write || !hit.seen.failed) {
      hit.seen.value = number_at<std::uint64_t>(payload, layout.value_offset);
    }
    hit.seen.cpu = sample->cpu();
    hit.time = sample->time();
    hit.pid = static_cast<std::int32_t>(sample->pid());
    hit.tid = static_cast<std::int32_t>(sample->tid());
    std::ranges::copy_if(sample->callchain(), std::back_inserter(hit.stack),
                         [](std::uint64_t ip) { return ip < PERF_CONTEXT_MAX; });
  } else if (entry.type() == PERF_RECORD_COMM && body.size() > 8 + trailer) {  // pid, tid, name
    const std::string_view name(reinterpret_cast<const char*>(&body[8]), body.size() - 8 - trailer);
    news.what = happening::kind::rename;
    hit.tid = number_at<std::int32_t>(body, 4);
    hit.task = name.substr(0, name.find('\0'));
    hit.time = number_at<std::uint64_t>(body, body.size() - 16);
  } else if (entry.type() == PERF_RECORD_FORK) {  // pid, ppid, tid, ptid, time
    news.what = happening::kind::fork;
    hit.tid = number_at<std::int32_t>(body, 8);
    news.parent = number_at<std::int32_t>(body, 12);
    hit.time = number_at<std::uint64_t>(body, 16);
  } else {
    return std::nullopt;
  }
  return news;
}

bool msr_tracer::drain(bool is_last, const std::function<bool(const msr_access&)>& visit) {
  const std::uint64_t settled = is_last ? ~std::uint64_t{0} : latest_;
  const pid_t own = getpid();
  stream_.drain([&](perf::record entry) {
    if (auto news = parse(entry); news && news->access.pid != own) {
      latest_ = std::max(latest_, news->access.time);
      news->arrival = ++arrivals_;
      waiting_.push_back(*std::move(news));
    }
  });
  std::ranges::sort(waiting_, {}, [](const happening& each) {
    return std::pair{each.access.time, each.arrival};
  });

  bool goes_on = true;
  auto next = waiting_.begin();
  for (; goes_on && next != waiting_.end() && next->access.time <= settled; ++next) {
    msr_access& hit = next->access;
    if (next->what == happening::kind::access) {
      hit.task = names_[hit.tid];
      goes_on = visit(hit);
    } else if (hit.tid != 0) {
      names_[hit.tid] = next->what == happening::kind::fork ? names_[next->parent] : hit.task;
    }
  }
  waiting_.erase(waiting_.begin(), next);
  return goes_on;
}

}  // namespace cli
