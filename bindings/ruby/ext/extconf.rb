# frozen_string_literal: true

# Builds the C library with CMake, which gets the arguments after `--`:
#
#   gem install rawops.gem -- -DRAWOPS_FAMILIES=core
require 'etc'
require 'ffi'
require 'fileutils'

ROOT = File.expand_path('../../..', __dir__)
BUILD = File.join(ROOT, 'build/gem')
LIBRARY = FFI.map_library_name('rawops')

def cmake(*arguments)
  case system('cmake', *arguments, chdir: ROOT)
  when nil then abort 'rawops needs CMake 3.18 or later. On Debian: apt-get install cmake'
  when false then abort 'rawops could not build its C library. The reason is above.'
  end
end

cmake '-S', 'native', '-B', BUILD, '-DRAWOPS_TESTS=OFF', *ARGV
cmake '--build', BUILD, '--target', 'rawops',
      '--parallel', ENV.fetch('CMAKE_BUILD_PARALLEL_LEVEL', Etc.nprocessors.to_s)

FileUtils.install(File.join(BUILD, LIBRARY), File.expand_path("../lib/rawops/#{LIBRARY}", __dir__))
FileUtils.rm_r(BUILD)

# RubyGems runs make next, for which nothing is left to do.
File.write('Makefile', "all install clean:\n")
