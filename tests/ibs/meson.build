test('ibs', executable('ibs-test', 'library_test.cpp',
                       dependencies: test_dep, override_options: test_options),
     env: test_env)

ibs_rig_test = executable('ibs-rig-test', 'rig_test.cpp',
                          dependencies: test_dep, override_options: test_options)
foreach profile, suite : {'zen2': 'amd', 'zen4': 'amd', 'sandybridge': 'intel', 'skylake': 'intel'}
  test('ibs-' + profile, rig, args: [profile, ibs_rig_test, '--test-suite=' + suite],
       env: test_env, kwargs: in_rig)
endforeach

ibs_programs = {}
foreach name, source : {
  'compose': 'compose.cpp',
  'workload': 'workload.cpp',
  'example': '../../docs/examples/ibs.cpp',
  'profiler': '../../docs/examples/memory_profiler.cpp',
}
  ibs_programs += {name: executable('ibs-' + name, source, include_directories: '..',
                                    dependencies: [msrreg_dep, dependency('threads')],
                                    link_args: '-Wl,--build-id', override_options: test_options)}
endforeach

test('ibs-files', find_program('files.sh'), args: ibs_programs['compose'],
     env: test_env, depends: msrreg, timeout: 300)
test('ibs-corpus', find_program('corpus.sh'), env: test_env, depends: msrreg)

ibs_perf = find_program('perf', required: false)
foreach profile : ['zen2', 'zen4']
  test('ibs-record-' + profile, rig,
       args: [profile, files('record.sh'), ibs_programs['workload'], ibs_programs['example'],
              ibs_programs['profiler']],
       env: test_env, depends: msrreg, kwargs: in_rig)
  test('ibs-perf-' + profile, rig,
       args: [profile, files('perf.sh'), ibs_programs['workload'],
              ibs_perf.found() ? [ibs_perf.full_path()] : []],
       env: test_env, depends: msrreg, kwargs: in_rig)
endforeach
