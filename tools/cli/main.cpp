// msrreg: decodes, reads, samples and traces model-specific registers.
#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <sstream>
#include <system_error>

#include "arguments/commands.hpp"
#include "messages.hpp"
#include "output_file.hpp"
#include "process.hpp"
#include "registers.hpp"
#include "terminal.hpp"

namespace {

/// CLI11 lists stray words backwards, and names neither the commands nor whose help to read.
std::string explain(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App* reached = &app;
  std::string path = app.get_name();
  while (!reached->get_subcommands().empty()) {
    reached = reached->get_subcommands().front();
    path += ' ' + reached->get_name();
  }
  std::vector<std::string> commands;
  for (const CLI::App* command : reached->get_subcommands({})) {
    commands.push_back(command->get_name());
  }
  std::vector<std::string> stray = app.remaining(true);
  std::erase(stray, "--");

  std::string fault = cli::printable(error.what());
  if (stray.empty() && !commands.empty()) {
    fault = fmt::format("choose a command: {}", fmt::join(commands, ", "));
  } else if (!stray.empty()) {
    const std::string word = stray.front().substr(0, 128);
    if (word.starts_with('-')) {
      fault = fmt::format("{:?} is not an option here", word);
    } else if (commands.empty()) {
      fault = fmt::format("{:?} is one argument too many", word);
    } else if (const std::string near = cli::suggestion(word, commands); !near.empty()) {
      return fmt::format("{:?} is not a command{}", word, near);
    } else {
      fault = fmt::format("{:?} is not a command", word);
    }
  }
  return fmt::format("{}; see `{} --help`", fault, path);
}

int parse_and_run(int argc, char** argv) {
  int status = 0;
  CLI::App app{"Decodes, reads, samples and traces x86 model-specific registers.", "msrreg"};
  app.set_version_flag("--version", "msrreg " MSRREG_VERSION);
  app.require_subcommand(0, 1);
  // Describing every command takes longer than decoding a value, so stop at the one that is named.
  const auto is_named = [&](CLI::App* command) { return argc > 1 && command->check_name(argv[1]); };
  for (const auto add :
       {cli::add_register_commands, cli::add_machine_commands, cli::add_offcore_commands,
        cli::add_ibs_commands, cli::add_pt_commands, cli::add_tracing_commands}) {
    if (app.get_subcommands(is_named).empty()) {
      add(app, status);
    }
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    fmt::print("{}", text.str());
    return 0;
  } catch (const CLI::ParseError& error) {
    throw cli::usage_error{explain(app, error)};
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return cli::usage_status;
  }
  return status;
}

/// Output that was lost is a failure, unless its reader has gone.
int run_and_flush(int argc, char** argv) {
  int status = 0;
  int failure = 0;
  try {
    status = parse_and_run(argc, argv);
  } catch (const std::system_error& error) {
    if (std::ferror(stdout) == 0) {
      throw;
    }
    failure = error.code().value();
  }
  if (const int flushing = cli::flush_standard_output(); flushing != 0) {
    failure = flushing;
  }
  if (failure != 0 && failure != EPIPE) {
    throw std::system_error{failure, std::generic_category(), "cannot write standard output"};
  }
  return status;
}

}  // namespace

int main(int argc, char** argv) try {
  return run_and_flush(argc, argv);
} catch (const cli::usage_error& error) {
  cli::complain(error.what());
  return cli::usage_status;
} catch (const cli::exec_error& error) {
  cli::complain(error.what());
  return error.status;
} catch (const std::exception& error) {
  cli::complain(error.what());
  return cli::failure_status;
}
