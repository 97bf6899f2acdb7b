# What `cmake --install` gives: headers, libraries, a pkg-config file and a CMake package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# Makes a library part of the install and of the package, as rawops::TARGET. A shared one also gets
# a versioned soname, and goes into the wheel. A library built on rawops finds that beside itself.
function(ship_library target)
  add_library(rawops::${target} ALIAS ${target})
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:rawops_options>
    ${os_libraries} $<$<BOOL:${RAWOPS_CBLAS}>:BLAS::BLAS>)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  install(TARGETS ${target} EXPORT rawops COMPONENT rawops)

  get_target_property(type ${target} TYPE)
  if(type STREQUAL SHARED_LIBRARY)
    set_target_properties(${target} PROPERTIES
      VERSION ${PROJECT_VERSION} SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
      BUILD_WITH_INSTALL_RPATH ON)
    if(NOT target STREQUAL "rawops")
      set_target_properties(${target} PROPERTIES INSTALL_RPATH ${beside_itself})
    endif()
    set_property(GLOBAL APPEND PROPERTY RAWOPS_SHARED_LIBRARIES ${target})
  endif()
endfunction()

install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT rawops)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rawops)
configure_file(cmake/rawopsConfig.cmake.in rawopsConfig.cmake @ONLY)
write_basic_package_version_file(rawopsConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT rawops NAMESPACE rawops:: FILE rawopsTargets.cmake
  DESTINATION ${package_folder} COMPONENT rawops)
install(FILES
  ${PROJECT_BINARY_DIR}/rawopsConfig.cmake ${PROJECT_BINARY_DIR}/rawopsConfigVersion.cmake
  DESTINATION ${package_folder} COMPONENT rawops)

# The paths are relative to the file, so `--prefix` works and an install can be moved.
file(RELATIVE_PATH headers_from_libraries
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(REPLACE ";" " " blas_flags "${BLAS_LIBRARIES}")
configure_file(cmake/rawops.pc.in rawops.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/rawops.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT rawops)
