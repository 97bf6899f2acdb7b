# frozen_string_literal: true

require 'minitest/autorun'
require 'timeout'
require 'tmpdir'
require 'rawops'

# What every test has: Rawops's names, a folder of its own, and two models that TensorFlow saved.
class RawopsTest < Minitest::Test
  include Rawops

  ROOT = File.expand_path('../../..', __dir__)

  # y = w * x + b, with w = 2 and b = 1. It has a signature that trains, and tables.
  LINE = File.join(ROOT, 'tests/files/objects_model')

  # y = w * x, with w = [2, 3], from TensorFlow 1.
  OLD_MODEL = File.join(ROOT, 'tests/files/sessions_model')

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_r(@folder)

  def path(name) = File.join(@folder, name)
  def source(name) = File.read(File.join(ROOT, name), encoding: 'UTF-8')

  def assert_refused(kind, words, &)
    assert_match words, assert_raises(kind, &).message
  end

  # Runs a program in a new Ruby, and gives what it prints.
  def ruby(program)
    File.write(path('program.rb'), program)
    command = [RbConfig.ruby, '-I', File.join(ROOT, 'bindings/ruby/lib'), '-rrawops', 'program.rb']
    IO.popen(command, chdir: @folder, err: %i[child out], &:read).tap do |output|
      assert_predicate Process.last_status, :success?, output
    end
  end
end
