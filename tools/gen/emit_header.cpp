#include <set>

#include "cpp_text.hpp"
#include "emit.hpp"
#include "expression.hpp"
#include "names.hpp"

namespace gen {

namespace {

std::string sentence(std::string_view label, const std::string& text) {
  return text.empty() ? "" : fmt::format("{} {}. ", label, text);
}

std::string basis_text(const provenance& basis) {
  return sentence(basis.single_source ? "Single source:" : "Sources:", basis.sources) +
         (basis.provisional ? "Provisional. " : "");
}

std::string gate_sentence(const gate& source) {
  return source.text.empty() ? "" : sentence("Needs CPUID", gate_text(source));
}

std::string enum_text(const enumeration& type) {
  const std::string storage = fmt::format("std::uint{}_t", storage_width(type.width));
  std::string out = comment("/// ", type.description);
  out += type.open ? fmt::format("struct {} {{\n", type.id)
                   : fmt::format("enum class {} : {} {{\n", type.id, storage);
  for (const enumerator& each : type.values) {
    const std::string number = each.value < 16 ? std::to_string(each.value) : hex(each.value);
    out += comment("  /// ", each.meaning);
    out += type.open ? fmt::format("  static constexpr {} {} = {};\n", storage, each.id, number)
                     : fmt::format("  {} = {},\n", each.id, number);
  }
  return out + "};\n\n";
}

/// Writes one register's struct.
class register_writer {
 public:
  register_writer(const reg& owner, const catalog& shared)
      : owner_{owner}, shared_{shared}, library_{owner.home->in_library() ? "" : "::msrreg::"} {
    const auto note = [&](const auto& list) {
      for (const auto& each : list) {
        members_.insert(each.id);
      }
    };
    note(owner.fields);
    note(owner.arrays);
    note(owner.derived);
    note(owner.presets);
    for (const char* in_erratum : {"applies", "mask"}) {
      members_.insert(in_erratum);
    }
  }

  std::string text() {
    head();
    fields();
    reflection();  // Before the formulas, whose `reserved()` needs its return type.
    std::ranges::for_each(owner_.arrays, [&](const auto& each) { array(each); });
    validity();
    rules();
    std::ranges::for_each(owner_.derived, [&](const auto& each) { derived(each); });
    std::ranges::for_each(owner_.errata, [&](const auto& each) { erratum_struct(each); });
    std::ranges::for_each(owner_.presets, [&](const auto& each) { presets(each); });
    return out_ + "};\n\n";
  }

 private:
  template <class... Args>
  void line(unsigned indent, fmt::format_string<Args...> format, Args&&... args) {
    out_ += code_line(indent, fmt::format(format, std::forward<Args>(args)...));
  }

  /// A name for a parameter, which hides no member.
  [[nodiscard]] std::string fresh(std::string name) const {
    while (members_.contains(name)) {
      name += '0';
    }
    return name;
  }

  /// A register or enumeration, qualified where the bare name would mean something else.
  [[nodiscard]] std::string type_name(const auto& type) const {
    if (type.home->name_space == owner_.home->name_space && !members_.contains(type.id)) {
      return type.id;
    }
    return (library_.empty() ? "" : "::") + type.home->name_space + "::" + type.id;
  }

  [[nodiscard]] std::string value_type(const reg& holder) const {
    const bool hidden = library_.empty() && (members_.contains("value") || owner_.id == "value");
    return fmt::format("{}value<{}>", hidden ? "msrreg::" : library_, type_name(holder));
  }

  [[nodiscard]] std::string variable(const reg& holder) const {
    if (&holder == &owner_) {
      return "self";
    }
    const bool foreign = holder.home->name_space != owner_.home->name_space;
    return fresh(snake_case((foreign ? split(holder.home->name_space, ":").back() + ' ' : "") +
                            holder.id + " value"));
  }

  [[nodiscard]] std::string spell(const operand& used, const formula& source) const {
    switch (used.what) {
      case operand::kind::field: {
        const bool bare =
            used.owner == &owner_ && used.part->id != "mask" && used.part->id != "applies";
        return fmt::format("{}[{}{}]", variable(*used.owner),
                           bare ? "" : type_name(*used.owner) + "::", used.part->id);
      }
      case operand::kind::enumerator:
        return type_name(*used.type) + "::" + used.constant->id;
      case operand::kind::raw:
        return variable(*used.owner) + ".raw";
      case operand::kind::reserved:
        return variable(*used.owner) + ".reserved()";
      default:
        return fresh(source.input);
    }
  }

  [[nodiscard]] std::string code(const std::string& marked, const formula& source) const {
    return spell_out(marked, source,
                     {library_ + "detail::", fresh("divide"),
                      [&](const operand& used) { return spell(used, source); }});
  }

