#include "../pt_record.hpp"
#include "commands.hpp"
#include "workload.hpp"

namespace cli {

void add_pt_commands(CLI::App& app, int& status) {
  CLI::App* pt = app.add_subcommand("pt", "See what a function executed, with Intel PT");
  pt->require_subcommand(1);
  const auto [command, options] = add_command<pt_record_options>(
      *pt, status, "record", "Trace branches into a perf.data, with threads and children");
  command->add_option("-o,--output", options->output, "The file to write")
      ->required()
      ->type_name("FILE");
  command
      ->add_option("--filter", options->filters,
                   "A range as perf writes it, such as 'filter main @ ./prog'; may be repeated")
      ->allow_extra_args(false)
      ->type_name("EXPR");
  command->add_flag("-S,--snapshot", options->snapshot,
                    "Keep only the newest trace: at the end, and at each SIGUSR2");
  command->add_flag("--with-kernel", options->kernel, "Trace kernel mode too");
  command
      ->add_option("--terms", options->terms,
                   "Settings as in perf's intel_pt/.../, such as cyc,mtc_period=6")
      ->type_name("LIST");
  command
      ->add_option("--aux-pages", options->aux_pages,
                   "The size of each CPU's trace buffer: a power of two (32; 1024 for root)")
      ->transform(never_octal)
      ->type_name("PAGES");
  add_workload(*command, options->target);
}

}  // namespace cli
