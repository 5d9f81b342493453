// Ranges by function name, and perf's filter syntax. A program that includes this links with -lelf.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <msrreg/detail/mappings.hpp>
#include <msrreg/elf.hpp>
#include <msrreg/error.hpp>
#include <msrreg/machine.hpp>
#include <msrreg/perf/pt/detail/filter_text.hpp>
#include <msrreg/perf/pt/range.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace msrreg::perf::pt {

namespace detail {

inline constexpr std::size_t most_candidates = 10;

/// How many letters are left of the longer name, without the start and the end that both share.
inline std::size_t difference(std::string_view one, std::string_view other) {
  while (!one.empty() && !other.empty() && one.front() == other.front()) {
    one.remove_prefix(1);
    other.remove_prefix(1);
  }
  while (!one.empty() && !other.empty() && one.back() == other.back()) {
    one.remove_suffix(1);
    other.remove_suffix(1);
  }
  return std::max(one.size(), other.size());
}

/// Names that hold `wanted` or are much like it, closest first; all, if there are few.
inline std::string candidates(std::string_view wanted, std::span<const elf_function> all) {
  const std::string folded = lowered(wanted.substr(0, wanted.find('(', 1)));
  std::vector<std::tuple<std::size_t, std::size_t, std::string>> near;
  for (const elf_function& one : all) {
    const std::string name = one.name();
    const std::string bare = lowered(name.substr(0, name.rfind('(')));
    const std::size_t distance = difference(folded, bare.substr(bare.rfind(':') + 1));
    if (distance <= std::max<std::size_t>(2, folded.size() / 2) ||
        bare.find(folded) != std::string::npos || all.size() <= most_candidates) {
      near.emplace_back(distance, name.size(), name);
    }
  }
  std::ranges::sort(near);
  near.erase(std::ranges::unique(near).begin(), near.end());
  near.resize(std::min(near.size(), most_candidates));
  std::string list;
  for (const auto& [distance, length, name] : near) {
    list += (list.empty() ? "candidates: " : ", ") + name;
  }
  return list;
}

/// The functions of one file or, without a path, of the kernel.
class function_table {
 public:
  function_table(std::string path, const machine& host) : path_(std::move(path)) {
    if (path_.empty()) {
      read_kernel(host);
    } else {
      file_.emplace(path_);
    }
  }

  [[nodiscard]] elf_function choose(const filter_operand& wanted) const {
    const std::string action =
        "cannot trace " + wanted.symbol + " in " + (file_ ? path_ : "the kernel");
    std::vector<elf_function> found = find(wanted.symbol);
    if (found.empty()) {
      const std::string near = candidates(wanted.symbol, file_ ? file_->functions() : kernel_);
      throw error(0, action,
                  file_ ? "it has no such function, or it was inlined or stripped"
                        : "it has no such function (a program's function needs @ and its file)",
                  near.empty() && file_ ? "nm lists its symbols" : near);
    }
    const std::string list = numbered(found);
    if (wanted.choice == 0U) {
      std::erase_if(found, [](const elf_function& one) { return !one.is_global; });
    } else if (wanted.choice) {
      found = *wanted.choice <= found.size() ? std::vector{found[*wanted.choice - 1]}
                                             : std::vector<elf_function>{};
    }
    if (found.size() != 1) {
      throw error(0, action,
                  found.empty() ? "no function of that name fits the choice"
                                : "the name fits " + std::to_string(found.size()) + " functions",
                  "choose by number, as in '" + wanted.symbol + " #1', among " + list);
    }
    if (found.front().is_resolver) {
      throw error(0, action, "it only chooses one of several implementations at load time",
                  "name the implementation, or trace the whole file");
    }
    return found.front();
  }

 private:
  [[nodiscard]] std::vector<elf_function> find(const std::string& name) const {
    if (file_) {
      return file_->find(name);
    }
    std::vector<elf_function> found;
    std::ranges::copy_if(kernel_, std::back_inserter(found),
                         [&](const elf_function& one) { return one.symbol == name; });
    return found;
  }

