# A project that uses the installed library both ways.
cmake_minimum_required(VERSION 3.16)
project(consumer C)
find_package(rdmainfo 1.0 REQUIRED COMPONENTS static)

set(example /usr/share/doc/librdmainfo-dev/examples/list-ports.c)
add_executable(shared ${example})
target_link_libraries(shared rdmainfo::rdmainfo)
add_executable(static ${example})
target_link_libraries(static rdmainfo::static)
