pt_elf_dep = dependency('libelf')
pt_library = shared_library('pt-subject', 'library.cpp', override_options: test_options,
                            link_args: ['-Wl,--build-id=0xc0ffee01', '-Wl,-z,separate-code'])
pt_library_dep = declare_dependency(link_with: pt_library, dependencies: dependency('dl'))

test('pt', executable('pt-test', 'library_test.cpp', 'files_test.cpp',
                      dependencies: [test_dep, pt_elf_dep, pt_library_dep],
                      override_options: test_options),
     env: test_env)

ipt_dep = cxx.find_library('ipt', has_headers: 'intel-pt.h', required: false)
if not ipt_dep.found()
  test('pt-rig', find_program('sh'), args: ['-c', 'echo "skipped: needs libipt"; exit 77'],
       kwargs: in_rig)
  subdir_done()
endif

pt_rig_test = executable('pt-rig-test', 'rig_test.cpp',
                         dependencies: [test_dep, pt_elf_dep, pt_library_dep, ipt_dep],
                         override_options: test_options)
foreach profile : ['skylake', 'skylake-4range']
  test('pt-' + profile, rig, args: [profile, pt_rig_test], env: test_env, kwargs: in_rig)
endforeach
