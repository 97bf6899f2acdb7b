# frozen_string_literal: true

require_relative 'helper'

class GraphTest < RawopsTest
  def setup
    super
    @graph = Graph.new
    @v = @graph.as_default { Variable.new([1.0, 2.0], name: 'v') }
    @session = Session.new(@graph)
  end

  def test_a_variable_needs_its_initializer
    assert_raises(FailedPreconditionError) { @session.run(@v) }
    refute @session.run(@v.initialized?)
    assert_nil @session.run(@v.initializer)
    assert_equal [1, 2], @session.run(@v.value)
  end

  def test_an_update_runs_when_its_result_is_needed
    @session.run(@graph.global_variables_initializer)
    first = @v.assign_add([1, 1])
    second = first.assign_add([10, 10])

    assert_equal [1, 2], @session.run(@v)
    assert_equal({ first: [2, 3], rest: [[12, 13], [12, 13]] },
                 @session.run({ first:, rest: [second, @v] }))
    assert_equal [46, 48], @session.run(second * 2)
  end

  def test_reads_obey_control_dependencies
    @session.run(@v.initializer)
    read = @graph.control_dependencies(@v.assign([5, 5])) { @v + 0 }

    assert_equal [5, 5], @session.run(read)
    assert_raises(ArgumentError) { @graph.control_dependencies(@v) { nil } }
  end

  def test_fetching_a_variable_adds_no_operation
    @session.run(@v.initializer)
    before = @graph.operations
    @session.run(@v)

    assert_equal before, @graph.operations
  end

  def test_setting_the_value_replaces_the_initializer
    @v.value = [7, 8]
    @session.run(@v.initializer)

    assert_equal [7, 8], @session.run(@v)
  end

  def test_feeds
    x = @graph.placeholder(:float64, shape: [nil], name: 'x')

    assert_equal [0.2], @session.run(2 * x, x => [0.1])
    assert_equal [[nil], 'x:0', x.operation], [x.shape, x.name, @graph.operation('x')]
    assert_nil @graph.placeholder(:int32).shape
    assert_raises(InvalidArgumentError) { @session.run(x + 1) }
    assert_raises(TypeError) { @session.run(Variable.new(1)) }
  end

  def test_the_members_of_a_variable
    read = @v.outputs.first

    assert_equal ['v', [2], :float32], [@v.name, @v.shape, @v.dtype]
    assert_equal %w[AssignVariableOp ReadVariableOp], @v.consumers.map(&:op_type)
    assert_equal [@v.handle], read.operation.inputs
    assert_equal 'v_1', Variable.new(read, name: 'v').name
    assert_raises(UnavailableError) { @v.tensor }
    assert_raises(UnavailableError) { @v[0] = 1 }
  end

  def test_each_session_has_its_own_values
    @session.run(@v.initializer)
    closed = Session.open(@graph) { |other| other.tap { refute other.run(@v.initialized?) } }

    assert_refused(FailedPreconditionError, 'closed') { closed.run(@v.initializer) }
  end

  def test_graph_mode
    eager = Variable.new(1)
    Rawops.execution_mode = GRAPH_MODE
    v = Variable.new(2)

    assert_same Graph.default, v.graph
    assert_equal [nil, 4], Session.new.run([v.initializer, v + eager.assign_add(1)])
    assert_equal 2, eager.value
    assert_raises(ArgumentError) { Rawops.execution_mode = :lazy }
  ensure
    Rawops.execution_mode = EAGER_MODE
    Graph.reset_default
  end

  def test_training
    step = @graph.as_default do
      tape = Tape.new
      @v.assign_sub(tape.gradient(tape.record { (@v * @v).sum }, @v) * 0.25)
    end
    @session.run(@v.initializer)

    assert_equal [[0.5, 1], [0.25, 0.5]], Array.new(2) { @session.run(step) }
  end

  def test_an_output_keeps_its_graph_alive
    output = Graph.new.as_default { RawOps.neg(1) }
    GC.start

    assert_equal(-1, Session.new(output.graph).run(output))
  end
end
