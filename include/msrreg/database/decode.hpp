// Decodes a value without knowing its register's type.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <msrreg/database/caveats.hpp>
#include <msrreg/database/decoding.hpp>
#include <msrreg/database/match.hpp>
#include <optional>
#include <vector>

namespace msrreg::detail {

/// An array's formula uses the element with the same index of another array.
inline std::optional<db::location> location_of(const db::operand_info& other, unsigned& index,
                                               const db::register_info& user) {
  index = user.count > 1 && other.count > 1 ? index : other.first;
  db::location at = other.at;
  at.address += (index - other.first) * other.stride;
  return index - other.first < other.count ? std::optional{at} : std::nullopt;
}

class decoder {
 public:
  /// `notes` may be null.
  decoder(const db::match& target, const db::context& known, db::decoding& out, caveat_list* notes)
      : target_{target}, known_{known}, out_{out}, notes_{notes} {}

  void decode(std::uint64_t raw) {
    out_.raw = raw;
    out_.fields.clear();
    out_.derived.clear();
    out_.broken_rules.clear();
    out_.caveats.clear();
    std::uint64_t covered = 0;
    for (const auto& group : target_.fields_) {
      covered |= is_plain(group) ? add_plain_field(group.front()) : add_field(group);
    }
    const bool all_known = std::ranges::none_of(
        target_.layouts(), [](const db::element& layout) { return layout.info->fields.empty(); });
    out_.reserved = all_known ? raw & ~covered : 0;
    for (const auto& group : target_.derived_) {
      add_quantity(group);
    }
    add_broken_rules();
    if (notes_ != nullptr) {
      notes_->finish(target_, target_.other_formulas_, out_);
    }
  }

 private:
  struct outcome {
    bool known = false;
    std::optional<double> value;
  };

  /// What is missing is noted for `user`, unless that is null.
  template <class Info>
  outcome evaluate(const db::formula_info& formula, const reading<Info>& where,
                   const char* user = nullptr) const {
    const bool noting = user != nullptr && notes_ != nullptr;
    const auto input = *formula.input != '\0' ? known_.get(formula.input) : 0.0;
    if (!input) {
      if (noting) {
        notes_->needs_input(formula.input);
      }
      return {};
    }
    std::array<std::uint64_t, 8> raw{out_.raw};
    std::size_t count = 1;
    bool complete = true;
    for (const db::operand_info& other : formula.others) {
      unsigned index = where.index;
      const auto at = location_of(other, index, *where.owner);
      const auto value = at ? known_.get(*at) : std::nullopt;
      if (at && !value && noting) {
        notes_->needs_register(with_index(other.name, index), user,
                               std::is_same_v<Info, db::field_info>);
      }
      complete = complete && value;
      raw.at(count++) = value.value_or(0);
    }
    return complete ? outcome{true, formula.evaluate(raw.data(), *input)} : outcome{};
  }

  [[nodiscard]] std::optional<bool> is_announced(const db::field_info& field) const {
    const auto leaf = field.gate != nullptr ? known_.get(field.gate->leaf) : std::nullopt;
    if (!leaf) {
      return std::nullopt;
    }
    return (((*leaf >> field.gate->bit) & 1) != 0) == field.gate->wanted;
  }

  /// The models on which nothing known speaks against the field.
  [[nodiscard]] model_set valid_on(const reading<db::field_info>& each, model_set models) const {
    const db::field_info& field = *each.info;
    if (field.valid_if != nullptr) {
      if (const auto result = evaluate(*field.valid_if, each, field.name);
          result.known && !result.value) {
        return {};
      }
    }
    for (const db::erratum_info& erratum : each.owner->errata) {
      const model_set affected = erratum.models & models;
      if ((erratum.mask & field.mask) != field.mask || affected.empty()) {
        continue;
      }
      const bool everywhere = affected == target_.models();
      const outcome applies = erratum.when != nullptr
                                  ? evaluate(*erratum.when, each, everywhere ? field.name : nullptr)
                                  : outcome{true, 1};
      if (applies.value) {
        models = models - affected;
        if (notes_ != nullptr) {
          notes_->erratum(erratum, affected);
        }
      }
    }
    return is_announced(field).value_or(true) ? models : model_set{};
  }

  /// Most fields have one reading, which nothing can call into question.
  [[nodiscard]] bool is_plain(const readings<db::field_info>& group) const {
    const auto& [field, index, owner, models] = group.front();
    return group.size() == 1 && models == target_.models() && field->valid_if == nullptr &&
           field->rival == db::rivalry::none && owner->errata.empty() &&
           is_announced(*field).value_or(true);
  }

  std::uint64_t add_plain_field(const reading<db::field_info>& only) {
    put(read(only, true));
    return only.info->mask;
  }

  [[nodiscard]] db::field_value read(const reading<db::field_info>& each, bool valid) const {
    const db::field_info& field = *each.info;
    const std::uint64_t value = field.extract(out_.raw);
    return {&field, value, valid, field.type != nullptr ? field.type->find(value) : nullptr,
            *field.basis.sources != '\0' || field.basis.provisional ? &field.basis
                                                                    : &each.owner->basis};
  }

