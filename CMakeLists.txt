# The Python package: the library in native/, and the cffi extension that links to it.
cmake_minimum_required(VERSION 3.18)
project(rawops_python LANGUAGES C)

add_subdirectory(native)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

add_custom_command(
  OUTPUT _native.c
  COMMAND Python::Interpreter ${PROJECT_SOURCE_DIR}/build.py _native.c
  DEPENDS build.py native/include/rawops.h)

# cffi's code keeps to Python's stable ABI, so one wheel serves every version.
add_library(_native MODULE ${PROJECT_BINARY_DIR}/_native.c)
target_include_directories(_native PRIVATE rawops/_binding)
target_link_libraries(_native PRIVATE rawops Python::Module)
target_compile_definitions(_native PRIVATE Py_LIMITED_API=0x030A0000)
set_target_properties(_native PROPERTIES PREFIX "" SUFFIX ".abi3.so" INSTALL_RPATH "$ORIGIN")

install(TARGETS _native DESTINATION rawops COMPONENT python)
install(DIRECTORY native/include DESTINATION rawops COMPONENT python)

# What the code that `jit_compile` writes includes.
install(DIRECTORY native/src/os native/src/core native/src/kernels native/src/plugins
  DESTINATION rawops/include/private COMPONENT python FILES_MATCHING REGEX "\\.(h|inc)$")

# A wheel cannot hold links, so each library goes in under its soname alone.
get_property(libraries GLOBAL PROPERTY RAWOPS_SHARED_LIBRARIES)
foreach(library ${libraries})
  install(PROGRAMS $<TARGET_FILE:${library}> RENAME lib${library}.so.0
    DESTINATION rawops COMPONENT python)
endforeach()