  /// The parameters and first line of a function over `sources`, which use the same registers.
  void open_function(unsigned indent, const std::string& start,
                     const std::vector<const formula*>& sources) {
    const bool uses_self = std::ranges::any_of(sources, [&](const formula* source) {
      return std::ranges::count(source->operands, &owner_, &operand::owner) != 0;
    });
    std::string parameters = value_type(owner_) + (uses_self ? " self" : " /*self*/");
    for (const reg* other : sources.front()->others) {
      parameters += fmt::format(", {} {}", value_type(*other), variable(*other));
    }
    if (!sources.front()->input.empty()) {
      parameters += ", double " + fresh(sources.front()->input);
    }
    line(indent, "static constexpr {}{}) {{", start, parameters);
    if (std::ranges::any_of(sources, &formula::divides)) {
      line(indent + 2, "{}detail::divider {};", library_, fresh("divide"));
    }
  }

  void predicate(unsigned indent, const std::string& start, const formula& source) {
    open_function(indent, "bool " + start, {&source});
    line(indent + 2, "return {};",
         source.condition.empty() ? "true" : code(source.condition, source));
    line(indent, "}}");
  }

  [[nodiscard]] std::string model_list(model_set models) const {
    return fmt::format("{}", fmt::join(model_names(shared_, models), ","));
  }

  [[nodiscard]] std::string models_sentence(model_set models) const {
    return models == owner_.models ? ""
                                   : sentence("On", replace_all(model_list(models), ",", ", "));
  }

  void head() {
    std::vector<std::string> aliases;
    std::ranges::transform(owner_.aliases, std::back_inserter(aliases), &alias::name);
    out_ += comment("/// ", owner_.description);
    out_ += comment("/// ", sentence("Also", fmt::format("{}", fmt::join(aliases, ", "))) +
                                sentence("One per", owner_.scope == "unknown" ? "" : owner_.scope) +
                                gate_sentence(owner_.announced_by) + basis_text(owner_.basis));
    line(0, "struct {} {{", owner_.id);
    const location& at = *owner_.at;
    if (at.output.empty()) {
      line(2, "static constexpr {0}msr_id msr{{{1}, {2}, {0}access_mode::{3}{4}}};", library_,
           string_literal(owner_.name), hex(at.number), owner_.access,
           is_pattern(owner_.name) ? fmt::format(", /*count=*/{}, /*stride=*/{}, /*first=*/{}",
                                                 owner_.count, owner_.stride, owner_.first)
                                   : "");
    } else {
      line(2, "static constexpr {0}cpuid_id cpuid{{{1}, {2}, {3}, {0}cpuid_output::{4}}};",
           library_, string_literal(owner_.name), hex(at.number), at.subleaf, at.output);
    }
    line(2, "static constexpr const char* models = {};", string_literal(model_list(owner_.models)));
  }

  /// The template arguments after the layout, as far as they are not the defaults.
  [[nodiscard]] std::string field_options(const field& part, unsigned variant) const {
    std::string type;
    if (part.has_enum_type()) {
      type = type_name(*part.type);
    } else if (part.is_signed || variant != 0) {
      type = part.width() == 1 && !part.is_signed
                 ? "bool"
                 : fmt::format("std::{}int{}_t", part.is_signed ? "" : "u",
                               storage_width(part.width()));
    }
    std::string options;
    if (part.access != "rw" || !type.empty()) {
      options = fmt::format(", {}access_mode::{}", library_, part.access);
    }
    return options + (type.empty() ? "" : ", " + type) +
           (variant == 0 ? "" : fmt::format(", {}", variant));
  }

  void fields() {
    out_ += owner_.fields.empty() ? "" : "\n";
    std::map<std::string, unsigned> seen;
    for (const field& part : owner_.fields) {
      const std::string layout = layout_type(part, library_);
      const unsigned variant = seen[layout + field_options(part, 0)]++;
      const bool labelled = part.type != nullptr && part.type->open;
      out_ +=
          comment("  /// ", part.description + ' ' + sentence("In", part.unit) +
                                sentence("See", labelled ? part.type->id : "") +
                                sentence("Valid if", part.valid_if.condition_text) +
                                models_sentence(part.models) + gate_sentence(part.announced_by) +
                                (part.has_own_sources ? basis_text(part.basis) : ""));
      line(2, "static constexpr {}field<{}, {}{}> {}{{{}}};", library_, owner_.id, layout,
           field_options(part, variant), part.id, string_literal(part.name));
    }
  }

  void array(const field_array& source) {
    const auto elements = fmt::format("{}", fmt::join(source.elements, ", "));
    const std::string offset = source.first == 0 ? "" : fmt::format(" - {}", source.first);
    out_ += "\n  template <unsigned Index>\n";
    line(2, "static constexpr auto {} = {}detail::element<Index{}>({});", source.id, library_,
         offset, elements);
    line(2, "static constexpr auto {}(unsigned {}) {{", source.chooser(), fresh("index"));
    line(4, "return {}detail::element_at({}{}, {}, {});", library_, fresh("index"), offset,
         source.stride, elements);
    line(2, "}}");
  }

