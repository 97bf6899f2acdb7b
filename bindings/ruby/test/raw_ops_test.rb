# frozen_string_literal: true

require_relative 'helper'

class RawOpsTest < RawopsTest
  def test_every_op_has_the_name_that_it_has_in_python
    ops = source('rawops/_ops.py').scan(/^def ([a-z]\w*?)_?\(/).flatten

    assert_operator ops.size, :>, 400
    assert_empty ops.map(&:to_sym) - RawOps.singleton_methods
  end

  def test_attrs_of_each_kind
    assert_equal [[5]], RawOps.mat_mul([[1.0, 2.0]], [[1, 2]], transpose_b: true).to_a
    assert_equal [-1], RawOps.leaky_relu([-2.0], alpha: 0.5).to_a
    assert_equal [2], RawOps.squeeze([[[1, 2]]], squeeze_dims: [0, 1]).shape
    assert_equal 'a-b', RawOps.string_join(%w[a b], separator: '-').value
    assert_equal [1], RawOps.const(value: [1], dtype: :int32).to_a
    assert_equal [1], RawOps.ensure_shape([1], shape: [nil]).to_a
  end

  def test_outputs_are_nil_or_a_tensor_or_an_array
    assert_nil RawOps.no_op
    assert_equal [[7, 9], [0, 1, 0]], RawOps.unique([7, 9, 7]).map(&:to_a)
    assert_equal [[1, 2]], RawOps.split(0, [1, 2], num_split: 1).map(&:to_a)
    assert_equal [1, 'a'], RawOps.identity_n([1, 'a']).map(&:value)
  end

  def test_values_take_the_dtype_that_the_op_needs
    wide = Variable.new([1], dtype: :float64)
    RawOps.resource_apply_gradient_descent(wide, 0.1, [1])

    assert_equal [0.9], wide.value
    assert_equal [0.1, 0.9], RawOps.concat_v2([[0.1], wide], 0).to_a
    assert_equal [1, 2], [RawOps.mul(2, 0.5).value, RawOps.sqrt(4).value]
    assert_equal :int8, RawOps.neg(1, T: :int8).dtype
  end

  def test_bad_calls_are_explained
    assert_refused(ArgumentError, '(x, y), but got 1') { RawOps.mul(1) }
    assert_refused(ArgumentError, 'no attr fast') { RawOps.mul(1, 2, fast: true) }
    assert_refused(TypeError, 'takes Integer, not 0.5') { RawOps.pack([1], axis: 0.5) }
    assert_refused(TypeError, 'an array as values') { RawOps.pack(1) }
  end

  def test_a_status_becomes_an_exception
    error = assert_raises(InvalidArgumentError) { RawOps.add_v2([1, 2], [1, 2, 3]) }

    assert_equal [3, Error], [error.code, error.class.superclass]
    assert_match 'AddV2', error.message
  end
end
