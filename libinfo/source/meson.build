libinfo_sources += files(
  'config.c',
  'elf-symbols.c',
  'elf.c',
  'fs.c',
  'guard.c',
  'hotplug.c',
  'job.c',
  'ldcache.c',
  'network.c',
  'pci-name.c',
  'process.c',
  'resources.c',
  'umad.c',
  'verbs.c',
  'worker.c',
)

verbs_header = '#include <infiniband/verbs.h>'
if cc.has_member('struct ibv_port_attr', 'active_speed_ex', prefix: verbs_header, dependencies: ibverbs)
  libinfo_arguments += '-DHAVE_ACTIVE_SPEED_EX'
endif
foreach function : ['ibv_query_port_speed', 'ibv_query_comp_cntr_caps']
  if cc.has_header_symbol('infiniband/verbs.h', function, dependencies: ibverbs)
    libinfo_arguments += '-DHAVE_' + function.to_upper()
  endif
endforeach
