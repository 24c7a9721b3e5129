libinfo_sources += files(
  'compare.c',
  'difference.c',
  'document.c',
  'gather.c',
  'input.c',
  'load.c',
  'members.c',
  'nodeset.c',
  'read.c',
  'roster.c',
  'tally.c',
  'write.c',
)
