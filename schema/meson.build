# The schema is committed, so that a change shows in review: ninja -C build update-schema
generate_schema = executable('generate', 'generate.c', dependencies: libinfo_internal_dep)
run_target('update-schema', command: [generate_schema, files('frame.json', 'rdmainfo.schema.json')])
install_data('rdmainfo.schema.json', install_dir: get_option('datadir') / 'rdmainfo')
