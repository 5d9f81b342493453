// The arguments that say what a measuring command watches.
#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "../process.hpp"
#include "commands.hpp"

namespace cli {

/// Everything after "--", or from the first word that is no option, exactly as it was typed.
inline void add_workload_command(CLI::App& command, std::vector<std::string>& words) {
  // An open-ended CLI11 option takes "[a,b]" for a list, so this one is just never full instead.
  command.positionals_at_end()
      ->add_option("COMMAND", "The program to run, and its arguments")
      ->expected(CLI::detail::expected_max_vector_size, CLI::detail::expected_max_vector_size)
      ->take_all()
      ->each([&words](const std::string& word) { words.push_back(word); });
}

inline void add_workload(CLI::App& command, target_options& target) {
  command.add_flag("-a,--all-cpus", target.all_cpus, "Watch everything, on every CPU");
  command
      .add_option_function<std::string>(
          "-C,--cpu", [&target](const std::string& list) { target.cpus = list; },
          "Watch these CPUs, such as 0-3,8")
      ->type_name("CPUS");
  command
      .add_option_function<pid_t>(
          "-p,--pid", [&target](const pid_t& pid) { target.pid = pid; }, "Watch a running process")
      ->transform(never_octal)
      ->type_name("PID");
  add_workload_command(command, target.command);
}

}  // namespace cli
