datadir = get_option('datadir')

import('pkgconfig').generate(
  name: 'msrreg',
  description: 'Typed descriptors of x86 model-specific registers (C++20, header-only)',
  install_dir: datadir / 'pkgconfig',
  variables: 'databasedir=' + '${prefix}' / datadir / 'msrreg/data',
)

cmake_dir = datadir / 'cmake/msrreg'
to_prefix = []
foreach level : cmake_dir.split('/')
  to_prefix += '..'
endforeach
foreach name : ['msrregConfig.cmake', 'msrregConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, install_dir: cmake_dir, configuration: {
    'bindir': get_option('bindir'),
    'includedir': get_option('includedir'),
    'to_prefix': '/'.join(to_prefix),
    'version': meson.project_version(),
  })
endforeach

if tools_option.allowed()
  install_man('../../docs/msrreg.1', '../../docs/msrreg-gen.1')
  install_data('completion.bash', rename: 'msrreg', install_dir: datadir / 'bash-completion/completions')
endif
