# A toolchain for WebAssembly with SIMD, from the Emscripten on the PATH. Programs run in Node, on
# the machine's own files.
if(NOT RAWOPS_EMSCRIPTEN)
  foreach(name EMSCRIPTEN_ROOT LLVM_ROOT CACHE)
    execute_process(COMMAND em-config ${name} OUTPUT_VARIABLE path
      OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    list(APPEND RAWOPS_EMSCRIPTEN ${path})
  endforeach()
  set(RAWOPS_EMSCRIPTEN "${RAWOPS_EMSCRIPTEN}" CACHE INTERNAL "Emscripten's folders")
endif()

list(GET RAWOPS_EMSCRIPTEN 0 emscripten)
list(GET RAWOPS_EMSCRIPTEN 1 llvm)
list(GET RAWOPS_EMSCRIPTEN 2 cache)
include(${emscripten}/cmake/Modules/Platform/Emscripten.cmake)

# Starting emcc costs more than compiling most files does, so it only links. These are its flags.
set(CMAKE_C_COMPILE_OBJECT "\"${llvm}/clang\" --target=wasm32-unknown-emscripten \
\"--sysroot=${cache}/sysroot\" <DEFINES> <INCLUDES> <FLAGS> -fno-pic -mllvm -disable-lsr \
-mllvm -enable-emscripten-sjlj -o <OBJECT> -c <SOURCE>")
set(CMAKE_C_FLAGS_INIT -msimd128)

# Memory grows to 2 GB. The stack is as large as on Linux, for structures that nest 100 deep.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-sALLOW_MEMORY_GROWTH -sSTACK_SIZE=8MB -sNODERAWFS \
-sDEFAULT_TO_CXX=0 -sAUTO_JS_LIBRARIES=0 -sAUTO_NATIVE_LIBRARIES=0")
