# frozen_string_literal: true

module Rawops
  # Runs a Graph, and holds the values of its variables.
  class Session
    attr_reader :graph, :to_ptr

    # With a block, it closes the session afterwards and gives the block's result.
    def self.open(graph = nil)
      session = new(graph)
      return session unless block_given?

      begin
        yield session
      ensure
        session.close
      end
    end

    def initialize(graph = nil)
      @graph = graph || ExecutionContext.current.then { _1.eager? ? Graph.default : _1 }
      @to_ptr = Native.ro_session_new(@graph)
    end

    # Runs what `fetches` depend on, and gives their values in the same arrays and hashes. An
    # operation gives nil, and a variable its value at the end. `feeds` maps outputs to values.
    def run(fetches, feeds = {})
      leaves = []
      map_leaves(fetches) { leaves << fetched(_1) }

      targets, outputs = leaves.partition { _1.is_a?(Operation) }
      values = outputs.zip(execute(feeds, outputs, targets).map { take_value(_1) }).to_h
      map_leaves(fetches) { values[fetched(_1)] }
    end

    # Cancels the runs in progress, and frees the values of the variables.
    def close = Native.ro_session_close(self)

    private

    def map_leaves(tree, &block)
      case tree
      when Array then tree.map { map_leaves(_1, &block) }
      when Hash then tree.transform_values { map_leaves(_1, &block) }
      else yield tree
      end
    end

    def fetched(leaf)
      return leaf if leaf.is_a?(Output) || leaf.is_a?(Operation)

      (leaf.fetched if leaf.is_a?(Resource)) or
        raise TypeError, "a session cannot fetch #{leaf.inspect}"
    end

    def execute(feeds, outputs, targets)
      fed = [feeds.keys, values_for(feeds)].map { Native::Pointers.new(_1) }

      Native.collect(outputs.size) do |results|
        Native.ro_session_run(self, *fed, feeds.size, Native::Pointers.new(outputs), results,
                              outputs.size, Native::Pointers.new(targets), targets.size)
      end
    end

    def values_for(feeds)
      feeds.map do |output, value|
        raise TypeError, "a session cannot feed #{output.inspect}" unless output.is_a?(Output)

        Tensor.convert_now(value, output.dtype)
      end
    end

    # The tensor is released at once, or a variable that shares it would copy at its next update.
    def take_value(handle)
      tensor = Tensor.wrap(handle)
      tensor.dtype == :resource ? take_value(Native.ro_variable_read(tensor)) : tensor.value
    ensure
      handle.free
    end
  end
end
