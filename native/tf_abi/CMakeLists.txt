# It holds its own copy of the runtime, so that it works under any name and in any folder.
file(GLOB abi_sources CONFIGURE_DEPENDS *.c)

add_library(rawops_tf SHARED ${abi_sources} ${rawops_objects})
target_link_libraries(rawops_tf PRIVATE $<BUILD_INTERFACE:rawops_options>
  Threads::Threads m ${CMAKE_DL_LIBS} $<$<BOOL:${RAWOPS_CBLAS}>:BLAS::BLAS>)
target_link_options(rawops_tf PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-Bsymbolic-functions)
set_target_properties(rawops_tf PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
ship_library(rawops_tf)
