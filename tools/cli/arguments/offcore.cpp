#include "../event.hpp"
#include "../stat.hpp"
#include "commands.hpp"
#include "workload.hpp"

namespace cli {

namespace {

void add_event(CLI::App& app, int& status) {
  const auto [command, options] =
      add_command<event_options>(app, status, "event", "Show how an offcore event is encoded");
  add_model(*command, options->model)->required();
  add_json(*command, options->json);
  command->add_flag("--list", options->list, "List the model's named events instead");
  command
      ->add_option("NAME", options->names,
                   "Such as LLC-load-misses or DEMAND_RFO.ANY_RESPONSE, or a hex mask")
      ->type_name("");
}

void add_stat(CLI::App& app, int& status) {
  const auto [command, options] =
      add_command<stat_options>(app, status, "stat", "Count events while a command runs");
  command
      ->add_option("-e,--event", options->events,
                   "Offcore events, hex masks, or generic events such as task-clock; :u counts "
                   "user mode only, and :k kernel mode")
      ->type_name("EVENT[,EVENT]")
      ->allow_extra_args(false)
      ->required();
  add_json(*command, options->json);
  command->add_option("-o,--output", options->output, "Write here, not to standard error")
      ->type_name("FILE");
  add_workload(*command, options->target);
}

}  // namespace

void add_offcore_commands(CLI::App& app, int& status) {
  add_event(app, status);
  add_stat(app, status);
}

}  // namespace cli
