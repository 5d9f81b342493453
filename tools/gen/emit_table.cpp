#include "cpp_text.hpp"
#include "emit.hpp"
#include "expression.hpp"
#include "names.hpp"

namespace gen {

namespace {

/// A braced list of designated initialisers, without those that have their default.
class row {
 public:
  row& code(const char* member, const std::string& value) {
    if (!value.empty()) {
      members_.push_back(fmt::format(".{} = {}", member, value));
    }
    return *this;
  }
  row& text(const char* member, const std::string& value) {
    return code(member, value.empty() ? "" : string_literal(value));
  }
  row& flag(const char* member, bool value) { return code(member, value ? "true" : ""); }
  row& number(const char* member, std::uint64_t value, std::uint64_t usual = 0) {
    return code(member, value == usual ? "" : hex(value));
  }

  [[nodiscard]] std::string str() const { return fmt::format("{{{}}}", fmt::join(members_, ", ")); }

 private:
  std::vector<std::string> members_;
};

std::string location_text(const location& at) {
  return at.output.empty() ? fmt::format("{{{}}}", hex(at.number))
                           : fmt::format("{{{}, {}, true, cpuid_output::{}}}", hex(at.number),
                                         at.subleaf, at.output);
}

std::string array_text(const std::string& type, const std::string& name,
                       const std::vector<std::string>& rows) {
  return fmt::format("inline constexpr {} {}[] = {{\n    {},\n}};\n", type, name,
                     fmt::join(rows, ",\n    "));
}

std::string enum_reference(const enumeration* type) {
  return type == nullptr ? "" : fmt::format("&tables::{}::{}::info", type->home->header, type->id);
}

std::string enum_table(const enumeration& type) {
  std::vector<std::string> rows;
  std::ranges::transform(type.values, std::back_inserter(rows), [](const enumerator& each) {
    return fmt::format("{{{}, {}, {}}}", string_literal(each.id), hex(each.value),
                       string_literal(each.meaning));
  });
  return fmt::format(
      "namespace {0} {{\n{1}inline constexpr db::enum_info info{{\"{2}::{0}\", {3}, "
      "rows_of(values)}};\n}}  // namespace {0}\n\n",
      type.id, array_text("db::enumerator_info", "values", rows), type.home->name_space, type.open);
}

std::string basis_text(const provenance& basis) {
  return fmt::format("{{{}, {}, {}}}", string_literal(basis.sources), basis.single_source,
                     basis.provisional);
}

/// Writes the arrays that one register's row points to, in a namespace of their own.
class register_table {
 public:
  register_table(const reg& owner, const catalog& shared) : owner_{owner}, shared_{shared} {}

  [[nodiscard]] std::string parts() const {
    return out_.empty()
               ? ""
               : fmt::format("namespace {0} {{\n{1}}}  // namespace {0}\n\n", owner_.id, out_);
  }

  std::string head() {
    row result;
    result.text("name", owner_.name)
        .text("id", owner_.id)
        .text("name_space", owner_.home->name_space)
        .text("header", owner_.home->header)
        .text("description", owner_.description)
        .code("at", location_text(*owner_.at))
        .number("count", owner_.count, 1)
        .number("stride", owner_.stride, 1)
        .number("first", owner_.first)
        .code("access", "access_mode::" + owner_.access)
        .text("scope", owner_.scope)
        .code("models", models_expression(shared_, owner_.models))
        .code("basis", basis_text(owner_.basis))
        .code("gate", gate_reference(owner_.announced_by));
    list(result, "aliases", "alias_info", owner_.aliases, [](const alias& each) {
      return row{}.text("name", each.name).number("index", each.index);
    });
    list(result, "fields", "field_info", owner_.fields,
         [&](const field& part) { return field_row(part); });
    list(result, "rules", "rule_info", owner_.rules, [&](const rule& each) {
      return row{}
          .text("message", each.message)
          .code("models", models_of(each))
          .code("requirement", formula_reference(each.requirement));
    });
    list(result, "derived", "quantity_info", owner_.derived, [&](const quantity& each) {
      return described(each)
          .text("unit", each.unit)
          .code("type", enum_reference(each.type))
          .code("definition", formula_reference(each.definition));
    });
    list(result, "errata", "erratum_info", owner_.errata, [&](const erratum& each) {
      return described(each).number("mask", each.mask).code("when", formula_reference(each.when));
    });
    return result.str();
  }

 private:
  [[nodiscard]] std::string models_of(const auto& entry) const {
    return entry.models == owner_.models ? "" : models_expression(shared_, entry.models);
  }

  [[nodiscard]] row described(const auto& entry) const {
    return row{}
        .text("name", entry.name)
        .text("id", entry.id)
        .text("description", entry.description)
        .code("models", models_of(entry));
  }

  void list(row& head, const char* name, const std::string& type, const auto& entries,
            auto make_row) {
    std::vector<std::string> rows;
    rows.reserve(entries.size());
    for (const auto& entry : entries) {
      rows.push_back(make_row(entry).str());
    }
    if (!rows.empty()) {
      out_ += array_text("db::" + type, name, rows);
      head.code(name, fmt::format("rows_of({}::{})", owner_.id, name));
    }
  }

  /// Names `definition`, in which the byte 1 stands for that name, and writes it if it is new.
  std::string define(const char* kind, const std::string& definition) {
    const auto [entry, added] = defined_.try_emplace(definition);
    if (added) {
      entry->second = fmt::format("{}{}", kind, defined_.size());
      out_ += replace_all(definition, "\x01", entry->second);
    }
    return entry->second;
  }

