cli_sources = files(
  # What the commands share.
  'decoding_json.cpp', 'decoding_text.cpp', 'numbers.cpp', 'output_file.cpp', 'process.cpp',
  'recording.cpp', 'registers.cpp', 'settings.cpp', 'tables.cpp', 'terminal.cpp',
  # Registers.
  'decode.cpp', 'diagram.cpp', 'encode.cpp', 'list.cpp', 'show.cpp',
  # This machine.
  'cpu_registers.cpp', 'probe.cpp', 'read.cpp', 'write.cpp',
  # Offcore events, IBS and PT.
  'event.cpp', 'stat.cpp',
  'function_names.cpp', 'ibs_reader.cpp', 'ibs_record.cpp', 'ibs_report.cpp', 'ibs_samples.cpp',
  'perf_data.cpp', 'task_table.cpp',
  'pt_record.cpp',
  # Traces and logs.
  'annotate.cpp', 'annotator.cpp', 'interpreter.cpp', 'log_cpu.cpp', 'log_machine_check.cpp',
  'log_reader.cpp', 'msr_tracer.cpp', 'trace.cpp', 'trace_filter.cpp', 'trace_report.cpp',
)
cli_arguments = files(
  'arguments/ibs.cpp', 'arguments/machine.cpp', 'arguments/offcore.cpp', 'arguments/pt.cpp',
  'arguments/registers.cpp', 'arguments/tracing.cpp',
)

# Loading libstdc++.so, which libfmt.so would bring in, is a third of a whole `msrreg decode`.
inline_fmt_dep = declare_dependency(
  dependencies: fmt_dep.partial_dependency(compile_args: true, includes: true),
  compile_args: '-DFMT_HEADER_ONLY',
)
static_runtime = get_option('b_sanitize') != 'none' ? [] : cxx.get_supported_link_arguments(
  '-static-libstdc++', '-static-libgcc')

cli_needs = [msrreg_dep, inline_fmt_dep, json_dep, elf_dep]
cli_library = static_library('cli', cli_sources, dependencies: cli_needs)
cli_dep = declare_dependency(
  link_with: cli_library,
  include_directories: include_directories('..'),
  dependencies: cli_needs,
)

msrreg = executable('msrreg', 'main.cpp', cli_arguments,
  cpp_args: version_define,
  link_args: static_runtime,
  dependencies: [cli_dep, cli11_dep],
  install: true,
)
