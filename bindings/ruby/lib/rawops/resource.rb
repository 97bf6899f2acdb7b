# frozen_string_literal: true

module Rawops
  # What Variable and KeyedVariable share: a handle to state that the library holds.
  class Resource
    attr_reader :handle, :dtype, :name

    # In a graph, an update gives a copy of the variable whose every use runs this first.
    attr_reader :operation

    # Around the handle of a variable that a model or a store has made.
    # @api private
    def self.wrap(handle, name:, trainable:)
      allocate.tap { _1.send(:adopt, Tensor.wrap(handle), name, trainable) }
    end

    # Whether tapes watch it without being told.
    def trainable? = @trainable

    # The graph that it is part of, or nil in eager mode.
    def graph = (handle.graph if handle.is_a?(Output))

    # The `ro_tensor *` of its handle.
    def to_ptr = handle.to_ptr

    protected

    def follow(operation)
      @operation = operation
    end

    private

    def describe(handle, dtype, name, trainable)
      @handle = handle
      @dtype = dtype
      @name = name
      @trainable = trainable && Dtype.float?(dtype)
    end

    def create(handle, dtype, name, trainable)
      name = handle.is_a?(Output) ? handle.operation.name : EAGER.claim_name(name.to_s, self)
      describe(handle, dtype, name, trainable)
      context.add_to_collection(GraphKeys::TRAINABLE_VARIABLES, self) if trainable?
    end

    def context = graph || EAGER
    def after(operation) = operation ? twin.tap { _1.follow(operation) } : self
    def scatter(op, indices, rows) = after(RawOps.public_send(op, self, indices, operand(rows)))

    # Another object for the same state.
    def twin
      self.class.allocate.tap do |other|
        instance_variables.each { other.instance_variable_set(_1, instance_variable_get(_1)) }
      end
    end

    def initialize_copy(_original)
      raise TypeError, 'a copy of a variable would share its state: use `tensor`, or `items`'
    end

    # A tensor of another dtype is cast, unless that would drop a fraction or overflow.
    def operand(value, dtype = self.dtype)
      tensor = Tensor.convert(value, dtype)
      return tensor if tensor.dtype == dtype

      unless Dtype.same_kind?(tensor.dtype, dtype)
        raise TypeError, "a value of #{tensor.dtype} cannot become #{dtype} without a `cast`"
      end

      narrower?(dtype, tensor.dtype) ? narrow(tensor, dtype) : tensor.cast(dtype)
    end

    def narrower?(one, other)
      one, other = Dtype::INTEGERS.values_at(one, other)
      one && other && !one.cover?(other)
    end

    def narrow(tensor, dtype)
      return Tensor.new(tensor.value, dtype:).reshape(tensor.shape) if tensor.is_a?(Tensor)

      raise TypeError, "a value of #{tensor.dtype} may not fit in #{dtype}, so it needs a `cast`"
    end
  end
end
