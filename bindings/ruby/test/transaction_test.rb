# frozen_string_literal: true

require_relative 'helper'

class TransactionTest < RawopsTest
  def setup
    super
    @a = Variable.new(100)
    @b = Variable.new(0)
  end

  def move(amount) = [@a.assign_sub(amount), @b.assign_add(amount)]
  def values = Rawops.snapshot(@a, @b).map(&:value)

  def test_others_see_all_or_nothing
    seen = Rawops.transaction(@a, @b) do
      move(30)
      [values, Thread.new { values }.value]
    end

    assert_equal [[70, 30], [100, 0], [70, 30]], [*seen, values]
  end

  def test_leaving_early_undoes_it
    assert_raises(FailedPreconditionError) { Rawops.transaction(@a) { move(1) } }
    catch(:out) { Rawops.transaction(@a, @b) { move(1) && throw(:out) } }

    assert_equal [100, 0], values
  end

  def test_an_inner_one_fails_alone
    Rawops.transaction([@a, @b]) do
      move(1)
      assert_raises(ZeroDivisionError) { Rawops.transaction { move(10) && (1 / 0) } }
    end

    assert_equal [99, 1], values
  end

  def test_a_wait_has_a_timeout
    error = Rawops.transaction(@a) do
      Thread.new { assert_raises(Error) { Rawops.transaction(@a, timeout: 0.01) { nil } } }.value
    end

    assert_kind_of DeadlineExceededError, error
  end

  def test_misuse
    assert_raises(ArgumentError) { Rawops.transaction(@a) }
    assert_raises(ArgumentError) { Rawops.transaction(@a, timeout: -1) { nil } }
    assert_raises(TypeError) { Rawops.snapshot(1) }
    assert_raises(UnavailableError) { Graph.new.as_default { Rawops.transaction(@a) { nil } } }
  end
end
