# A project that has a copy of rawops, and builds it as its own part.
cmake_minimum_required(VERSION 3.18)
project(vendored LANGUAGES C)

add_subdirectory(../../native native)
add_executable(train ../../examples/embed/c/train.c)
target_link_libraries(train PRIVATE rawops::rawops)
