#include "function_names.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <msrreg/detail/mappings.hpp>
#include <msrreg/elf.hpp>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "messages.hpp"
#include "terminal.hpp"

namespace cli {

namespace {

struct kernel_function {
  std::uint64_t address;
  std::string name;  ///< Empty for data, which ends the function before it.
};

/// Sorted. Empty unless this is the recorded kernel at the same addresses, and they are visible.
std::vector<kernel_function> running_kernel(std::uint64_t start, std::string_view release) {
  const msrreg::machine host;
  std::vector<kernel_function> all;
  if (start == 0 || (!release.empty() && host.read("/proc/sys/kernel/osrelease") != release)) {
    return all;
  }
  bool is_same = false;
  msrreg::detail::for_each_kernel_symbol(host, [&](const msrreg::detail::kernel_symbol& symbol) {
    is_same = is_same || (symbol.name == "_text" && symbol.address == start);
    const bool is_code = std::string_view("tTwW").find(symbol.type) != std::string_view::npos;
    all.push_back({symbol.address, std::string(is_code ? symbol.name : "")});
  });
  all.resize(is_same ? all.size() : 0);
  std::ranges::sort(all, {},
                    [](const kernel_function& one) { return std::tie(one.address, one.name); });
  return all;
}

/// Older recorders pad a short ID with zeros.
bool is_same_build(std::string_view recorded, std::string_view actual) {
  return recorded.empty() ||
         (recorded.starts_with(actual.substr(0, recorded.size())) &&
          recorded.find_first_not_of('0', actual.size()) == std::string_view::npos);
}

}  // namespace

struct function_names::tables {
  const task_table& tasks;
  const recording_host& host;
  std::optional<std::vector<kernel_function>> kernel;
  std::unordered_map<const code_file*, std::optional<msrreg::elf_file>> files;
  std::unordered_map<const msrreg::elf_function*, std::string> demangled;
  std::vector<std::string> missing;

  [[nodiscard]] std::string_view build_id_of(const code_file& file) const {
    const auto listed = host.build_ids.find(file.path);
    return file.build_id.empty() && listed != host.build_ids.end() ? listed->second : file.build_id;
  }

  std::optional<msrreg::elf_file> load(const code_file& file) {
    if (!file.path.starts_with('/') || file.path.starts_with("//anon")) {
      return std::nullopt;
    }
    const auto give_up = [&](std::string_view reason) {
      missing.push_back(fmt::format("{} ({})", printable(file.path), reason));
      return std::nullopt;
    };
    // The recording may come from elsewhere, and merely opening a device can do harm.
    if (struct stat status{}; stat(file.path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
      return give_up("not found");
    }
    try {
      msrreg::elf_file symbols(file.path);
      if (!is_same_build(build_id_of(file),
                         fmt::format("{:02x}", fmt::join(symbols.build_id(), "")))) {
        return give_up("another build than the recorded one");
      }
      return symbols;
    } catch (const msrreg::error&) {
      return give_up("not a readable ELF file");
    }
  }

  std::optional<function_place> in_file(code_place place) {
    const auto [entry, is_new] = files.try_emplace(place.file);
    if (is_new) {
      entry->second = load(*place.file);
    }
    const auto* function = entry->second ? entry->second->function_at(place.offset) : nullptr;
    if (function == nullptr) {
      return std::nullopt;
    }
    std::string& name = demangled[function];
    if (name.empty()) {
      name = function->name();
    }
    return function_place{name, place.offset - function->offset};
  }

  std::optional<function_place> in_kernel(std::uint64_t address) {
    if (!kernel) {
      kernel = running_kernel(tasks.kernel_start(), host.kernel_release);
      if (kernel->empty()) {
        missing.emplace_back("the kernel (another boot, or its addresses are hidden)");
      }
    }
    const auto after = std::ranges::upper_bound(*kernel, address, {}, &kernel_function::address);
    if (after == kernel->begin() || after == kernel->end() || std::prev(after)->name.empty()) {
      return std::nullopt;
    }
    return function_place{std::prev(after)->name, address - std::prev(after)->address};
  }
};

function_names::function_names(const task_table& tasks, const recording_host& host)
    : tables_(std::make_unique<tables>(tables{tasks, host, {}, {}, {}, {}})) {}

function_names::~function_names() = default;

std::optional<function_place> function_names::find(code_place place) {
  if (place.file == nullptr) {
    return std::nullopt;
  }
  return place.file == tables_->tasks.kernel() ? tables_->in_kernel(place.offset)
                                               : tables_->in_file(place);
}

void function_names::note_missing() const {
  const std::span all(tables_->missing);
  const auto shown = all.first(std::min<std::size_t>(all.size(), 3));
  if (!all.empty()) {
    note(fmt::format(
        "no function names for {}{}", fmt::join(shown, ", "),
        all.size() > shown.size() ? fmt::format(" and {} more", all.size() - shown.size()) : ""));
  }
}

}  // namespace cli
