// The command line. CLI11 is slow to compile, so only this folder and main.cpp see it.
#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace cli {

/// Adds a command that calls `run(options)`. Returns it, and the options to bind.
template <class Options>
std::pair<CLI::App*, Options*> add_command(CLI::App& parent, int& status, const char* name,
                                           const char* description) {
  auto options = std::make_shared<Options>();
  CLI::App* command = parent.add_subcommand(name, description);
  command->callback([options, &status] { status = run(*options); });
  return {command, options.get()};
}

/// For `transform`. CLI11 would take a padded number, such as the process ID 0123, for octal.
inline std::string never_octal(std::string text) {
  if (CLI::detail::trim(text).find_first_not_of("0123456789") == std::string::npos &&
      !text.empty()) {
    text.erase(0, std::min(text.find_first_not_of('0'), text.size() - 1));
  }
  return text;
}

inline CLI::Option* add_model(CLI::App& command, std::optional<std::string>& model) {
  return command
      .add_option_function<std::string>(
          "--model", [&model](const std::string& text) { model = text; },
          "The CPU: a name such as zen4, perf's spelling (AuthenticAMD-25-21-0), or host")
      ->type_name("M");
}

inline void add_json(CLI::App& command, bool& json) {
  command.add_flag("--json", json, "Print one JSON object a line");
}

void add_register_commands(CLI::App& app, int& status);
void add_offcore_commands(CLI::App& app, int& status);
void add_machine_commands(CLI::App& app, int& status);
void add_pt_commands(CLI::App& app, int& status);
void add_ibs_commands(CLI::App& app, int& status);
void add_tracing_commands(CLI::App& app, int& status);

}  // namespace cli
