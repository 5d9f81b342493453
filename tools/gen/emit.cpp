#include "emit.hpp"

#include "cpp_text.hpp"
#include "names.hpp"

namespace gen {

namespace {

std::string model_id(const std::string& name) { return replace_all(name, "-", "_"); }

std::string model_constants(const catalog& shared) {
  std::string out;
  catalog earlier;
  for (const model_name& entry : shared.names) {
    const std::string value =
        earlier.names.size() < shared.cpus.size()
            ? fmt::format("model_set::at({})", earlier.names.size())
            : model_id(fmt::format("{}", fmt::join(model_names(earlier, entry.models), " | ")));
    out += code_line(
        0, fmt::format("inline constexpr model_set {} = {};", model_id(entry.name), value));
    earlier.names.push_back(entry);
  }
  return out + "inline constexpr model_set any = intel | amd;\n";
}

std::string name_rows(const std::vector<model_name>& rows, const catalog& shared, bool aliases) {
  std::string out;
  for (const model_name& row : rows) {
    const std::string id = model_id(aliases ? model_names(shared, row.models).front() : row.name);
    out += fmt::format("    {{{}, models::{}, {}}},\n", string_literal(row.name), id,
                       string_literal(row.description));
  }
  return out;
}

std::string model_table(const catalog& shared) {
  std::string ranges;
  for (const cpu& each : shared.cpus) {
    for (const auto [last, first] : each.numbers) {
      ranges += fmt::format("    {{vendor::{}, {:#x}, {:#04x}, {:#04x}, {}}},\n", each.vendor,
                            each.family, first, last, models_expression(shared, each.model));
    }
  }
  return preamble("models.json", "CPU models and groups of them.") +
         fmt::format(R"(#include <msrreg/models/model_set.hpp>

namespace msrreg::models {{

{}
}}  // namespace msrreg::models

// NOLINTBEGIN(*-c-arrays)
namespace msrreg::detail {{

{}
inline constexpr named_models model_names[] = {{
{}}};

inline constexpr named_models model_aliases[] = {{
{}}};

inline constexpr model_range model_ranges[] = {{
{}}};

}}  // namespace msrreg::detail
// NOLINTEND(*-c-arrays)
)",
                     model_constants(shared),
                     code_line(0, fmt::format("inline constexpr model_set rare_models = {};",
                                              models_expression(shared, shared.rare))),
                     name_rows(shared.names, shared, false),
                     name_rows(shared.aliases, shared, true), ranges);
}

std::string table_index(const std::map<std::string, const feature*>& features) {
  std::string includes;
  std::string rows;
  for (const auto& [header, home] : features) {
    includes += fmt::format("#include <msrreg/database/tables/{}.hpp>\n", header);
    rows += home->registers.empty() ? "" : fmt::format("    rows_of({}::registers),\n", header);
  }
  return preamble("data", "The registers of every feature.") + fmt::format(R"({}
namespace msrreg::detail::tables {{

inline constexpr db::rows<db::register_info> features[] = {{  // NOLINT(*-c-arrays)
{}}};

}}  // namespace msrreg::detail::tables
)",
                                                                           includes, rows);
}

}  // namespace

std::map<std::string, std::string> generate(const database& data) {
  std::map<std::string, std::string> files;
  std::map<std::string, const feature*> library;
  for (const feature& home : data.features) {
    if (home.imported) {
      continue;
    }
    files[home.header + ".hpp"] = feature_header(home, data.shared);
    if (home.in_library() && data.shared.is_input) {
      files["database/tables/" + home.header + ".hpp"] = feature_table(home, data.shared);
      library[home.header] = &home;
    }
  }
  if (!library.empty()) {
    files["database/tables.hpp"] = table_index(library);
    files["models/table.hpp"] = model_table(data.shared);
  }
  return files;
}

}  // namespace gen
