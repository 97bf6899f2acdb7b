# cmake -B build -DCMAKE_PREFIX_PATH=where/rawops/is/installed && cmake --build build
cmake_minimum_required(VERSION 3.18)
project(counter LANGUAGES CXX)

find_package(rawops 0.1 REQUIRED)
find_package(Threads REQUIRED)

# rawops::rawops is the shared library.
add_executable(counter counter.cpp)
target_compile_features(counter PRIVATE cxx_std_17)
target_link_libraries(counter PRIVATE rawops::rawops_static Threads::Threads)
