# How all of our C is compiled.
add_library(rawops_options INTERFACE)
target_compile_definitions(rawops_options INTERFACE _GNU_SOURCE RO_VERSION="${PROJECT_VERSION}")
target_compile_options(rawops_options INTERFACE
  -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
  -fvisibility=hidden
  -fwrapv              # Integer ops wrap around.
  -fno-strict-aliasing # Buffers are reused under other dtypes.
  -ffp-contract=off    # A loop's vector part and its tail must give the same bits.
  -fno-math-errno -fno-trapping-math)

# RO_INDEPENDENT only allows vectors. clang would warn of each such loop that has to call libm.
target_compile_options(rawops_options INTERFACE $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)

if(RAWOPS_WERROR)
  target_compile_options(rawops_options INTERFACE -Werror)
endif()

if(RAWOPS_SANITIZE)
  target_compile_definitions(rawops_options INTERFACE RO_SANITIZED)
  target_compile_options(rawops_options INTERFACE
    -fsanitize=${RAWOPS_SANITIZE} -fno-sanitize-recover=all -g1 -O1)
  target_link_options(rawops_options INTERFACE -fsanitize=${RAWOPS_SANITIZE})
endif()

# BLA_VENDOR chooses among several libraries. Their threads and their rounding are their own.
if(RAWOPS_CBLAS)
  find_package(BLAS REQUIRED)
  find_path(RAWOPS_CBLAS_HEADERS cblas.h PATH_SUFFIXES openblas blis REQUIRED)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/src/kernels/matmul.c
    PROPERTIES COMPILE_DEFINITIONS RO_CBLAS INCLUDE_DIRECTORIES ${RAWOPS_CBLAS_HEADERS})
  target_link_libraries(rawops_options INTERFACE BLAS::BLAS)
endif()
