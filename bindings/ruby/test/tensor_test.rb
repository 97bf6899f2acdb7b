# frozen_string_literal: true

require_relative 'helper'

class TensorTest < RawopsTest
  def test_a_dtype_is_inferred
    dtypes = [1, 2**31, 1.5, [1, 2.5], [], [true], 'a'].map { Tensor.new(_1).dtype }

    assert_equal %i[int32 int64 float32 float32 float32 bool string], dtypes
  end

  def test_each_dtype_keeps_its_extremes
    {
      int8: [-128, 127], int16: [-(2**15), 1], int32: [-(2**31), 1], int64: [-(2**63), 1],
      uint8: [255], uint16: [(2**16) - 1], uint32: [(2**32) - 1], uint64: [(2**64) - 1],
      float16: [0.5, 65_504.0], bfloat16: [0.5, 2.0**127], float32: [0.5, Float::INFINITY],
      float64: [0.1, Float::MAX], bool: [true, false], string: ['', "é\0"]
    }.each do |dtype, items|
      tensor = Tensor.new(items, dtype:)

      assert_equal [dtype, items], [tensor.dtype, tensor.to_a]
    end
  end

  def test_shapes_survive
    { 7 => [], [] => [0], [[], []] => [2, 0], [[[1]], [[3]]] => [2, 1, 1] }.each do |value, shape|
      tensor = Tensor.new(value)

      assert_equal [value, shape], [tensor.value, tensor.shape]
    end
    assert_empty RawOps.fill([0, 3], 1).to_a
  end

  def test_strings_are_bytes
    bytes = ["\xFF".b, 'é', 'a'.encode('UTF-16LE')]

    assert_equal bytes.map(&:b), Tensor.new(bytes).to_a.map(&:b)
  end

  def test_bad_values_are_refused
    endless = [].tap { _1 << _1 }

    assert_refused(ArgumentError, 'ragged') { Tensor.new([[1], [2, 3]]) }
    assert_refused(ArgumentError, 'ragged') { Tensor.new([1, [2]]) }
    assert_refused(ArgumentError, 'themselves') { Tensor.new(endless) }
    assert_refused(ArgumentError, 'not :float') { Tensor.new(1, dtype: :float) }
    assert_refused(TypeError, 'cannot hold nil') { Tensor.new([1.0, nil]) }
    assert_refused(TypeError, 'cannot hold 1') { Tensor.new([true, 1]) }
    assert_refused(TypeError, 'cannot hold 0.5') { Tensor.new(0.5, dtype: :int32) }
    assert_refused(RangeError, 'cannot hold 256') { Tensor.new([0, 256], dtype: :uint8) }
    assert_refused(TypeError, 'not one number') { Tensor.new([1, 2]).to_f }
  end

  def test_binary
    tensor = Tensor.from_binary([1, 2].pack('s*'), dtype: :int16, shape: [2, 1])

    assert_equal [[[1], [2]], [1, 2]], [tensor.to_a, tensor.to_binary.unpack('s*')]
    assert_raises(InvalidArgumentError) { Tensor.from_binary('abc', dtype: :int16, shape: [2]) }
  end

  def test_operators_agree_with_ruby
    cases = [[7, -7], [7.5, -7.5]].product(%i[+ - * / % ** div < <= > >=], [2]) +
            [[6, 5]].product(%i[& | ^], [3]) + [[true, false]].product(%i[& | ^], [true, false])

    cases.each do |items, operator, other|
      wanted = items.map { _1.send(operator, other) }

      assert_equal wanted, Tensor.new(items).send(operator, other).to_a
    end
  end

  def test_other_arithmetic
    x = Tensor.new([[1, -2], [3, 4]], dtype: :float64)

    assert_equal [[0, 3], [-2, -3]], (1 - x).to_a
    assert_equal [[-1, -2], [-3, -4]], (-x.abs).to_a
    assert_equal [[-1], [7]], x.matmul([[1], [1]]).to_a
    assert_equal [6, [2, 1]], [x.sum.to_i, x.mean(axis: 0).to_a]
    assert_equal [[[false, true], [true, true]], -6], [(~x.eq(1)).to_a, (~Tensor.new(5)).value]
    assert_equal ['ab'], (Tensor.new(['a']) + Tensor.new('b')).to_a
  end

  def test_subscripts_agree_with_ruby
    items = [10, 11, 12, 13, 14]

    [0, -1, 1..3, 1...3, (2..), (..-2), 1..-1, 0...-1, (0..).step(2), (3..0).step(-1),
     (-1..1).step(-2)].each do |subscript|
      assert_equal items[subscript], Tensor.new(items)[subscript].value, subscript.inspect
    end
    assert_equal [2, 4], Tensor.new([[1, 2], [3, 4]])[true, 1].to_a
    assert_raises(InvalidArgumentError) { Tensor.new(items)[5] }
    assert_refused(TypeError, 'not 1.5') { Tensor.new(items)[1.5] }
  end

  def test_inspect
    assert_equal '#<Rawops::Tensor int32 [2] [1, 2]>', Tensor.new([1, 2]).inspect
    assert_equal '#<Rawops::Tensor float32 [101]>', RawOps.fill([101], 0.0).inspect
  end
end
