test('memory', executable('memory-test', 'library_test.cpp', 'decoder_test.cpp',
                          dependencies: test_dep, override_options: test_options),
     env: test_env)

test('memory-reports', find_program('reports.sh'), args: ibs_programs['ibs-compose'],
     env: test_env, depends: msrreg, timeout: 300)
test('memory-topology', find_program('topology.sh'), args: ibs_programs['ibs-compose'],
     env: test_env, timeout: 300)
test('memory-corpus', find_program('corpus.sh'), env: test_env, depends: msrreg, kwargs: external)

memory_programs = [executable('memory-rig-test', 'rig_test.cpp', '../perf/allocations.cpp',
                              dependencies: test_dep, override_options: test_options)]

# Optimised, so that <atomic> is inlined and the loops are short in the rig.
counters_options = ['optimization=1', 'debug=true']
counters_hardware = static_library('counters-hardware', 'counters_hardware.cpp',
                                   include_directories: '..', dependencies: msrreg_dep,
                                   override_options: counters_options)
foreach name : ['counters', 'false_sharing']
  memory_programs += executable('example-' + name, '../../docs/examples' / name + '.cpp',
                                link_with: counters_hardware,
                                link_args: ['-Wl,--wrap=pthread_setname_np', '-Wl,--build-id'],
                                dependencies: [msrreg_dep, dependency('threads')],
                                override_options: counters_options)
endforeach

foreach profile : ['zen2', 'zen5', 'sandybridge', 'icelake-sp', 'sapphirerapids', 'alderlake']
  test('memory-' + profile, rig, args: [profile, files('record.sh'), memory_programs, ibs_perf_path],
       env: test_env, depends: msrreg, kwargs: in_rig)
endforeach
foreach profile : ['zen4', 'alderlake']
  test('memory-linux-6.1-' + profile, rig,
       args: [on_linux_6_1, profile, files('record.sh'), memory_programs, ibs_perf_path],
       env: test_env, depends: msrreg, kwargs: alone_in_rig)
endforeach