  static std::string numbered(std::span<const elf_function> found) {
    std::string list;
    for (std::size_t index = 0; index < std::min(found.size(), most_candidates); ++index) {
      list += (index == 0 ? "#" : ", #") + std::to_string(index + 1) + " " + found[index].name() +
              " at " + hex(found[index].address);
    }
    return found.size() > most_candidates ? list + " and more" : list;
  }

  /// A function of the kernel reaches to the next symbol.
  void read_kernel(const machine& host) {
    std::vector<std::uint64_t> starts;
    for_each_kernel_symbol(host, [&](const kernel_symbol& one) {
      starts.push_back(one.address);
      if (one.address != 0 && std::string_view("tTwW").find(one.type) != std::string_view::npos) {
        kernel_.push_back({std::string(one.name), one.address, one.address, 0, one.type < 'a'});
      }
    });
    if (kernel_.empty()) {
      throw error(0, "cannot look up a function in the kernel",
                  "/proc/kallsyms is missing or hides its addresses",
                  "run as root; a program's function needs @ and its file");
    }
    std::ranges::sort(starts);
    std::ranges::sort(kernel_, {},
                      [](const elf_function& one) { return std::tie(one.address, one.symbol); });
    for (elf_function& one : kernel_) {
      const auto next = std::ranges::upper_bound(starts, one.address);
      one.size = next == starts.end() ? 0 : *next - one.address;
    }
  }

  std::string path_;
  std::optional<elf_file> file_;
  std::vector<elf_function> kernel_;
};

inline range resolve(const filter_clause& clause, const machine& host) {
  if (!clause.path.empty()) {
    if (range whole = range::whole_file(clause.path); clause.start.symbol == "*") {
      return whole;
    }
  }
  const filter_operand& end = clause.end ? *clause.end : clause.start;
  std::uint64_t start = clause.start.number;
  std::uint64_t size = end.number;
  std::string name;
  if (!clause.start.symbol.empty() || !end.symbol.empty()) {
    const function_table table(clause.path, host);
    if (!clause.start.symbol.empty()) {
      const elf_function first = table.choose(clause.start);
      start = first.offset;
      name = first.name();
    }
    if (!end.symbol.empty()) {
      const elf_function last = table.choose(end);
      if (last.size == 0) {
        throw error(0, "cannot trace " + end.symbol, "its symbol has no size",
                    "give one, as in '" + end.symbol + " / 0x40'");
      }
      if (last.offset < start) {
        throw error(0, "cannot trace up to " + end.symbol, "it lies before the range's start",
                    "swap the two");
      }
      size = last.offset + last.size - start;
      name += clause.end ? (name.empty() ? "up to " : " to ") + last.name() : "";
    }
  }
  range result = clause.path.empty() ? range::in_kernel(start, size, host)
                                     : range::in_file(clause.path, start, size);
  result.name = name;
  return result;
}

}  // namespace detail

/// A function of an executable or library, by a name that `elf_file::find` takes. An unknown or
/// ambiguous name is an error that lists candidates.
inline range function(const std::string& name, const std::string& path = "/proc/self/exe") {
  if (name.empty() || path.empty()) {
    throw error(0, "cannot trace a function", "its name or its file's path is empty");
  }
  return detail::resolve({.start = {0, name, {}}, .end = {}, .path = path}, {});
}

/// Reads filters as `perf record --filter` does: "filter main @ ./prog, tracestop exit @ ./prog".
/// Without a file, a range is in the kernel of `host`.
inline std::vector<address_filter> parse_filters(std::string_view text, const machine& host = {}) {
  constexpr std::size_t most = 16;
  const auto clauses = detail::filter_parser(text).clauses();
  if (clauses.size() > most) {
    throw error(0, "cannot read the filter", "it has far more ranges than any CPU",
                "use at most 4");
  }
  std::vector<address_filter> filters;
  filters.reserve(clauses.size());
  for (const detail::filter_clause& clause : clauses) {
    filters.push_back({clause.mode, detail::resolve(clause, host)});
  }
  return filters;
}

}  // namespace msrreg::perf::pt
