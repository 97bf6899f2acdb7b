# A toolchain for macOS on Arm, from zig, which the variable ZIG may name. It has no emulator.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)

find_program(ZIG zig REQUIRED)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG)
set(CMAKE_C_COMPILER ${ZIG} cc -target aarch64-macos -fno-sanitize=undefined -g0)
set(CMAKE_C_ARCHIVE_CREATE "${ZIG} ar --format=darwin qcs <TARGET> <OBJECTS>")
set(CMAKE_C_ARCHIVE_FINISH "")
set(CMAKE_INSTALL_NAME_TOOL false) # Nothing here needs it, but CMake looks for it.
