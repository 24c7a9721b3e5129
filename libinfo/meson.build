fs = import('fs')
libinfo_includes = include_directories('.', 'include')
libinfo_dependencies = [ibverbs, ibumad, json_c, libelf, libnl, libpci]
libinfo_arguments = []
libinfo_sources = []
libinfo_headers = files('include/rdmainfo/context.h', 'include/rdmainfo/object.h', 'include/rdmainfo/snapshot.h')

foreach folder : ['util', 'source', 'model', 'components', 'judge', 'snapshot', 'traffic', 'watch']
  if fs.exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach

# The unit tests link this too, to reach what the version script hides.
libinfo_internal = static_library(
  'rdmainfo-internal',
  libinfo_sources,
  c_args: libinfo_arguments,
  include_directories: libinfo_includes,
  dependencies: libinfo_dependencies,
  pic: true,
)

libinfo_internal_dep = declare_dependency(
  link_whole: libinfo_internal,
  compile_args: libinfo_arguments,
  include_directories: libinfo_includes,
  dependencies: libinfo_dependencies,
)

version_script = meson.current_source_dir() / 'librdmainfo.sym'

librdmainfo = shared_library(
  'rdmainfo',
  link_whole: libinfo_internal,
  link_args: '-Wl,--version-script=' + version_script,
  link_depends: version_script,
  dependencies: libinfo_dependencies,
  version: '1.0.0',
  install: true,
)

librdmainfo_dep = declare_dependency(
  link_with: librdmainfo,
  include_directories: include_directories('include'),
)

install_headers('include/rdmainfo.h')
install_headers(libinfo_headers, subdir: 'rdmainfo')

import('pkgconfig').generate(
  librdmainfo,
  name: 'librdmainfo',
  filebase: 'rdmainfo',
  description: 'What is on an RDMA node, and what is wrong with it',
)
