// msrreg: decodes, reads, samples and traces model-specific registers.
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "arguments/commands.hpp"
#include "messages.hpp"
#include "process.hpp"
#include "terminal.hpp"

namespace {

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
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw cli::usage_error{cli::printable(error.what()) + "; see --help"};
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return cli::usage_status;
  }
  return status;
}

}  // namespace

int main(int argc, char** argv) try {
  const int status = parse_and_run(argc, argv);
  if (std::fflush(stdout) != 0 && errno != EPIPE) {
    throw std::system_error{errno, std::generic_category(), "cannot write the output"};
  }
  return status;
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
