perf_rig_test = executable('perf-rig-test', 'rig_test.cpp',
                           dependencies: test_dep, override_options: test_options)
foreach profile : ['zen4']
  test('perf-' + profile, rig, args: [profile, perf_rig_test], env: test_env, kwargs: in_rig)
endforeach
