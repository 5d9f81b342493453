// The text of `pt record --filter`. Only its syntax: no file that it names is opened.
#include <cstdint>
#include <cstdlib>
#include <msrreg/perf/pt/detail/filter_text.hpp>

namespace detail = msrreg::perf::pt::detail;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::vector<detail::filter_clause> clauses;
  try {
    clauses = detail::filter_parser({reinterpret_cast<const char*>(data), size}).clauses();
  } catch (const msrreg::error&) {
    return 0;
  }
  // A range of numbers, as the library prints it, reads back the same.
  for (const detail::filter_clause& clause : clauses) {
    if (!clause.start.symbol.empty() || !clause.end.value().symbol.empty() ||
        clause.path.find_first_of(" ,\t\r\n'\"") != std::string::npos ||
        clause.path.size() > 4096) {
      continue;
    }
    const msrreg::perf::pt::address_filter filter{
        clause.mode, {clause.start.number, clause.end->number, clause.path}};
    const auto again = detail::filter_parser(to_string(filter)).clauses();
    if (again.size() != 1 || again[0].mode != clause.mode || again[0].path != clause.path ||
        again[0].start.number != clause.start.number ||
        again[0].end->number != clause.end->number) {
      std::abort();
    }
  }
  return 0;
}
