# frozen_string_literal: true

require_relative 'helper'

class StoreTest < RawopsTest
  def test_values_outlive_the_store
    Store.open(path('store')) { _1.variable(:w, [1, 2], dtype: :int64).assign_add([1, 1]) }

    Store.open(path('store'), read_only: true) do |store|
      assert_equal({ 'w' => [2, 3] }, store.verify.to_h.transform_values(&:value))
      assert_equal [true, nil], [store.key?(:w), store[:absent]]
      assert_raises(NotFoundError) { store.variable(:absent) }
      assert_raises(InvalidArgumentError) { store.variable(:w, dtype: :int32) }
      assert_raises(PermissionDeniedError) { store[:w].assign([0, 0]) }
    end
  end

  def test_processes_lose_no_update
    Store.open(path('store')) do |store|
      count = store.variable('count', 0)
      children = Array.new(2) do
        fork do
          100.times { Rawops.transaction(count) { count.value += 1 } }
          exit!(true)
        end
      end

      assert(children.all? { Process.wait2(_1).last.success? })
      assert_equal 200, count.value
    end
  end

  def test_attaching_and_deleting
    w = Variable.new(1.0)
    table = KeyedVariable.new([1], key_dtype: :string).scatter_add(['a'], 2)
    store = Store.new(path('store')).attach(w:, table:).sync
    store[:w].assign(5)

    assert_equal [5, { 'a' => [2] }], [w.value, store[:table].to_h]
    assert_equal ['table'], store.delete(:w).names
    store.close
    assert_raises(FailedPreconditionError) { table.size }
  end

  def test_names_are_found_and_a_closed_variable_prints
    variable = Store.open(path('store')) do |store|
      store.variable('a', 1).tap { assert_includes store, 'a' }
    end
    assert_match 'int32', variable.inspect
  end
end
