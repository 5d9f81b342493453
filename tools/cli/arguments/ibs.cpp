#include "../ibs.hpp"

#include "commands.hpp"
#include "workload.hpp"

namespace cli {

namespace {

void add_record(CLI::App& ibs, int& status) {
  const auto [command, options] = add_command<ibs_record_options>(
      ibs, status, "record", "Sample ops into a perf.data, with threads and children");
  command->add_option("-o,--output", options->path, "The file to write")
      ->required()
      ->type_name("FILE");
  command
      ->add_option("-c,--period", options->period,
                   "Cycles or ops between samples: a multiple of 16, at least 144 (250000)")
      ->type_name("PERIOD");
  command->add_flag("--ops", options->count_ops, "Count ops instead of cycles");
  command->add_flag("--phys-addr", options->phys_addr,
                    "Also record the kernel's physical address, which perf shows");
  command->add_flag("--l3-miss-only", options->l3_miss_only, "Keep only ops that missed the L3");
  command
      ->add_option("--latency-above", options->latency_above,
                   "Keep only loads slower than this, from 128 to 2048 (ldlat)")
      ->type_name("CYCLES");
  command->add_flag("--user", options->user_only, "Keep only user mode (swfilt)");
  command->add_flag("--kernel", options->kernel_only, "Keep only kernel mode (swfilt)")
      ->excludes("--user");
  command
      ->add_option("-m,--mmap-pages", options->ring_pages,
                   "The size of each CPU's ring: a power of two (128)")
      ->type_name("PAGES");
  add_workload(*command, options->target);
}

void add_input(CLI::App& command, ibs_input& input) {
  command.add_option("-i,--input", input.path, "A perf.data; - reads standard input")
      ->required()
      ->type_name("FILE");
  add_model(command, input.model);
  add_json(command, input.json);
  command.add_flag("--csv", input.csv, "Print CSV with a header")->excludes("--json");
}

void add_report(CLI::App& ibs, int& status) {
  const auto [command, options] = add_command<ibs_report_options>(
      ibs, status, "report", "Show the hottest instructions, addresses or sources");
  add_input(*command, options->input);
  command->add_option("--by", options->by, "ip (the default), cacheline, page, phys-page or source")
      ->type_name("KEY");
  command->add_option("--sort", options->sort, "samples (the default), misses or latency in all")
      ->type_name("KEY");
  command
      ->add_option("--top", options->top, "How many rows; 0 for all (20, or all in JSON and CSV)")
      ->transform(never_octal)
      ->type_name("N");
}

void add_samples(CLI::App& ibs, int& status) {
  const auto [command, options] =
      add_command<ibs_samples_options>(ibs, status, "samples", "Print one row a sample");
  add_input(*command, options->input);
}

}  // namespace

void add_ibs_commands(CLI::App& app, int& status) {
  CLI::App* ibs = app.add_subcommand("ibs", "Find the data that misses the cache, with AMD IBS");
  ibs->require_subcommand(1);
  add_record(*ibs, status);
  add_report(*ibs, status);
  add_samples(*ibs, status);
}

}  // namespace cli
