#include "../annotate.hpp"
#include "../trace.hpp"
#include "commands.hpp"
#include "workload.hpp"

namespace cli {

namespace {

void add_text(CLI::App& command, const char* flag, const char* type,
              std::optional<std::string>& text, const char* description) {
  command
      .add_option_function<std::string>(
          flag, [&text](const std::string& given) { text = given; }, description)
      ->type_name(type);
}

void add_known_values(CLI::App& command, std::vector<std::string>& with) {
  command.add_option("--with", with, "A register that quantities need and the stream lacks")
      ->type_name("REGISTER=VALUE")
      ->allow_extra_args(false);
}

void add_trace(CLI::App& app, int& status) {
  const auto [command, options] = add_command<trace_options>(
      app, status, "trace", "Show who reads and writes MSRs, and what the values mean");
  add_text(
      *command, "--filter", "EXPR", options->filter,
      "Such as 'msr>=AMD_CPPC_CAP1 && msr<=AMD_CPPC_STATUS'; also val, failed, cpu, tid, comm");
  add_text(*command, "--max-events", "N", options->max_events, "Stop after this many accesses");
  add_text(*command, "--max-stack", "N", options->max_stack,
           "Show this many frames of the kernel's stack");
  command->add_flag("--summary", options->summary, "Only count the accesses to each register")
      ->excludes("--max-stack");
  add_json(*command, options->json);
  add_known_values(*command, options->with);
  command->add_option("-o,--output", options->output, "Print to this file")->type_name("FILE");
  command->add_flag("-v,--verbose", options->verbose, "Show the filter as the kernel gets it");
  add_workload(*command, options->target);
}

void add_annotate(CLI::App& app, int& status) {
  const auto [command, options] = add_command<annotate_options>(
      app, status, "annotate", "Copy a log or a dump, and decode the register values in it");
  add_model(*command, options->model);
  add_json(*command, options->json);
  add_known_values(*command, options->with);
  command->add_option("FILE", options->files, "Without one, or for -, standard input")
      ->type_name("");
}

}  // namespace

void add_tracing_commands(CLI::App& app, int& status) {
  add_trace(app, status);
  add_annotate(app, status);
}

}  // namespace cli
