libinfo_sources += files(
  'adapter.c',
  'channel.c',
  'diagnose.c',
  'exchange.c',
  'flow.c',
  'frame.c',
  'histogram.c',
  'listener.c',
  'loopback.c',
  'memory.c',
  'native.c',
  'partition.c',
  'payload.c',
  'queues.c',
  'record.c',
  'result.c',
  'roles.c',
  'session.c',
  'site.c',
  'stock.c',
  'test.c',
  'transport.c',
)
libinfo_headers += files('../include/rdmainfo/pingpong.h')

# Memory for confidential guests came with rdma-core 64.
if cc.has_function('ibv_reg_buf_mr', dependencies: ibverbs)
  libinfo_arguments += '-DHAVE_IBV_ALLOC_BUF'
endif
