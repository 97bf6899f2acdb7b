# What differs between systems. Each takes a file of src/os from the first of its folders that has
# one by that name. The C sees each feature as RO_HAS_NAME, which is 0 or 1.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(os_folders linux posix)
  set(os_lacks "")
elseif(WIN32)
  set(os_folders windows posix absent)
  set(os_lacks STORES FORK)
elseif(EMSCRIPTEN)
  set(os_folders wasm posix absent)
  set(os_lacks STORES FORK PLUGINS THREADS)
else()
  set(os_folders posix absent)
  set(os_lacks STORES)
endif()

foreach(feature STORES FORK PLUGINS THREADS)
  if(feature IN_LIST os_lacks)
    target_compile_definitions(rawops_options INTERFACE RO_HAS_${feature}=0)
  else()
    target_compile_definitions(rawops_options INTERFACE RO_HAS_${feature}=1)
  endif()
endforeach()

set(os_sources "")
foreach(folder ${os_folders})
  file(GLOB candidates CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/os/${folder}/*.c)
  foreach(source ${candidates})
    get_filename_component(name ${source} NAME_WE)
    if(NOT os_sources MATCHES "/${name}\\.c(;|$)")
      list(APPEND os_sources ${source})
    endif()
  endforeach()
endforeach()

set(os_libraries m ${CMAKE_DL_LIBS})
if(NOT THREADS IN_LIST os_lacks)
  find_package(Threads REQUIRED)
  list(APPEND os_libraries Threads::Threads)
endif()

# A system that cannot load a plugin cannot load us either.
if(PLUGINS IN_LIST os_lacks)
  set(library_type STATIC)
else()
  set(library_type SHARED)
endif()

# The linker drops the kernels that no chosen family of ops uses.
if(APPLE)
  set(beside_itself @loader_path)
  target_link_options(rawops_options INTERFACE LINKER:-dead_strip)
else()
  set(beside_itself $ORIGIN)
  target_link_options(rawops_options INTERFACE LINKER:--gc-sections)
endif()

if(WIN32)
  # A program finds a DLL in its own folder, and ours need none of the compiler's.
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_options(rawops_options INTERFACE -static)

  # GCC aligns the stack for wide vectors only without unwind tables, and not always then.
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    set(wide_vector_flags -fno-asynchronous-unwind-tables -Wa,-muse-unaligned-vector-move)
  endif()

  # Hidden visibility means nothing to a DLL, so it gets a list.
  set(symbol_list ${PROJECT_SOURCE_DIR}/exported_symbols.txt)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${symbol_list})
  file(READ ${symbol_list} symbols)
  set(export_list ${PROJECT_BINARY_DIR}/rawops.def)
  file(CONFIGURE OUTPUT ${export_list} CONTENT "EXPORTS\n${symbols}")
endif()
