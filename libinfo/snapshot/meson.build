libinfo_sources += files(
  'document.c',
  'gather.c',
  'index.c',
  'input.c',
  'load.c',
  'nodeset.c',
  'read.c',
  'write.c',
)
