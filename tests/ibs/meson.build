test('ibs', executable('ibs-test', 'library_test.cpp',
                       dependencies: test_dep, override_options: test_options),
     env: test_env)

ibs_rig_test = executable('ibs-rig-test', 'rig_test.cpp',
                          dependencies: test_dep, override_options: test_options)
foreach profile, suite : {'zen2': 'amd', 'zen4': 'amd', 'sandybridge': 'intel', 'skylake': 'intel'}
  test('ibs-' + profile, rig, args: [profile, ibs_rig_test, '--test-suite=' + suite],
       env: test_env, kwargs: in_rig)
endforeach
