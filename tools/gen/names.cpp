#include "names.hpp"

#include <cctype>
#include <charconv>
#include <set>

namespace gen {

namespace {

bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::set<std::string> word_set(std::string_view words) {
  const auto list = split(words, " ");
  return {list.begin(), list.end()};
}

bool is_keyword_or_macro(const std::string& id) {
  static const auto taken = word_set(
      "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t "
      "char16_t char32_t class co_await co_return co_yield compl concept const const_cast "
      "consteval constexpr constinit continue decltype default delete do double dynamic_cast else "
      "enum explicit export extern false float for friend goto if inline int long mutable "
      "namespace new noexcept not not_eq nullptr operator or or_eq private protected public "
      "register reinterpret_cast requires return short signed sizeof static static_assert "
      "static_cast struct switch template this thread_local throw true try typedef typeid typename "
      "typeof union unsigned using virtual void volatile wchar_t while xor xor_eq "
      "assert errno i386 linux major makedev minor offsetof std stderr stdin stdout unix");
  return taken.contains(id);
}

bool is_taken(const std::string& id) {
  static const auto in_headers = word_set(
      "access_mode bits check_rules concat cpuid cpuid_id cpuid_output detail field is_valid "
      "models msr msr_id msrreg overlaid_bits pow2 preset raw reserved self unpack_fields verdict "
      "zeros");
  return is_keyword_or_macro(id) || in_headers.contains(id);
}

bool is_identifier(std::string_view id) {
  const auto is_letter = [](char each) { return is_lower(each) || is_upper(each); };
  return !id.empty() && is_letter(id.front()) && id.find("__") == std::string_view::npos &&
         std::ranges::all_of(
             id, [&](char each) { return is_letter(each) || is_digit(each) || each == '_'; });
}

}  // namespace

std::string lower(std::string_view text) {
  std::string result{text};
  for (char& letter : result) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return result;
}

std::string replace_all(std::string text, std::string_view old, std::string_view with) {
  for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + with.size())) {
    text.replace(at, old.size(), with);
  }
  return text;
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (auto start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const auto end = text.find_first_of(separators, start);
    parts.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return parts;
}

std::optional<std::uint64_t> parse_number(std::string_view text) {
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  text.remove_prefix(hex ? 2 : 0);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, hex ? 16 : 10);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

location parse_leaf(std::string_view text) {
  const auto parts = split(lower(text), ".");
  if (parts.size() == 3 && word_set("eax ebx ecx edx").contains(parts[2])) {
    const auto leaf = parse_number(parts[0]);
    const auto subleaf = parse_number(parts[1]);
    if (leaf && subleaf && (*leaf | *subleaf) <= UINT32_MAX) {
      return {static_cast<std::uint32_t>(*leaf), static_cast<std::uint32_t>(*subleaf), parts[2]};
    }
  }
  throw mistake{fmt::format("\"{}\" is not a CPUID output such as \"0x14.1.eax\"", text)};
}

bool is_pattern(std::string_view name) { return name.find("{n}") != std::string_view::npos; }

std::string with_index(const std::string& pattern, unsigned index) {
  return replace_all(pattern, "{n}", std::to_string(index));
}

std::vector<std::string> names_of(const reg& owner, unsigned index) {
  std::vector names{with_index(owner.name, index)};
  for (const alias& other : owner.aliases) {
    if (is_pattern(other.name) || other.index == index) {
      names.push_back(with_index(other.name, index));
    }
  }
  return names;
}

std::string snake_case(std::string_view name) {
  const std::string text = ' ' + replace_all(std::string{name}, "{n}", "") + ' ';
  std::string spaced;
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    const char letter = text[at];
    if (is_upper(letter) && (is_lower(text[at - 1]) || is_lower(text[at + 1]))) {
      spaced += ' ';
    }
    spaced += is_upper(letter) || is_lower(letter) || is_digit(letter) ? letter : ' ';
  }
  return lower(fmt::format("{}", fmt::join(split(spaced, " "), "_")));
}

std::string default_id(std::string_view name) {
  const std::string id = snake_case(name);
  if (id.empty() || is_digit(id.front())) {
    return '_' + id;
  }
  return is_taken(id) ? id + '_' : id;
}

std::string explicit_id(std::string_view id) {
  std::string result = lower(id);
  if (!is_identifier(result)) {
    throw mistake{fmt::format("\"{}\" is not a C++ name", id)};
  }
  if (is_taken(result)) {
    throw mistake{fmt::format("the name \"{}\" is taken by C++ or by the library", id)};
  }
  return result;
}

void check_namespace(const std::string& name_space) {
  const auto parts = split(name_space, ":");
  const bool usable = std::ranges::all_of(parts, [](const std::string& part) {
    return is_identifier(part) && !is_keyword_or_macro(part);
  });
  if (!usable || fmt::format("{}", fmt::join(parts, "::")) != name_space) {
    throw mistake{fmt::format(
        "\"{}\" cannot be a name in C++; begin with a letter, and avoid keywords and macros",
        name_space)};
  }
}

symbol find_symbol(const database& data, std::string_view reference, const feature& from) {
  const std::string wanted = lower(reference);
  const auto dot = wanted.rfind('.');
  const bool qualified = dot != std::string::npos;
  const std::string suffix = qualified ? "::" + replace_all(wanted.substr(0, dot), ".", "::") : "";
  std::vector<symbol> found;
  const auto [first, last] = data.symbols.equal_range(wanted.substr(qualified ? dot + 1 : 0));
  for (auto entry = first; entry != last; ++entry) {
    const symbol& candidate = entry->second;
    if (!qualified && candidate.home->name_space == from.name_space) {
      return candidate;
    }
    if (lower("::" + candidate.home->name_space).ends_with(suffix)) {
      found.push_back(candidate);
    }
  }
  if (found.empty()) {
    throw mistake{fmt::format("no register or enumeration has the id \"{}\"", reference)};
  }
  if (found.size() > 1) {
    throw mistake{fmt::format("\"{}\" is in both {} and {}; put the namespace and a dot before it",
                              reference, found[0].home->name_space, found[1].home->name_space)};
  }
  return found.front();
}

std::vector<std::string> model_names(const catalog& shared, model_set models) {
  std::vector<std::string> names;
  msrreg::detail::cover(models, shared.names,
                        [&](const model_name& entry) { names.push_back(entry.name); });
  return names;
}

}  // namespace gen