  std::string gate_reference(const gate& source) {
    if (source.text.empty()) {
      return "";
    }
    return fmt::format(
        "&{}::{}", owner_.id,
        define("gate", fmt::format("inline constexpr db::gate_info \x01{{{}, {}, {}}};\n",
                                   location_text(source.leaf), source.bit, source.wanted)));
  }

  [[nodiscard]] std::string spell(const operand& used, const formula& source) const {
    if (used.what == operand::kind::input) {
      return "input";
    }
    if (used.what == operand::kind::enumerator) {
      return fmt::format("whole({})", hex(used.constant->value));
    }
    const auto position = std::ranges::find(source.others, used.owner) - source.others.begin();
    std::string raw = fmt::format("raw[{}]", used.owner == &owner_ ? 0 : position + 1);
    if (used.what == operand::kind::raw) {
      return raw;
    }
    if (used.what == operand::kind::reserved) {
      std::uint64_t unused = UINT64_MAX;
      for (const field& part : used.owner->fields) {
        unused &= ~part.mask;
      }
      return fmt::format("({} & {}U)", raw, hex(unused));
    }
    const field& part = *used.part;
    const std::string bits = fmt::format("{}::extract({})", layout_type(part, ""), raw);
    if (part.is_signed) {
      return fmt::format("sign_extend({}, {})", bits, part.width());
    }
    return part.width() == 1 && !part.has_enum_type() ? fmt::format("({} != 0)", bits) : bits;
  }

  std::string formula_reference(const formula& source) {
    if (source.condition.empty() && source.value.empty()) {
      return "";
    }
    const spelling names{"", "divide", [&](const operand& used) { return spell(used, source); }};
    const std::string value =
        source.value.empty() ? "1.0" : "real(" + spell_out(source.value, source, names) + ')';
    std::string definition =
        "inline std::optional<double> evaluate_\x01([[maybe_unused]] const std::uint64_t* raw,\n"
        "    [[maybe_unused]] double input) {\n";
    definition += source.divides ? "  divider divide;\n" : "";
    definition += result_statements(2, spell_out(source.condition, source, names), value,
                                    source.divides ? "divide" : "") +
                  "}\n";
    std::vector<std::string> others;
    std::ranges::transform(source.others, std::back_inserter(others), [](const reg* other) {
      return fmt::format("{{{}, {}, {}, {}, {}}}", string_literal(other->name),
                         location_text(*other->at), other->count, other->stride, other->first);
    });
    definition += others.empty() ? "" : array_text("db::operand_info", "others_\x01", others);
    definition += fmt::format(
        "inline constexpr db::formula_info \x01{};\n",
        row{}
            .text("text", source.value.empty() ? source.condition_text : source.value_text)
            .code("evaluate", "evaluate_\x01")
            .code("others", others.empty() ? "" : "rows_of(others_\x01)")
            .text("input", source.input)
            .str());
    return '&' + define("formula", definition);
  }

  /// How a field differs from one that has its bits under the opposite CPUID bit.
  [[nodiscard]] std::string rivalry(const field& part) const {
    std::string result;
    for (const field& other : owner_.fields) {
      if ((part.mask & other.mask) != 0 && part.announced_by.opposes(other.announced_by)) {
        if (part.models.intersects(other.models)) {
          return "db::rivalry::by_cpuid";
        }
        result = "db::rivalry::by_cpuid_or_model";
      }
    }
    return result;
  }

  row field_row(const field& part) {
    std::string pieces;
    if (part.pieces.size() > 1) {
      std::vector<std::string> rows;
      std::ranges::transform(part.pieces, std::back_inserter(rows), [](bit_range piece) {
        return fmt::format("{{{}, {}}}", piece.high, piece.low);
      });
      pieces = "rows_of(" + define("pieces", array_text("db::bit_range", "\x01", rows)) + ')';
    }
    const bool own_basis =
        part.has_own_sources || part.basis.provisional != owner_.basis.provisional;
    return described(part)
        .text("bits", bits_text(part))
        .number("mask", part.mask)
        .code("pieces", pieces)
        .number("shift", part.shift)
        .flag("is_signed", part.is_signed)
        .flag("view", part.view)
        .code("access", part.access == "rw" ? "" : "access_mode::" + part.access)
        .code("rival", rivalry(part))
        .text("unit", part.unit)
        .code("type", enum_reference(part.type))
        .code("basis", own_basis ? basis_text(part.basis) : "")
        .code("gate", gate_reference(part.announced_by))
        .code("valid_if", formula_reference(part.valid_if));
  }

  const reg& owner_;
  const catalog& shared_;
  std::map<std::string, std::string> defined_;
  std::string out_;
};

}  // namespace

std::string feature_table(const feature& home, const catalog& shared) {
  std::string out = preamble(home.path, "The run-time table of <msrreg/" + home.header + ".hpp>.") +
                    "#include <msrreg/database/info.hpp>\n";
  for (const feature* other : home.includes) {
    out += fmt::format("#include <msrreg/database/tables/{}.hpp>\n", other->header);
  }
  const std::string name_space = "msrreg::detail::tables::" + home.header;
  out += fmt::format("\n// NOLINTBEGIN({})\nnamespace {} {{\n\n", unlinted, name_space);
  for (const enumeration* type : home.enums) {
    out += enum_table(*type);
  }
  std::vector<std::string> heads;
  for (const reg* each : home.registers) {
    register_table table{*each, shared};
    heads.push_back(table.head());
    out += table.parts();
  }
  out += heads.empty() ? "" : array_text("db::register_info", "registers", heads);
  return out + fmt::format("\n}}  // namespace {}\n// NOLINTEND({})\n", name_space, unlinted);
}

}  // namespace gen
