# frozen_string_literal: true

require_relative 'helper'

class CollectorTest < RawopsTest
  # These would hold 1,200 MB, and make too few objects to start the collector by their number.
  def test_large_tensors_and_variables_are_collected_in_time
    peak = ruby(<<~RUBY).to_i / 1024
      75.times { Rawops::Variable.new(Rawops::RawOps.fill([1 << 22], 1.0)) }
      puts File.read('/proc/self/status')[/VmHWM:\\s*(\\d+)/, 1]
    RUBY

    assert_includes 1..600, peak
  end

  def test_nothing_is_collected_while_it_is_in_use
    model = Model.load(LINE)
    GC.stress = 1 # A minor collection at every chance.
    y = model.call(x: RawOps.concat_v2([[1.0], [2.0]], 0))['y'].to_a
    GC.stress = false

    assert_equal [3, 5], y
  ensure
    GC.stress = false
  end

  def test_a_variable_outlives_its_model
    w = Thread.new { Model.load(LINE).variables['w'] }.value
    GC.start

    assert_equal 3, w.assign_add(1).value
  end
end
