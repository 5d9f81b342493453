# NAME.cpp with these dependencies; its seeds and findings are in inputs/NAME.
fuzz_targets = {}
fuzz_targets += {'database': [gen_dep], 'numbers': [cli_dep]}
# For example: fuzz_targets += {'numbers': [cli_dep]}
fuzz_targets += {'ibs_payload': [], 'perf_data': [cli_dep]}
fuzz_targets += {'ring': []}
fuzz_targets += {'trace_filter': [cli_dep], 'log_lines': [cli_dep]}
fuzz_targets += {'pt_filter': []}

if get_option('libfuzzer')
  fuzz_main = declare_dependency(link_args: '-fsanitize=fuzzer')
else
  fuzz_main = declare_dependency(link_with: static_library('replay', 'replay.cpp'))
endif

foreach name, needs : fuzz_targets
  target = executable('fuzz-' + name, name + '.cpp',
                      dependencies: [needs, msrreg_dep, fuzz_main],
                      override_options: get_option('libfuzzer') ? [] : test_options)
  if not get_option('libfuzzer')
    test('replay-' + name, target, args: meson.current_source_dir() / 'inputs' / name, env: test_env)
  endif
endforeach
