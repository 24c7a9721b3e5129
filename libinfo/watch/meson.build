libinfo_sources += files('change.c', 'devices.c', 'event.c', 'watch.c')
libinfo_headers += files('../include/rdmainfo/watch.h')
