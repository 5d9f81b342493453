#include "load_catalog.hpp"

#include <set>

#include "names.hpp"

namespace gen {

namespace {

constexpr std::size_t most_names = 1024;

std::optional<model_set> find_models(const catalog& shared, const std::string& name) {
  for (const auto* list : {&shared.names, &shared.aliases, &shared.shorthands}) {
    if (const auto found = std::ranges::find(*list, name, &model_name::name);
        found != list->end()) {
      return found->models;
    }
  }
  return std::nullopt;
}

model_set combine(const json& list, model_set enclosing, const catalog& shared) {
  if (list.empty()) {
    return enclosing;
  }
  model_set result = text_of(list.front()).starts_with('!') ? enclosing : model_set{};
  for (const json& entry : list) {
    const std::string word = lower(text_of(entry));
    const bool away = word.starts_with('!');
    const auto named = find_models(shared, word.substr(away ? 1 : 0));
    if (!named) {
      throw mistake{fmt::format("no CPU model or group is called \"{}\"", word)};
    }
    result = away ? result - *named : result | *named;
  }
  if (result.empty()) {
    throw mistake{"\"models\" leaves no CPU"};
  }
  return result;
}

void add_name(catalog& shared, std::vector<model_name>& list, model_name entry) {
  if (list.size() == most_names) {
    throw refusal{fmt::format("more than the limit of {} names of CPU models", most_names)};
  }
  explicit_id(replace_all(entry.name, "-", "_"));
  if (find_models(shared, entry.name)) {
    throw mistake{fmt::format("the name \"{}\" is used twice", entry.name)};
  }
  list.push_back(std::move(entry));
}

void add_cpu(catalog& shared, const json& entry) {
  if (shared.cpus.size() == model_set::capacity) {
    throw refusal{fmt::format("more than the limit of {} CPU models", model_set::capacity)};
  }
  cpu added{text_at(entry, "vendor"),
            number_at(entry, "family", 0),
            {},
            model_set::at(static_cast<unsigned>(shared.cpus.size()))};
  for (const json& range : member(entry, "models")) {
    if (const auto ends = split(text_of(range), "-"); !ends.empty()) {
      added.numbers.push_back({static_cast<unsigned>(parse_number(ends.back()).value_or(0)),
                               static_cast<unsigned>(parse_number(ends.front()).value_or(0))});
    }
  }
  shared.cpus.push_back(added);
  shared.all |= added.model;
  shared.rare |= flag_at(entry, "rare") ? added.model : model_set{};
  add_name(shared, shared.names,
           {lower(text_at(entry, "name")), added.model, text_at(entry, "description")});
  for (const json& other : member(entry, "aliases")) {
    add_name(shared, shared.aliases, {lower(text_of(other)), added.model, ""});
  }
}

void add_vendors(catalog& shared, fault_list& faults) {
  for (const char* vendor : {"intel", "amd"}) {
    model_set models;
    for (const cpu& each : shared.cpus) {
      models |= each.vendor == vendor ? each.model : model_set{};
    }
    attempt(faults, "CPU models", [&] { add_name(shared, shared.names, {vendor, models, ""}); });
  }
}

/// Groups may name each other in any order, so each pass adds those whose members are known.
void add_groups(catalog& shared, const std::vector<document>& documents, fault_list& faults) {
  struct group {
    place where;
    std::string name;
    const json* list;
    bool is_shorthand;
  };
  std::vector<group> waiting;
  for (const document& file : documents) {
    for (const auto& [key, list] : member(file.content, "groups").items()) {
      const std::string name = lower(key);
      if (waiting.size() == most_names) {
        throw refusal{fmt::format("more than the limit of {} groups", most_names)};
      }
      if (file.role != input::role::built_in ||
          std::ranges::find(waiting, name, &group::name) == waiting.end()) {
        waiting.push_back(
            {file.path + ": group " + name, name, &list, file.content.contains("registers")});
      }
    }
  }
  const auto add = [&](const group& each) {
    attempt(faults, each.where, [&] {
      add_name(shared, each.is_shorthand ? shared.shorthands : shared.names,
               {each.name, combine(*each.list, shared.all, shared), ""});
    });
  };
  const auto add_if_ready = [&](const group& each) {
    const bool ready = std::ranges::all_of(*each.list, [&](const json& word) {
      return find_models(shared, lower(replace_all(text_of(word), "!", ""))).has_value();
    });
    if (ready) {
      add(each);
    }
    return ready;
  };
  while (std::erase_if(waiting, add_if_ready) != 0) {
  }
  std::ranges::for_each(waiting, add);
}

}  // namespace

catalog load_catalog(const std::vector<document>& documents, fault_list& faults) {
  catalog shared;
  for (const document& file : documents) {
    const bool built_in = file.role == input::role::built_in;
    for (const json& entry : member(file.content, "cpus")) {
      const std::string name = lower(text_at(entry, "name"));
      if (!built_in || !find_models(shared, name)) {
        shared.is_input |= file.role == input::role::source;
        attempt(faults, file.path + ": CPU " + name, [&] { add_cpu(shared, entry); });
      }
    }
    for (const auto& [key, entry] : member(file.content, "sources").items()) {
      const source added{text_at(entry, "title"), lower(text_at(entry, "family", key)),
                         flag_at(entry, "provisional")};
      if (!shared.sources.emplace(lower(key), added).second && !built_in) {
        faults.add(file.path, "the source \"{}\" is defined twice", key);
      }
    }
  }
  add_vendors(shared, faults);
  add_groups(shared, documents, faults);
  return shared;
}

model_set models_at(const json& entry, model_set enclosing, const catalog& shared) {
  return combine(member(entry, "models"), enclosing, shared);
}

provenance provenance_at(const json& entry, const catalog& shared) {
  std::vector<std::string> titles;
  std::set<std::string> families;
  bool settled = member(entry, "sources").empty();
  for (const json& cited : member(entry, "sources")) {
    const std::string text = text_of(cited);
    const std::string key = text.substr(0, text.find(':'));
    const auto found = shared.sources.find(lower(key));
    if (found == shared.sources.end()) {
      throw mistake{fmt::format("no source is called \"{}\"", key)};
    }
    titles.push_back(found->second.title + text.substr(key.size()));
    families.insert(found->second.family);
    settled |= !found->second.provisional;
  }
  return {fmt::format("{}", fmt::join(titles, "; ")), families.size() == 1,
          flag_at(entry, "provisional") || !settled};
}

}  // namespace gen
