// Numbers, register and model names, and field=value, as the command reads them.
#include "cli/numbers.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "cli/messages.hpp"
#include "cli/registers.hpp"
#include "cli/settings.hpp"

namespace {

void may_refuse(auto parse) {
  try {
    parse();
  } catch (const cli::usage_error& error) {
    if (*error.what() == '\0') {
      std::abort();
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  for (const bool decimal : {false, true}) {
    const auto number = cli::try_parse_raw(text, decimal);
    if (number && cli::parse_raw(fmt::format("{:x}", *number)) != *number) {
      std::abort();
    }
  }
  may_refuse([&] { cli::parse_c_number(text); });
  may_refuse([&] { cli::parse_model(text); });
  static const auto target = cli::parse_register("IBS_OP_CTL", msrreg::models::any);
  may_refuse([&] { cli::parse_settings(target, {text}); });
  // Looking for near matches is slow, so only some inputs try a register's name.
  if (text.starts_with("with ")) {
    may_refuse([&] { cli::parse_context({text.substr(sizeof "with")}, msrreg::models::any); });
  }
  return 0;
}
