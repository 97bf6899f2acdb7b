# frozen_string_literal: true

# The mode and the default graph belong to the process.
module Rawops
  EAGER_MODE = :eager
  GRAPH_MODE = :graph

  @execution_mode = EAGER_MODE

  class << self
    attr_reader :execution_mode

    def execution_mode=(mode)
      unless [EAGER_MODE, GRAPH_MODE].include?(mode)
        raise ArgumentError, "the mode is :eager or :graph, not #{mode.inspect}"
      end

      @execution_mode = mode
    end
  end

  # The collections that a new variable joins.
  module GraphKeys
    GLOBAL_VARIABLES = :variables
    TRAINABLE_VARIABLES = :trainable_variables
  end

  # Where ops go: into a Graph, or to the eager context, which runs them at once.
  module ExecutionContext
    # The innermost `as_default`, else the graph of one of the inputs, else the mode's default.
    def self.current(inputs = [])
      Thread.current[:rawops_context] ||
        inputs.find { _1.respond_to?(:graph) && _1.graph }&.graph ||
        (Rawops.execution_mode == GRAPH_MODE ? Graph.default : EAGER)
    end

    # Sends here the ops that the block makes, and gives its result.
    def as_default
      outer = Thread.current[:rawops_context]
      Thread.current[:rawops_context] = self
      yield self
    ensure
      Thread.current[:rawops_context] = outer
    end
  end

  # Runs each op at once. It keeps no variable alive.
  class EagerContext
    include ExecutionContext

    attr_reader :to_ptr

    def initialize
      @to_ptr = Native.ro_context_new
      @collections = Hash.new { |all, key| all[key] = ObjectSpace::WeakMap.new }
      @suffixes = {}
      @naming = Mutex.new
    end

    def eager? = true
    def inspect = "#<#{self.class}>"

    def collection(key) = @collections[key].keys
    def add_to_collection(key, item) = @collections[key][item] = item

    # @api private
    def execute(call, inputs, **)
      pointers = Native::Pointers.new(inputs)
      count = Native.count(Native.ro_call_num_outputs(call, pointers, inputs.size))
      Tensor.collect(count) { Native.ro_execute(self, call, pointers, inputs.size, _1, count) }
    end

    # The wanted name, or that with a suffix. It is taken for as long as `owner` lives.
    # @api private
    def claim_name(wanted, owner)
      @naming.synchronize do
        name = wanted
        name = "#{wanted}_#{@suffixes[wanted] = @suffixes[wanted].to_i + 1}" while @suffixes[name]
        @suffixes[name] = 0
        ObjectSpace.define_finalizer(owner, forgetter(-name))
        -name
      end
    end

    private

    def forgetter(name) = proc { @suffixes.delete(name) }
  end

  EAGER = EagerContext.new
  private_constant :EAGER, :EagerContext
end
