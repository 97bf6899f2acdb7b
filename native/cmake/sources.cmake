# Compiles src/, and leaves the object files in rawops_objects.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.c)
file(GLOB hot_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/kernels/hot/*.c)
file(GLOB every_os_source ${PROJECT_SOURCE_DIR}/src/os/*/*.c)
list(REMOVE_ITEM sources ${hot_sources} ${every_os_source})
list(APPEND sources ${os_sources})

# A family of ops is registered just by being there. Those in a subfolder form an optional group.
set(family_folder ${PROJECT_SOURCE_DIR}/src/ops/families)
file(GLOB_RECURSE optional_sources ${family_folder}/*/*.c)
set(core_sources ${sources})
list(REMOVE_ITEM core_sources ${optional_sources})

if(NOT RAWOPS_FAMILIES STREQUAL "all")
  set(sources ${core_sources})
  set(groups ${RAWOPS_FAMILIES})
  list(REMOVE_ITEM groups core)
  list(REMOVE_DUPLICATES groups)

  foreach(group ${groups})
    file(GLOB group_sources ${family_folder}/${group}/*.c)
    if(NOT group_sources)
      message(FATAL_ERROR "RAWOPS_FAMILIES names ${group}, which is no folder of ${family_folder}")
    endif()
    list(APPEND sources ${group_sources})
  endforeach()
endif()

# Writes the families.inc that src/families.c includes.
function(list_families folder)
  set(families "")
  foreach(source ${ARGN})
    file(STRINGS ${source} definitions REGEX "^const ro_op_spec ro_[a-z0-9_]+_ops")
    string(REGEX MATCHALL "ro_[a-z0-9_]+_ops" names "${definitions}")
    foreach(name ${names})
      string(APPEND families "FAMILY(${name})\n")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT ${folder}/families.inc CONTENT "${families}")
endfunction()

# A new file may be built before it has its array, so the list follows each edit.
file(GLOB_RECURSE family_sources ${family_folder}/*.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${family_sources})

list_families(${PROJECT_BINARY_DIR}/generated ${sources})
list_families(${PROJECT_BINARY_DIR}/generated/core ${core_sources})

# An element of these results always takes the same path, so it may use fused multiply-adds.
foreach(name matmul window)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/src/kernels/hot/${name}.c
    PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
endforeach()

set(rawops_objects "")
function(add_objects target)
  add_library(${target} OBJECT ${ARGN})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(${target} PRIVATE rawops_options)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/generated)
  set(rawops_objects ${rawops_objects} $<TARGET_OBJECTS:${target}> PARENT_SCOPE)
endfunction()

# Only the hot loops are worth the size of -O3, and only they are built for each instruction set.
add_objects(rawops_common ${sources})
target_compile_options(rawops_common PRIVATE $<$<CONFIG:Release>:-O2 -ftree-vectorize>)

# Building and reading graphs has no loop that is worth even the size of -O2.
file(GLOB_RECURSE cold_sources ${PROJECT_SOURCE_DIR}/src/graph/*.c ${PROJECT_SOURCE_DIR}/src/graphdef/*.c)
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)

add_objects(rawops_baseline ${hot_sources})
target_compile_definitions(rawops_baseline PRIVATE RO_ISA=baseline)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  target_compile_definitions(rawops_options INTERFACE RO_WIDE_VECTORS)
  set(avx2_flags -mavx2 -mfma)
  set(avx512_flags -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mprefer-vector-width=512)

  foreach(isa avx2 avx512)
    add_objects(rawops_${isa} ${hot_sources})
    target_compile_definitions(rawops_${isa} PRIVATE RO_ISA=${isa} RO_COMMON_DTYPES_ONLY)
    target_compile_options(rawops_${isa} PRIVATE ${${isa}_flags} ${wide_vector_flags})
  endforeach()
endif()

# These loops are flat, so -O3 would only unroll their tails, at much cost in size.
foreach(name activations arithmetic cast logic reduce sort transcendental unary)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/src/kernels/hot/${name}.c PROPERTIES
    COMPILE_OPTIONS "$<$<CONFIG:Release>:-O2;-ftree-vectorize>")
endforeach()
