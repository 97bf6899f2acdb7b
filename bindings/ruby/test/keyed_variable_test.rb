# frozen_string_literal: true

require_relative 'helper'

class KeyedVariableTest < RawopsTest
  def test_updates_make_rows_and_reads_do_not
    table = KeyedVariable.new([2], initial: [1, 2])
    table.scatter_add([2**62, -7, -7], 1).scatter_update([5], [[0, 0]]).remove([2**62])

    assert_equal [[3, 4], [1, 2]], table[Tensor.new([-7, 8])].to_a
    assert_equal [2, [true, false]], [table.size.value, table.contains([5, 8]).to_a]
    assert_equal({ -7 => [3, 4], 5 => [0, 0] }, table.to_h)
    assert_equal 1, table.expire(1).value
  end

  def test_eviction_and_admission
    counts = KeyedVariable.new([], key_dtype: :string, dtype: :int32, max_rows: 2, min_count: 2)
    [%w[a b typo], %w[a b c], %w[c a]].each { counts.scatter_add(_1, 1) }

    assert_equal %w[c a], counts.to_h.keys
    assert_raises(TypeError) { counts[[1]] }
  end

  def test_a_random_row_depends_on_the_seed_and_the_key
    rows = [1, 1, 2].map { KeyedVariable.new([4], distribution: :normal, seed: _1)[9].to_a }

    assert_equal [rows[0], rows[2]], rows.uniq
  end

  def test_training
    table = KeyedVariable.new([1], key_dtype: :string, initial: 1)
    tape = Tape.new
    gradient = tape.gradient(tape.record { table[%w[a b a]]**2 }, table)

    assert_equal({ 'a' => [0], 'b' => [0.5] }, table.assign_sub(gradient / 4).to_h)
    assert_raises(TypeError) { gradient.to_a }
  end

  def test_in_a_graph
    table = Graph.new.as_default { KeyedVariable.new([]) }

    assert_equal [2], Session.new(table.graph).run(table.scatter_add([1], 2)[[1]])
  end

  def test_gradients_accumulate
    table = KeyedVariable.new([1])
    first, second = [[1, 2], [2, 3]].map do |keys|
      Tape.new.then { |tape| tape.gradient(tape.record { table[keys] }, table) }
    end
    table.assign_add(first + first - second)

    assert_equal({ 1 => [2.0], 2 => [1.0], 3 => [-1.0] }, table.to_h)
    assert_refused(TypeError, 'IndexedSlices') { table.assign_sub(nil) }
  end
end
