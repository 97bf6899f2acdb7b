# frozen_string_literal: true

module Rawops
  # Two wrappers of one part of a graph are equal.
  module GraphPart
    attr_reader :graph, :to_ptr

    def initialize(graph, handle)
      @graph = graph
      @to_ptr = handle
    end

    def ==(other) = other.instance_of?(self.class) && to_ptr.address == other.to_ptr.address
    alias eql? ==
    def hash = to_ptr.address.hash
  end
  private_constant :GraphPart

  # A node of a Graph.
  class Operation
    include GraphPart

    def name = Native.ro_node_name(self)
    def op_type = Native.ro_op_name(Native.ro_call_op(Native.ro_node_call(self)))
    def operation = self
    def inspect = "#<#{self.class} #{name} #{op_type}>"

    def inputs
      Array.new(Native.ro_node_num_inputs(self)) do |index|
        Output.new(graph, Native.ro_node_input(self, index))
      end
    end

    def outputs
      Array.new(Native.ro_node_num_outputs(self)) do |index|
        Output.new(graph, Native.ro_node_output(self, index))
      end
    end
  end

  # What an Operation gives: a tensor that has a value only in a Session's run.
  class Output
    include GraphPart
    include Operators

    def operation = Operation.new(graph, Native.ro_tensor_node(self))
    def name = "#{operation.name}:#{Native.ro_tensor_output_index(self)}"
    def dtype = Dtype::NAMES.fetch(Native.ro_tensor_dtype(self))
    def to_tensor = self
    def inspect = "#<#{self.class} #{name} #{dtype} #{shape.inspect}>"

    # It has nil for a dimension that is not known, and is nil if the rank is not.
    def shape = Native.shape { |dims, rank| Native.ro_tensor_static_shape(self, dims, rank) }

    # The operations that take it.
    def consumers
      ids = Enumerator.produce(-1) { Native.ro_tensor_next_consumer(self, _1) }
      ids.lazy.drop(1).take_while { _1 >= 0 }.map { graph.operation_at(_1) }.to_a
    end
  end
end
