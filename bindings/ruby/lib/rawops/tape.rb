# frozen_string_literal: true

module Rawops
  # Records ops, in eager mode or in a graph, and differentiates them.
  #
  #   tape = Tape.new
  #   loss = tape.record { (w * w).sum }
  #   w.assign_sub(tape.gradient(loss, w) * 0.1)
  class Tape
    attr_reader :to_ptr

    class << self
      # The tapes that record on this thread. The library knows nothing of fibers.
      # @api private
      def recording
        thread = Thread.current
        thread.thread_variable_get(:rawops_tapes) || thread.thread_variable_set(:rawops_tapes, [])
      end

      # @api private
      def notice(variable)
        recording.each { _1.watch(variable) if _1.graph == variable.graph } if variable.trainable?
      end
    end

    # The graph whose ops it records, or nil.
    attr_reader :graph

    def initialize
      @context = ExecutionContext.current
      @graph = @context unless @context.eager?
      @to_ptr = Native.ro_tape_new(@graph)
    end

    # Records this thread's ops while the block runs, and gives the block's result.
    def record
      raise FailedPreconditionError, 'the tape is already recording' if @recording

      begin
        @recording = Tape.recording << self
        Native.ro_tape_begin(self)
        yield self
      ensure
        Native::Functions.ro_tape_end(self) # It only fails if an interrupt came before the begin.
        Tape.recording.delete(self)
        @recording = nil
      end
    end

    # Trainable variables are watched by themselves. Tensors and other variables need this.
    def watch(*sources) = tap { sources.flatten.each { Native.ro_tape_watch(self, check(_1)) } }

    # The gradient of the sum of `target` for a source, or for an array or a hash of them. Each is a
    # tensor, or IndexedSlices if only rows were read, or nil if the target does not depend on it.
    def gradient(target, sources)
      case sources
      when Array then gradients(target, sources)
      when Hash then sources.keys.zip(gradients(target, sources.values)).to_h
      else gradients(target, [sources]).first
      end
    end

    # Forgets what it has watched and recorded, which frees those values.
    def reset = tap { Native.ro_tape_reset(self) }

    private

    def check(item)
      case item
      when Tensor, Output, Resource then item
      else raise TypeError, "a tape takes tensors and variables, not #{item.inspect}"
      end
    end

    def gradients(target, sources)
      count = sources.size
      targets = Native::Pointers.new([check(target)])
      wanted = Native::Pointers.new(sources.map { check(_1) })
      values = nil
      indices = Native.collect(count) do |rows|
        values = Native.collect(count) do |results|
          Native.ro_tape_gradient(self, @context, targets, nil, 1, wanted, count, results, rows)
        end
      end
      sources.zip(values, indices).map { result_for(*_1) }
    end

    def result_for(source, values, indices)
      return values && wrap(values) unless indices

      IndexedSlices.new(wrap(values), wrap(indices), source.shape)
    end

    def wrap(handle) = graph ? Output.new(graph, handle) : Tensor.wrap(handle)
  end
end
