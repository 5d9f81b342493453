#include "../decode.hpp"
#include "../encode.hpp"
#include "../list.hpp"
#include "../show.hpp"
#include "commands.hpp"

namespace cli {

namespace {

void add_register(CLI::App& command, std::string& target) {
  command.add_option("REGISTER", target, "A name or alias in any letter case, or a hex address")
      ->required()
      ->type_name("");
}

void add_with(CLI::App& command, std::vector<std::string>& with) {
  command.add_option("--with", with, "Another register of that CPU, such as the RAPL units")
      ->type_name("REGISTER=VALUE")
      ->allow_extra_args(false);
}

void add_decode(CLI::App& app, int& status) {
  const auto [command, options] =
      add_command<decode_options>(app, status, "decode", "Explain a register's value");
  add_model(*command, options->model);
  add_json(*command, options->json);
  command->add_flag("--decimal", options->decimal, "Read numbers without 0x as decimal");
  add_with(*command, options->with);
  command
      ->add_option("--nominal-mhz", options->nominal_mhz,
                   "The nominal frequency, which turns CPPC levels into MHz")
      ->type_name("MHZ");
  add_register(*command, options->target);
  command->add_option("VALUE", options->values, "Hex, with or without 0x; - reads standard input")
      ->required()
      ->type_name("");
}

void add_encode(CLI::App& app, int& status) {
  const auto [command, options] =
      add_command<encode_options>(app, status, "encode", "Make a register's value from fields");
  add_model(*command, options->model);
  add_with(*command, options->with);
  add_register(*command, options->target);
  command->add_option("SETTING", options->settings, "field=value; a value is 166, 0xa6 or a name")
      ->required()
      ->type_name("");
}

void add_show(CLI::App& app, int& status) {
  const auto [command, options] =
      add_command<show_options>(app, status, "show", "Draw a register's layout");
  add_model(*command, options->model);
  add_register(*command, options->target);
}

void add_list(CLI::App& app, int& status) {
  const auto [command, options] =
      add_command<list_options>(app, status, "list", "List or search the registers");
  add_model(*command, options->model);
  add_json(*command, options->json);
  command->add_flag("--cpuid", options->cpuid, "List CPUID outputs instead");
  command->add_flag("--names", options->names, "List every name and alias instead")
      ->excludes("--model", "--json", "--cpuid");
  command->add_flag("--models", options->models, "List the CPU models instead")
      ->excludes("--model", "--json", "--cpuid", "--names");
  command->add_option("TEXT", options->text, "Part of a name, field or description, or an address")
      ->type_name("");
}

}  // namespace

void add_register_commands(CLI::App& app, int& status) {
  add_decode(app, status);
  add_encode(app, status);
  add_show(app, status);
  add_list(app, status);
}

}  // namespace cli
