built_in = configure_file(
  input: 'built_in.hpp.in',
  output: 'built_in.hpp',
  configuration: {
    'schema': fs.read(meson.project_source_root() / 'data/schema.json'),
    'models': fs.read(meson.project_source_root() / 'data/models.json'),
    'sources': fs.read(meson.project_source_root() / 'data/sources.json'),
  },
)

cxx.check_header('valijson/validator.hpp', required: true)
valijson_dep = declare_dependency(compile_args: '-DVALIJSON_USE_EXCEPTIONS=1')

gen_library = static_library('gen',
  'cpp_text.cpp', 'document.cpp', 'emit.cpp', 'emit_header.cpp', 'emit_table.cpp',
  'expression.cpp', 'files.cpp', 'link.cpp', 'linux_check.cpp', 'load.cpp', 'load_catalog.cpp',
  'load_layout.cpp', 'names.cpp', 'term.cpp', 'validate.cpp',
  dependencies: [msrreg_dep, fmt_dep, json_dep, valijson_dep],
)
gen_dep = declare_dependency(
  link_with: gen_library,
  include_directories: include_directories('..'),
  dependencies: [msrreg_dep, fmt_dep],
)

msrreg_gen = executable('msrreg-gen', 'main.cpp',
  cpp_args: version_define,
  dependencies: [gen_dep, cli11_dep],
  install: true,
)
meson.override_find_program('msrreg-gen', msrreg_gen)
