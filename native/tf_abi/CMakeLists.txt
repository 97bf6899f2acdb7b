# It holds its own copy of the runtime, so that it works under any name and in any folder.
file(GLOB abi_sources CONFIGURE_DEPENDS *.c)
list(FILTER abi_sources EXCLUDE REGEX "/blocks.c$")

add_library(rawops_tf_objects OBJECT ${abi_sources})
set_target_properties(rawops_tf_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(rawops_tf_objects PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(rawops_tf_objects PRIVATE rawops_options)

add_library(rawops_tf ${library_type} blocks.c $<TARGET_OBJECTS:rawops_tf_objects> ${rawops_objects})
ship_library(rawops_tf)

# Apple's linker has no symbol versions, and binds a library to its own functions anyway.
if(library_type STREQUAL "SHARED" AND NOT APPLE)
  target_link_options(rawops_tf PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-Bsymbolic-functions)
  set_target_properties(rawops_tf PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()
