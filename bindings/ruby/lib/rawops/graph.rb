# frozen_string_literal: true

module Rawops
  # Ops that a Session runs later. Within `as_default`, each op adds an Operation here.
  class Graph
    include ExecutionContext

    class << self
      # Where ops go in graph mode.
      attr_reader :default

      def reset_default = @default = new
    end

    attr_reader :to_ptr

    def initialize
      @to_ptr = Native.ro_graph_new
      @collections = Hash.new { |all, key| all[key] = [] }
    end

    def eager? = false
    def inspect = "#<#{self.class} of #{Native.ro_graph_num_nodes(self)} operations>"

    def collection(key) = @collections[key].dup
    def add_to_collection(key, item) = @collections[key] << item

    def operations = Array.new(Native.ro_graph_num_nodes(self)) { operation_at(_1) }
    def operation(name) = Operation.new(self, Native.ro_graph_find(self, name.to_s))

    # An input to feed. A dimension of nil, or a shape of nil, is open.
    def placeholder(dtype, shape: nil, name: nil)
      as_default { RawOps.placeholder(dtype:, shape:, name:) }
    end

    # An operation that runs the initializers of all the variables so far.
    def global_variables_initializer
      initializers = collection(GraphKeys::GLOBAL_VARIABLES).filter_map(&:initializer)
      control_dependencies(*initializers) { RawOps.no_op(name: 'init') }
    end

    # Whenever an operation of the block runs, these operations, outputs or updates run first.
    def control_dependencies(*earlier, &)
      outer = controls
      Thread.current[:rawops_controls] = outer + earlier.flatten.map { operation_of(_1) }
      as_default(&)
    ensure
      Thread.current[:rawops_controls] = outer
    end

    # @api private
    def execute(call, inputs, name:, after:)
      node = Native.ro_graph_add(self, call, name&.to_s, Native::Pointers.new(inputs), inputs.size)
      (controls + after).each { Native.ro_node_add_control_input(node, _1) if _1.graph == self }

      operation = Operation.new(self, node)
      operation.outputs.then { _1.empty? ? operation : _1 }
    end

    # @api private
    def operation_at(id) = Operation.new(self, Native.ro_graph_node(self, id))

    private

    def controls = Thread.current[:rawops_controls] || []

    def operation_of(item)
      operation = item.operation if item.respond_to?(:operation)
      return operation if operation&.graph == self

      raise ArgumentError, "#{item.inspect} is no operation, output or update of this graph"
    end

    reset_default
  end
end
