# frozen_string_literal: true

require_relative 'lib/rawops/version'

# The gem holds the C sources too, so it is built from the root of the repository.
Gem::Specification.new do |spec|
  spec.name = 'rawops'
  spec.version = Rawops::VERSION
  spec.summary = "TensorFlow's variables, raw ops, graphs and SavedModels on a small C library"
  spec.authors = ['The rawops project']

  spec.files = Dir['bindings/ruby/{README.md,{ext,lib}/**/*.rb}',
                   'native/{CMakeLists.txt,{cmake,include,src,tf_abi}/**/*.*}']
  spec.require_paths = ['bindings/ruby/lib']
  spec.extensions = ['bindings/ruby/ext/extconf.rb']

  spec.required_ruby_version = '>= 3.1'
  spec.requirements = ['CMake 3.18 or later', 'a C compiler']
  spec.add_dependency 'ffi', '~> 1.15'
end
