# The library as a JavaScript module, once for Node and once for pages. Both have the same
# WebAssembly. The toolchain is native/cmake/wasm.cmake.
cmake_minimum_required(VERSION 3.19)
project(rawops_js LANGUAGES C)

add_subdirectory(../../native native)

# Only the functions that the binding calls are exported, so the linker drops the rest.
file(GLOB binding CONFIGURE_DEPENDS src/*.ts)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${binding})
set(exports _malloc _free _mallinfo)
foreach(source ${binding})
  file(READ ${source} text)
  string(REGEX MATCHALL "_ro_[a-z0-9_]+" names "${text}")
  list(APPEND exports ${names})
endforeach()
list(REMOVE_DUPLICATES exports)
list(SORT exports)
list(JOIN exports "," exports)

file(CONFIGURE OUTPUT empty.c CONTENT "")
foreach(system node web)
  add_executable(${system} ${PROJECT_BINARY_DIR}/empty.c)
  set_target_properties(${system} PROPERTIES OUTPUT_NAME rawops RUNTIME_OUTPUT_DIRECTORY ${system}.out)
  target_link_libraries(${system} PRIVATE rawops)
  target_link_options(${system} PRIVATE --no-entry -sEXPORT_ES6 -sINCOMING_MODULE_JS_API=[]
    -sEXPORTED_FUNCTIONS=${exports} -sEXPORTED_RUNTIME_METHODS=FS,HEAPU8,HEAP32,HEAP64)

  # conda-forge pairs Emscripten with an older Binaryen, which a link at -O1 does not run.
  target_link_options(${system} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

target_link_options(node PRIVATE -sENVIRONMENT=node)
target_link_options(web PRIVATE -sENVIRONMENT=web,worker -sNODERAWFS=0)
