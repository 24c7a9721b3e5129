executable('list-ports', 'list-ports.c', dependencies: librdmainfo_dep)
