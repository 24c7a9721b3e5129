foreach file : fuzz_files
  target = file.split('.')[0]
  name = target.substring(5)
  if get_option('fuzz')
    executable(target, file, dependencies: internals,
      c_args: '-fsanitize=fuzzer', link_args: '-fsanitize=fuzzer')
  else
    program = executable('replay-' + name, file, 'replay.c', dependencies: internals)
    test('replay-' + name, program, args: [meson.current_source_dir() / 'seeds' / name],
      env: test_env, suite: 'unit', timeout: 120)
  endif
endforeach
