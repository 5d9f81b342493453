fmt_dep = dependency('fmt')
json_dep = dependency('nlohmann_json')
cli11_dep = dependency('CLI11')
elf_dep = dependency('libelf')
version_define = '-DMSRREG_VERSION="@0@"'.format(meson.project_version())

subdir('gen')
subdir('cli')
