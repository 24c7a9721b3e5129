# Programs that the bats files run, as $BUILD/tests/tools/NAME.
foreach file : tools_files
  executable(file.split('.')[0], file, dependencies: internals)
endforeach
