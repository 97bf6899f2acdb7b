# frozen_string_literal: true

require_relative 'helper'

class ThreadsTest < RawopsTest
  def setup
    super
    @v = Variable.new(0)
  end

  # Starts a thread, and comes back once it waits or has ended.
  def waiting(&) = Thread.new(&).tap { Thread.pass until _1.stop? }

  def test_threads_lose_no_update
    Array.new(4) { Thread.new { 200.times { @v.assign_add(1) } } }.each(&:join)

    assert_equal 800, @v.value
  end

  # If the wait kept Ruby's lock, the transaction could never end.
  def test_a_wait_lets_other_threads_run
    Rawops.transaction(@v) { waiting { @v.assign_add(1) }.tap { @v.assign(10) } }.join

    assert_equal 11, @v.value
  end

  def test_a_wait_can_be_killed_or_time_out
    Rawops.transaction(@v) do
      waiting { @v.assign_add(1) }.kill.join
      Thread.new { assert_raises(Timeout::Error) { Timeout.timeout(0.01) { @v.assign(2) } } }.join
    end

    assert_equal 0, @v.value
  end

  def test_ctrl_c_stops_a_wait
    assert_equal "stopped\n", ruby(<<~RUBY)
      trap('INT', 'DEFAULT')
      v = Rawops::Variable.new(0)
      held = Queue.new
      Thread.new do
        Rawops.transaction(v) do
          held << true
          Thread.pass until held.empty? && Thread.main.stop?
          Process.kill('INT', Process.pid)
          sleep
        end
      end
      begin
        held.pop
        v.assign_add(1)
      rescue Interrupt
        puts 'stopped'
      end
    RUBY
  end

  def test_an_interrupt_just_after_a_transaction_begins_leaves_nothing_locked
    interrupt = TracePoint.new(:call) { raise Interrupt if _1.method_id == :adopt }

    assert_raises(Interrupt) { interrupt.enable { Rawops.transaction(@v) { flunk } } }
    assert_equal 1, Thread.new { Rawops.transaction(@v, timeout: 0) { @v.assign(1).value } }.value
  end
end
