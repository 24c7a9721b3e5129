libinfo_headers += files('../include/rdmainfo/check.h')

# What only judgement reads of a machine.
libinfo_sources += files(
  '../model/device-health.c',
  '../model/host-health.c',
  '../model/netdev.c',
  '../model/pci.c',
  '../model/setting.c',
)

libinfo_sources += files(
  'check-access.c',
  'check-counters.c',
  'check-device.c',
  'check-gid.c',
  'check-link.c',
  'check-list.c',
  'check-network.c',
  'check-pcie.c',
  'check-rate.c',
  'check.c',
  'checks.c',
  'common.c',
  'device-list.c',
  'fabric.c',
  'nccl.c',
  'node.c',
  'options.c',
  'pci-tree.c',
  'predict.c',
  'stack.c',
  'tables.c',
  'topology.c',
  'ucx.c',
)
