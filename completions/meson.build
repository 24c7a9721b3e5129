datadir = get_option('datadir')

install_data(
  'rdmainfo.bash',
  rename: 'rdmainfo',
  install_dir: datadir / 'bash-completion/completions',
)
install_data('_rdmainfo', install_dir: datadir / get_option('zsh_completions'))
install_data('rdmainfo.fish', install_dir: datadir / 'fish/vendor_completions.d')