  void validity() {
    const char* gap = "\n";
    for (const field& part : owner_.fields) {
      if (!part.valid_if.condition.empty()) {
        out_ += std::exchange(gap, "");
        predicate(2, fmt::format("is_valid(decltype({}) /*field*/, ", part.id), part.valid_if);
      }
    }
  }

  void rules() {
    std::vector<std::vector<const reg*>> partners;
    for (const rule& each : owner_.rules) {
      if (std::ranges::count(partners, each.requirement.others) == 0) {
        partners.push_back(each.requirement.others);
      }
    }
    for (const auto& others : partners) {
      std::vector<const formula*> sources;
      std::string body;
      for (const rule& each : owner_.rules) {
        if (const formula& source = each.requirement; source.others == others) {
          sources.push_back(&source);
          body += code_line(4, fmt::format("if (!({})) {{", code(source.condition, source))) +
                  fmt::format("      return {{{}}};\n    }}\n", string_literal(each.message));
        }
      }
      out_ += '\n';
      open_function(2, library_ + "verdict check_rules(", sources);
      out_ += body + "    return {};\n  }\n";
    }
  }

  void derived(const quantity& each) {
    const formula& source = each.definition;
    out_ += '\n' + comment("  /// ", each.description + ' ' + sentence("In", each.unit) +
                                         models_sentence(each.models));
    open_function(2,
                  fmt::format("std::optional<{}> {}(",
                              each.type != nullptr ? type_name(*each.type) : "double", each.id),
                  {&source});
    out_ += result_statements(4, code(source.condition, source), code(source.value, source),
                              source.divides ? fresh("divide") : "");
    line(2, "}}");
  }

  void erratum_struct(const erratum& each) {
    out_ += '\n' + comment("  /// ", each.description);
    line(2, "struct {} {{", each.id);
    line(4, "static constexpr const char* models = {};", string_literal(model_list(each.models)));
    out_ += comment("    /// ", fmt::format("Not valid: {}.", fmt::join(each.fields, ", ")));
    line(4, "static constexpr std::uint64_t mask = {};", hex(each.mask));
    predicate(4, "applies(", each.when);
    line(2, "}};");
  }

  void presets(const preset_group& group) {
    const std::string type =
        fmt::format("::msrreg::value<::{}::{}>", owner_.home->name_space, owner_.id);
    out_ += '\n';
    line(2, "struct {} {{", group.id);
    line(4, "using Value = {};", type);
    std::string all;
    for (const preset& each : group.presets) {
      line(4, "static constexpr Value {}{{{}}};", each.id, hex(each.raw));
      all += fmt::format("        {{{}, {}.raw}},\n", string_literal(each.name), each.id);
    }
    line(4, "static constexpr {}preset all[] = {{", library_);
    out_ += all + "    };\n  };\n";
  }

  void reflection() {
    std::uint64_t covered = 0;
    std::uint64_t overlaid = 0;
    std::vector<std::string> ids;
    for (const field& part : owner_.fields) {
      overlaid |= covered & part.mask;
      covered |= part.mask;
      ids.push_back(part.id);
    }
    out_ += '\n';
    if (overlaid != 0) {
      out_ += "  /// Bits that several fields read, for different CPUs or in different ways.\n";
      line(2, "static constexpr std::uint64_t overlaid_bits = {};", hex(overlaid));
    }
    line(2, "static constexpr auto unpack_fields(auto {}) {{", fresh("use"));
    line(4, "return {}({});", fresh("use"), fmt::join(ids, ", "));
    line(2, "}}");
  }

  const reg& owner_;
  const catalog& shared_;
  std::string library_;  ///< What names the namespace msrreg from here.
  std::set<std::string> members_;
  std::string out_;
};

}  // namespace

std::string feature_header(const feature& home, const catalog& shared) {
  std::string out = preamble(home.path, home.description) + "#include <msrreg/core.hpp>\n";
  for (const feature* other : home.includes) {
    out += other->in_library() && (other->imported || shared.is_input)
               ? fmt::format("#include <msrreg/{}.hpp>\n", other->header)
               : fmt::format("#include \"{}.hpp\"\n", other->header);
  }
  out += fmt::format("\n// NOLINTBEGIN({})\nnamespace {} {{\n\n", unlinted, home.name_space);
  for (const enumeration* type : home.enums) {
    out += enum_text(*type);
  }
  for (const reg* each : home.registers) {
    out += register_writer{*each, shared}.text();
  }
  return out + fmt::format("}}  // namespace {}\n// NOLINTEND({})\n", home.name_space, unlinted);
}

}  // namespace gen
