# test(NAME, rig, args: [PROFILE, PROGRAM_OR_SCRIPT, FILES...], env: test_env, kwargs: in_rig)
rig = find_program('run-test')

# The first test to run builds the kernel.
in_rig = {'suite': 'kernel', 'timeout': 1800}

if not meson.is_subproject()
  add_test_setup('quick', exclude_suites: ['kernel', 'install'], is_default: true)
  add_test_setup('all')
endif
