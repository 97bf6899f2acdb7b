# frozen_string_literal: true

require_relative 'helper'

class VariableTest < RawopsTest
  def test_updates_give_the_variable
    v = Variable.new([1.0, 2.0])

    assert_same v, v.assign_add([2, 2]).assign_sub([0.5, 0.5])
    assert_equal [2.5, 3.5], v.value
    v.value = [4, 8]

    assert_equal [-15, -63], (1 - (v**2)).to_a
    assert_equal [:float32, [2], 1, [[4], [8]]], [v.dtype, v.shape, v.rank, v.reshape([2, 1]).to_a]
  end

  def test_a_read_is_a_snapshot
    v = Variable.new([1, 2])
    reads = [v.tensor, v.value_handle, v[0..], v[]]
    v.assign_add([1, 1])

    assert_equal [[1, 2]] * 4, reads.map(&:to_a)
  end

  def test_initial_values
    variables = [0, false, 'a', -> { 2.5 }, Tensor.new(3), Variable.new(4)].map { Variable.new(_1) }

    assert_equal [0, false, 'a', 2.5, 3, 4], variables.map(&:value)
    assert_refused(ArgumentError, 'a value or a dtype') { Variable.new }
  end

  def test_without_a_value_it_takes_the_shape_of_its_first
    v = Variable.new(dtype: :int64)

    assert_equal [false, nil], [v.initialized?, v.shape]
    assert_raises(FailedPreconditionError) { v.value }
    v.value = [2**40]

    assert_equal [true, [1], [2**40]], [v.initialized?, v.shape, v.value]
  end

  def test_the_shape_changes_only_where_it_may
    fixed = Variable.new([1])
    open = Variable.new([[1]], shape: [nil, 1])

    assert_raises(InvalidArgumentError) { fixed.value = [1, 2] }
    assert_equal [2], fixed.assign([1, 2], validate_shape: false).shape
    assert_equal [2, 1], open.assign([[1], [2]]).shape
    assert_refused(InvalidArgumentError, '[nil, 1]') { open.assign([[1, 2]]) }
    assert_raises(InvalidArgumentError) { Variable.new([1], shape: [2]) }
  end

  def test_an_update_casts_within_a_kind
    real = Variable.new(1.0)
    small = Variable.new(1, dtype: :int8)

    assert_equal 5, real.assign_add(Tensor.new(2)).assign_add(2, dtype: :float64).value
    assert_equal 3, small.assign_add(Tensor.new(2)).value
    assert_refused(TypeError, 'float32 cannot become int8') { small.assign(real) }
    assert_raises(TypeError) { small.assign_add(0.5) }
    assert_raises(RangeError) { small.assign(Tensor.new(300)) }
    assert_equal 3, small.value
  end

  def test_rows_and_slices
    v = Variable.new([[0, 0], [0, 0], [0, 0]])
    v.scatter_update([0], [[5, 6]]).scatter_add([1, 1], 1).scatter_sub([2], [[1, 2]])
    v[1.., 0] = 9

    assert_equal [[5, 6], [9, 2], [9, -2]], v.value
    assert_equal [[[9, -2]], 6], [v.sparse_read([2]).to_a, v[0, 1].value]
    assert_raises(InvalidArgumentError) { v.scatter_add([0, 3], 1) }
    assert_equal [5, 6], v[0].to_a
  end

  def test_names
    variables = Array.new(3) { Variable.new(0.0, name: 'twin') }

    assert_equal %w[twin twin_1 twin_2], variables.map(&:name)
    assert_equal '#<Rawops::Variable twin float32 []>', variables.first.inspect
  end

  def test_a_shared_name_shares_storage
    one = Variable.new(1, shared_name: 'shared')
    Variable.new(dtype: :int32, shared_name: 'shared').assign_add(1)

    assert_equal 2, one.value
  end

  def test_collections
    variables = [Variable.new(1.0), Variable.new(1.0, trainable: false), Variable.new(1)]
    context = ExecutionContext.current

    assert_equal variables, variables & context.collection(GraphKeys::GLOBAL_VARIABLES)
    assert_equal variables.take(1), variables & context.collection(GraphKeys::TRAINABLE_VARIABLES)
  end

  def test_what_only_a_graph_has
    v = Variable.new(1)

    assert_nil v.initializer
    assert_equal [:resource, v.handle.to_ptr], [v.handle.dtype, v.to_ptr]
    assert_raises(UnavailableError) { v.consumers }
    assert_raises(UnavailableError) { v.outputs }
  end

  def test_a_copy_never_shares
    v = Variable.new([1.0])
    other = Variable.new(v)
    v.assign([5])

    assert_equal [1], other.value
    assert_refused(TypeError, 'share') { v.dup }
    assert_refused(TypeError, 'share') { KeyedVariable.new([]).clone }
    assert_refused(TypeError, 'already') { Tensor.new(v) }
  end
end
