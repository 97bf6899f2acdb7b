# Each test_*.c is a program that uses only the public header, or TensorFlow's C ABI.
file(GLOB tests CONFIGURE_DEPENDS test_*.c)
if(NOT WIN32)
  list(FILTER tests EXCLUDE REGEX "/test_windows.c$")
endif()

# These need a feature throughout. On a system that lacks it, ctest lists them as skipped.
set(needs_THREADS test_histories test_independence test_sharing test_threads)
set(needs_FORK test_fork test_tf_abi_fork)
set(needs_STORES test_store_kills test_store_load test_store_power)
set(needs_PLUGINS test_plugins)

foreach(feature ${os_lacks})
  foreach(name ${needs_${feature}})
    list(REMOVE_ITEM tests ${CMAKE_CURRENT_SOURCE_DIR}/${name}.c)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped without ${feature}: ${name}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  endforeach()
endforeach()

add_library(allocator OBJECT allocator.c)
target_link_libraries(allocator PRIVATE rawops_options)

foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE rawops allocator rawops_options ${os_libraries})
  target_compile_definitions(${name} PRIVATE FILES="${PROJECT_SOURCE_DIR}/../tests/files")
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()

target_link_libraries(test_tf_abi_memory PRIVATE rawops_tf_objects)
if(TARGET test_tf_abi_fork)
  target_include_directories(test_tf_abi_fork PRIVATE ${PROJECT_SOURCE_DIR}/tf_abi)
  target_link_libraries(test_tf_abi_fork PRIVATE rawops_tf)
  set_tests_properties(test_tf_abi_fork PROPERTIES SKIP_RETURN_CODE 77)
endif()

# The plugins that test_plugins loads. They link against nothing.
if(TARGET test_plugins)
  foreach(name scale_by moving_average)
    add_library(${name} SHARED ${PROJECT_SOURCE_DIR}/../examples/custom_op/${name}.c)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(${name} PRIVATE rawops_options)
    string(TOUPPER ${name} macro)
    target_compile_definitions(test_plugins PRIVATE ${macro}_PATH="$<TARGET_FILE:${name}>")
    add_dependencies(test_plugins ${name})
  endforeach()
endif()

# It prints what calls to TensorFlow's C ABI give. The peer tests run it on TensorFlow too.
file(GLOB probe_sources CONFIGURE_DEPENDS tf_abi/*.c)
add_executable(tf_abi_probe ${probe_sources})
target_include_directories(tf_abi_probe PRIVATE ${PROJECT_SOURCE_DIR}/tf_abi)
target_link_libraries(tf_abi_probe PRIVATE rawops_tf rawops_options)
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
set(compare "diff --strip-trailing-cr")
if(PLUGINS IN_LIST os_lacks)
  string(APPEND compare " --ignore-matching-lines 'no such library'")
endif()
add_test(NAME test_tf_abi COMMAND sh -c "${emulator} \"$0\" >probed.txt && ${compare} \"$1\" probed.txt"
  $<TARGET_FILE:tf_abi_probe> ${CMAKE_CURRENT_SOURCE_DIR}/tf_abi/expected.txt)

if(CMAKE_CROSSCOMPILING_EMULATOR AND TARGET test_fork)
  target_compile_definitions(test_fork PRIVATE EMULATED)
endif()

# It traps each instruction that writes, and the C library's `rep movsb` would trap for each byte.
set_tests_properties(test_store_kills PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
  GLIBC_TUNABLES=glibc.cpu.x86_rep_movsb_threshold=0x100000:glibc.cpu.x86_rep_stosb_threshold=0x100000)
