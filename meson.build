project(
  'rdmainfo',
  'c',
  version: '1.0.0',
  license: 'BSD-2-Clause',
  meson_version: '>=1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DRDMAINFO_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-ffunction-sections',
    '-fdata-sections',
    '-fno-semantic-interposition',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wno-format-nonliteral',
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
  ),
  language: 'c',
)
add_project_link_arguments('-Wl,--gc-sections', language: 'c')

# The tables of fields are full of pointers, whose relocations shrink to a bit each. The loader
# knows this form from glibc 2.36 on, so a build for an older one must not use it.
packed_relocations = '-Wl,-z,pack-relative-relocs'
has_new_glibc = cc.compiles('''
  #include <features.h>
  _Static_assert(__GLIBC_PREREQ(2, 36), "");''', name: 'glibc 2.36')
if has_new_glibc and cc.has_multi_link_arguments(packed_relocations, '-Wl,--fatal-warnings')
  add_project_link_arguments(packed_relocations, language: 'c')
endif

if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

ibverbs = dependency('libibverbs')
ibumad = dependency('libibumad')
json_c = dependency('json-c', version: '>=0.14')
libelf = dependency('libelf')
libnl = dependency('libnl-3.0')
# Loaded at run time, when an adapter's name is asked for.
libpci = [dependency('libpci').partial_dependency(compile_args: true), dependency('dl')]
smartcols = dependency('smartcols')

subdir('libinfo')
subdir('cmd')
subdir('examples')
subdir('completions')
subdir('man')
subdir('schema')
subdir('packaging/systemd')

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('tests')
endif
