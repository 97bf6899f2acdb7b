# frozen_string_literal: true

# Several variables at one moment.
module Rawops
  class << self
    # Makes the block's updates of these variables one: other threads, and for a Store other
    # processes, see all of them or none. They are undone unless the block runs to its end. It waits
    # up to `timeout` seconds for other transactions, and gives the block's result.
    def transaction(*variables, timeout: nil)
      raise ArgumentError, 'a transaction needs a block' unless block_given?

      handles = handles_of(variables.flatten)
      undoing_open_transaction do
        transaction = Native.ro_transaction_begin(Native::Pointers.new(handles), handles.size,
                                                  Native.seconds(timeout), 0)
        yield.tap { Native.ro_transaction_commit(transaction) }
      end
    end

    # The values that the variables have at one moment, as tensors. It copies nothing.
    def snapshot(*variables)
      handles = handles_of(variables.flatten)
      pointers = Native::Pointers.new(handles)
      Tensor.collect(handles.size) { Native.ro_snapshot(pointers, handles.size, _1) }
    end

    private

    def handles_of(variables)
      unless ExecutionContext.current.eager?
        raise UnavailableError, 'transactions and snapshots are not available in graph mode'
      end

      strays = variables.grep_v(Resource)
      raise TypeError, "#{strays.first.inspect} is no variable" unless strays.empty?

      variables.map(&:handle)
    end

    # Ctrl-C can come between the begin and our getting its handle, so this goes by the depth.
    def undoing_open_transaction
      depth = Native.ro_transaction_depth
      begin
        yield
      ensure
        Native.ro_transaction_unwind(depth) if Native.ro_transaction_depth > depth
      end
    end
  end
end
