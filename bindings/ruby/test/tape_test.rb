# frozen_string_literal: true

require_relative 'helper'

class TapeTest < RawopsTest
  def setup
    super
    @tape = Tape.new
  end

  def test_trainable_variables_are_watched
    w = Variable.new([1.0, 2.0])
    frozen = Variable.new(3.0, trainable: false)
    loss = @tape.record { (w * w * frozen).sum }
    gradients = @tape.gradient(loss, { w:, frozen: })

    assert_equal [[6, 12], nil], [gradients[:w].to_a, gradients[:frozen]]
    assert_equal [6, 12], @tape.gradient(loss, w).to_a
    assert_nil @tape.reset.gradient(loss, w)
  end

  def test_a_second_derivative
    x = Tensor.new(2.0)
    inner = Tape.new.watch(x)
    slope = @tape.watch(x).record { inner.gradient(inner.record { x**3 }, x) }

    assert_equal [12, 12], [slope.value, @tape.gradient(slope, x).value]
  end

  def test_the_gradient_of_rows_is_sparse
    table = Variable.new([[1.0], [2.0], [3.0]])
    gradient = @tape.gradient(@tape.record { table.sparse_read([2, 2]) }, table)

    assert_equal [[0], [0], [2]], gradient.to_a
    assert_equal [[1], [1], [3]], (gradient + 1).to_a
    assert [gradient * 2, 2 * gradient, gradient / 2, -gradient].all?(IndexedSlices)
    assert_equal [[1], [2], [2]], table.assign_sub(0.5 * gradient).value
  end

  def test_an_exception_ends_the_recording
    w = Variable.new(1.0)

    assert_raises(FailedPreconditionError) { @tape.record { @tape.record { w * 2 } } }
    assert_nil @tape.gradient(w * 2, w)
    assert_equal 2, @tape.gradient(@tape.record { w * 2 }, w).value
  end

  def test_another_thread_is_not_recorded
    w = Variable.new(1.0)

    assert_nil @tape.gradient(@tape.record { Thread.new { w * 2 }.value }, w)
  end

  def test_only_tensors_and_variables_have_gradients
    assert_refused(TypeError, 'not 1.0') { @tape.watch(1.0) }
    assert_refused(TypeError, 'not 2.0') { @tape.gradient(2.0, Variable.new(1.0)) }
  end
end
