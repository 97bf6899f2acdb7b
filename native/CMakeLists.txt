cmake_minimum_required(VERSION 3.18)
project(rawops VERSION 0.1.0 LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(RAWOPS_TESTS "Build the C tests" ${top_level})
option(RAWOPS_FUZZ "Build the fuzz targets, which need clang" OFF)
option(RAWOPS_WERROR "Treat warnings as errors" OFF)
option(RAWOPS_CBLAS "Give large float matrix products to a system CBLAS" OFF)
set(RAWOPS_FAMILIES all CACHE STRING "The ops to build: all, core, or groups such as images;strings")
set(RAWOPS_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(top_level AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/options.cmake)
include(cmake/systems.cmake)
include(cmake/sources.cmake)
include(cmake/install.cmake)

add_library(rawops ${library_type} ${rawops_objects} ${export_list})
ship_library(rawops)

if(library_type STREQUAL "SHARED")
  add_library(rawops_static STATIC ${rawops_objects})
  set_target_properties(rawops_static PROPERTIES OUTPUT_NAME rawops)
  ship_library(rawops_static)
endif()

# The library that RAWOPS_FAMILIES=core gives, for `make size`. It costs only a link.
add_library(rawops_core ${library_type} EXCLUDE_FROM_ALL
  src/families.c "$<FILTER:${rawops_objects},EXCLUDE,/src/(ops/)?families(/[^/]+/.*|.c.o)$>")
target_include_directories(rawops_core PRIVATE include src ${PROJECT_BINARY_DIR}/generated/core)
target_link_libraries(rawops_core PRIVATE rawops_options ${os_libraries})
target_link_options(rawops_core PRIVATE LINKER:--no-undefined)

add_subdirectory(tf_abi)

if(RAWOPS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(RAWOPS_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