  /// Keeps the fields in order of their highest bits.
  void put(const db::field_value& field) {
    const auto top = [](const db::field_value& each) { return std::bit_width(each.info->mask); };
    out_.fields.push_back(field);
    for (auto place = out_.fields.end() - 1;
         place != out_.fields.begin() && top(place[-1]) < top(field); --place) {
      std::swap(place[-1], *place);
    }
  }

  /// Adds the field if every model has it, with one value. Returns the bits that it may take.
  std::uint64_t add_field(const readings<db::field_info>& group) {
    std::optional<db::field_value> result;
    std::array<model_set, 2> covered;  // With the deciding CPUID bit clear, and set.
    std::uint64_t mask = 0;
    bool same_value = true;
    bool same_meaning = true;
    for (const auto& each : group) {
      const db::field_info& field = *each.info;
      const auto chosen = field.rival != db::rivalry::none ? is_announced(field) : std::nullopt;
      if (!chosen.value_or(true)) {
        continue;
      }
      const model_set models = chosen ? each.owner->models & target_.models() : each.models;
      for (const bool bit : {false, true}) {
        const bool ruled_out =
            !chosen && field.rival == db::rivalry::by_cpuid && field.gate->wanted != bit;
        covered.at(bit ? 1 : 0) |= ruled_out ? model_set{} : models;
      }
      mask |= field.mask;
      db::field_value next = read(each, !valid_on(each, models).empty());
      if (result) {
        same_value = same_value && next.value == result->value;
        same_meaning = same_meaning && is_same(next.meaning, result->meaning);
        next.valid = result->valid = next.valid || result->valid;
      }
      result = !result || field.width() < result->info->width() ? next : *result;
    }
    const bool shared = same_value && (covered[0] & covered[1]).contains(target_.models());
    if (result && shared) {
      result->meaning = same_meaning && result->valid ? result->meaning : nullptr;
      put(*result);
    }
    if (result && notes_ != nullptr && !(shared && same_meaning)) {
      notes_->undecided(group, target_.models(), (out_.raw & mask) != 0);
    }
    return mask;
  }

  static bool is_same(const db::enumerator_info* left, const db::enumerator_info* right) {
    return left == right ||
           (left != nullptr && right != nullptr && std::string_view{left->name} == right->name);
  }

  void add_quantity(const readings<db::quantity_info>& group) {
    model_set covered;
    std::optional<double> result;
    bool agreed = true;
    for (const auto& each : group) {
      const outcome next = evaluate(*each.info->definition, each, each.info->name);
      if (!next.known) {
        return;
      }
      agreed = agreed && (&each == &group.front() || next.value == result);
      result = result ? result : next.value;
      covered |= each.models;
    }
    const db::quantity_info& info = *group.front().info;
    if (result && agreed && covered.contains(target_.models())) {
      out_.derived.push_back(
          {&info, *result, info.type != nullptr ? info.type->find(whole(*result)) : nullptr});
    } else if (result && notes_ != nullptr) {
      notes_->undecided(group, target_.models(), true);
    }
  }

  /// A value is wrong if it breaks some rule on every model.
  void add_broken_rules() {
    model_set wrong_on;
    for (const db::element& layout : target_.layouts()) {
      for (const db::rule_info& rule : layout.info->rules) {
        const reading<db::rule_info> each{&rule, layout.index, layout.info,
                                          rule.models & layout.info->models & target_.models()};
        const outcome holds = each.models.empty() ? outcome{} : evaluate(*rule.requirement, each);
        if (holds.known && !holds.value) {
          wrong_on |= each.models;
          if (std::ranges::count(out_.broken_rules, std::string_view{rule.message}) == 0) {
            out_.broken_rules.push_back(rule.message);
          }
          if (notes_ != nullptr) {
            notes_->broken_rule(rule.message, each.models);
          }
        }
      }
    }
    if (wrong_on != target_.models()) {
      out_.broken_rules.clear();
    }
  }

  const db::match& target_;
  const db::context& known_;
  db::decoding& out_;
  caveat_list* notes_;
};

}  // namespace msrreg::detail

namespace msrreg::db {

inline decoding decode(const match& target, std::uint64_t raw, const context& known = {}) {
  decoding result;
  detail::caveat_list notes;
  detail::decoder{target, known, result, &notes}.decode(raw);
  return result;
}

/// For a stream of values: leaves out the caveats, and reuses the memory of `out`.
inline void decode_into(decoding& out, const match& target, std::uint64_t raw,
                        const context& known = {}) {
  detail::decoder{target, known, out, nullptr}.decode(raw);
}

/// The other registers and CPUID outputs that would tell more, if `known` had them.
inline std::vector<location> companions(const match& target) {
  std::vector<location> found;
  for (const element& layout : target.layouts()) {
    const auto add = [&](const auto& entries, auto formula) {
      for (const auto& entry : entries) {
        if (entry.*formula == nullptr || !entry.models.intersects(target.models())) {
          continue;
        }
        for (const operand_info& other : (entry.*formula)->others) {
          unsigned index = layout.index;
          const auto at = detail::location_of(other, index, *layout.info);
          if (at && std::ranges::count(found, *at) == 0) {
            found.push_back(*at);
          }
        }
      }
    };
    add(layout.info->fields, &field_info::valid_if);
    add(layout.info->rules, &rule_info::requirement);
    add(layout.info->derived, &quantity_info::definition);
    add(layout.info->errata, &erratum_info::when);
  }
  return found;
}

}  // namespace msrreg::db
