# Each fuzz_*.c is a libFuzzer target. It needs clang, and RAWOPS_SANITIZE to find anything.
file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)

# The hot loops are checked but not traced, since their branches would only slow the search.
# Comparisons are traced only in the parsers, which look for exact bytes.
target_compile_options(rawops_common PRIVATE
  -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,stack-depth)
file(GLOB parsers ${PROJECT_SOURCE_DIR}/src/io/*.c ${PROJECT_SOURCE_DIR}/src/ops/scanner.c)
set_source_files_properties(${parsers} TARGET_DIRECTORY rawops_common
  PROPERTIES COMPILE_OPTIONS -fsanitize-coverage=trace-cmp)

# Small tensors are cut for threads as large ones are.
target_compile_definitions(rawops_common PRIVATE RO_GRAIN_BYTES=64)

# A series that never settles takes milliseconds for each element, which would pass for a hang.
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/kernels/special.c
  TARGET_DIRECTORY rawops_common PROPERTIES COMPILE_DEFINITIONS RO_MOST_TERMS=200)

add_library(fuzzing OBJECT
  harness.c mutate.c draw.c mend.c program.c replay.c messages.c checkpoints.c windows.c)
target_link_libraries(fuzzing PUBLIC rawops_static rawops_options Threads::Threads m)
target_include_directories(fuzzing PUBLIC ${PROJECT_SOURCE_DIR}/src)

foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzzing)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer
    -Wl,--wrap=clock_gettime,--wrap=pthread_cond_timedwait,--wrap=pthread_create
    -Wl,--wrap=ro_file_open,--wrap=ro_path_make_folder)
  if(NOT name STREQUAL fuzz_model) # Its checkpoints are real, and it does not change them.
    target_link_options(${name} PRIVATE -Wl,--wrap=ro_crc32c)
  endif()
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()

set(abi ${PROJECT_SOURCE_DIR}/tf_abi)
target_sources(fuzz_api_text PRIVATE
  ${abi}/api_text.c ${abi}/blocks.c ${abi}/buffers.c ${abi}/memory.c ${abi}/status.c)
target_include_directories(fuzz_api_text PRIVATE ${abi})
target_compile_options(fuzz_api_text PRIVATE -fsanitize=fuzzer-no-link)

target_compile_definitions(fuzz_model PRIVATE FILES="${PROJECT_SOURCE_DIR}/../tests/files")
