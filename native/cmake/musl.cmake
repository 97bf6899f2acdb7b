# A toolchain for Linux with musl, from Debian's musl-tools.
set(CMAKE_C_COMPILER musl-gcc)
