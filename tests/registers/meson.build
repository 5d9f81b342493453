test('registers', executable('registers-test', 'reflect_test.cpp', 'values_test.cpp',
                             dependencies: [test_dep, boost_dep], override_options: test_options))

register_types = custom_target(
  output: 'register_types.hpp',
  command: [find_program('list_types.sh'), meson.project_source_root() / 'include'],
  depends: cli_library,  # Which is rebuilt whenever the database changes.
  capture: true,
)
test('every-register', executable('every-register-test', 'every_register_test.cpp', register_types,
                                  dependencies: [test_dep, cli_dep, boost_dep],
                                  override_options: test_options), timeout: 300)

test('register-headers', find_program('headers.sh'), args: compiler, env: test_env, timeout: 300)
