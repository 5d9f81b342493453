#include "trace_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <msrreg/detail/mappings.hpp>

#include "decoding_json.hpp"
#include "terminal.hpp"

namespace cli {

namespace {

json text_or_null(const std::string& text) { return text.empty() ? json() : json(text); }

}  // namespace

bool kernel_symbols::load() {
  msrreg::detail::for_each_kernel_symbol({}, [&](const msrreg::detail::kernel_symbol& symbol) {
    const bool is_code = std::string_view("tTwW").find(symbol.type) != std::string_view::npos;
    if (symbol.address != 0) {
      starts_.emplace_back(symbol.address, is_code ? symbol.name : "");
    }
  });
  std::ranges::sort(starts_);
  return !starts_.empty();
}

std::string kernel_symbols::describe(std::uint64_t address) const {
  // A frame holds a return address, which may be just past its function's end.
  const auto after =
      std::ranges::lower_bound(starts_, address, {}, [](const auto& each) { return each.first; });
  if (after == starts_.begin() || std::prev(after)->second.empty()) {
    return {};
  }
  const auto& [start, name] = *std::prev(after);
  return fmt::format("{}+{:#x}", name, address - start);
}

std::string access_text(const msr_access& hit, interpreter& meanings,
                        const kernel_symbols& kernel) {
  const std::string task =
      fmt::format("{}/{}", hit.task.empty() ? "?" : printable(hit.task), hit.tid);
  std::string text = fmt::format("{:6}.{:06} [{:03}] {:20} {:5} ", hit.time / 1'000'000'000,
                                 hit.time % 1'000'000'000 / 1000, hit.seen.cpu.value_or(0), task,
                                 hit.seen.access == access_kind::write ? "write" : "read");
  meanings.append_text(text, hit.seen);
  for (const std::uint64_t address : hit.stack) {
    const std::string symbol = kernel.describe(address);
    text += fmt::format("\n{:20}{:#x} {}", "", address, symbol.empty() ? "?" : printable(symbol));
  }
  return text + '\n';
}

std::string access_json(const msr_access& hit, interpreter& meanings,
                        const kernel_symbols& kernel) {
  json object = meanings.to_json(hit.seen);
  object["time_ns"] = hit.time;
  object["pid"] = hit.pid;
  object["tid"] = hit.tid;
  object["task"] = text_or_null(hit.task);
  object["stack"] = json::array();
  for (const std::uint64_t address : hit.stack) {
    object["stack"].push_back({{"ip", fmt::format("{:#x}", address)},
                               {"symbol", text_or_null(kernel.describe(address))}});
  }
  return json_line(object);
}

void access_counts::add(const sighting& found) {
  tally& counts = by_address_[found.address];
  ++(found.access == access_kind::write ? counts.writes : counts.reads);
  counts.failed += found.failed ? 1 : 0;
}

std::string access_counts::report(interpreter& meanings, bool as_json) const {
  std::vector<std::pair<std::uint32_t, tally>> rows(by_address_.begin(), by_address_.end());
  std::ranges::sort(rows, std::greater{}, [](const auto& row) {
    return std::pair{row.second.reads + row.second.writes, ~row.first};
  });
  const auto row_text = [](const auto&... cells) {
    return fmt::format("{:>10} {:>10} {:>10}  {:10}  {}\n", cells...);
  };
  std::string text = as_json ? "" : row_text("reads", "writes", "failed", "address", "register");
  for (const auto& [address, counts] : rows) {
    const std::string name = meanings.name_at(address);
    const std::string place = fmt::format("{:#x}", address);
    text += as_json ? json_line({{"register", text_or_null(name)},
                                 {"address", place},
                                 {"reads", counts.reads},
                                 {"writes", counts.writes},
                                 {"failed", counts.failed}})
                    : row_text(counts.reads, counts.writes, counts.failed, place,
                               name.empty() ? "?" : name);
  }
  return text;
}

}  // namespace cli
