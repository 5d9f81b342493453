#include "../probe.hpp"
#include "../read.hpp"
#include "../write.hpp"
#include "commands.hpp"

namespace cli {

namespace {

void add_probe(CLI::App& app, int& status) {
  const auto [command, options] = add_command<probe_options>(
      app, status, "probe", "Say what this machine offers, and why the rest is missing");
  add_json(*command, options->json);
}

void add_read(CLI::App& app, int& status) {
  const auto [command, options] =
      add_command<read_options>(app, status, "read", "Read and decode this machine's registers");
  command->add_option("-C,--cpu", options->cpus, "The CPUs, such as 0-3,8 (default: 0)")
      ->type_name("CPUS");
  command->add_flag("-a,--all-cpus", options->all_cpus, "Every online CPU")->excludes("--cpu");
  add_model(*command, options->model);
  add_json(*command, options->json);
  command->add_option("--with", options->with, "Another register's value, in place of reading it")
      ->type_name("REGISTER=VALUE")
      ->allow_extra_args(false);
  command
      ->add_option("--nominal-mhz", options->nominal_mhz,
                   "The nominal frequency, in place of ACPI's")
      ->check(CLI::Range(1.0, 1e5).description(""))
      ->type_name("MHZ");
  command->add_option("REGISTER", options->targets, "A name or alias, or a hex address")
      ->required()
      ->type_name("");
}

void add_write(CLI::App& app, int& status) {
  const auto [command, options] = add_command<write_options>(
      app, status, "write", "Change some fields of one of this machine's registers");
  command->add_option("-C,--cpu", options->cpus, "The CPUs, such as 0-3,8")
      ->required()
      ->type_name("CPUS");
  command->add_flag("--dry-run", options->dry_run, "Read and check, but do not write");
  add_model(*command, options->model);
  command->add_option("REGISTER", options->target, "A name or alias, or a hex address")
      ->required()
      ->type_name("");
  command->add_option("SETTING", options->settings, "field=value; a value is 166, 0xa6 or a name")
      ->required()
      ->type_name("");
}

}  // namespace

void add_machine_commands(CLI::App& app, int& status) {
  add_probe(app, status);
  add_read(app, status);
  add_write(app, status);
}

}  // namespace cli
