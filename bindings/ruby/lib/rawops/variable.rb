# frozen_string_literal: true

module Rawops
  # A tensor that changes. Each update is atomic, and each read is a snapshot.
  #
  #   v = Variable.new([1.0, 2.0])
  #   v.assign_add([1.0, 1.0])
  #   v.value # => [2.0, 3.0]
  class Variable < Resource
    include Operators

    # In a graph, the operation that assigns the initial value. Otherwise nil.
    attr_reader :initializer

    # Without a value it needs a dtype, and starts uninitialized. A `shape` with nil in it lets that
    # dimension change. Variables with the same `shared_name` have the same storage.
    def initialize(initial_value = nil, dtype: nil, shape: nil, shared_name: nil, name: 'Variable',
                   trainable: true)
      super()
      value = first_value(initial_value, dtype)
      @dtype = dtype || value.dtype
      @declared_shape = shape
      check_shape(value) if value

      ExecutionContext.current([value]).as_default do
        create(RawOps.var_handle_op(dtype: @dtype, shape: shape || value&.shape, name:,
                                    shared_name: shared_name || ''), @dtype, name, trainable)
        self.value = value if value
      end
      context.add_to_collection(GraphKeys::GLOBAL_VARIABLES, self)
    end

    # Nested arrays, or for a scalar the element itself. In a graph, the output of a new read.
    def value = graph ? value_handle : peek(&:value)

    # In a graph this builds the assignment, which becomes the initializer.
    def value=(value)
      @initializer = context.as_default { assignment(value, true) }
    end

    # A tensor with the current value. In a graph, the output of a new read.
    def value_handle = RawOps.read_variable_op(self, dtype:)
    alias to_tensor value_handle

    def tensor = graph ? unavailable(:tensor, 'graph') : EAGER.as_default { value_handle }
    def to_a = tensor.to_a
    def to_f = tensor.to_f
    def to_i = tensor.to_i

    # True or false. In a graph, a boolean output.
    def initialized?
      answer = context.as_default { RawOps.var_is_initialized_op(handle) }
      graph ? answer : answer.value
    end

    # It has nil for a dimension that is not known, and is nil if the rank is not.
    def shape
      return Native.shape { |*room| Native.ro_tensor_element_shape(handle, *room) } if graph

      initialized? ? peek(&:shape) : @declared_shape
    end

    # In a graph, the operations that take the handle.
    def consumers = graph ? handle.consumers : unavailable(:consumers, 'eager')
    def outputs = graph ? [value_handle] : unavailable(:outputs, 'eager')

    # Each update gives the variable. In a graph, using or fetching that result runs the update.
    def assign(value, validate_shape: true) = after(assignment(value, validate_shape))

    # A `dtype` is what the value is converted to first.
    def assign_add(value, dtype: nil)
      return scatter_add(value.indices, value.values) if value.is_a?(IndexedSlices) && !dtype

      after(RawOps.assign_add_variable_op(self, operand(dtype ? operand(value, dtype) : value)))
    end

    def assign_sub(value)
      return scatter_sub(value.indices, value.values) if value.is_a?(IndexedSlices)

      after(RawOps.assign_sub_variable_op(self, operand(value)))
    end

    # These touch only the given rows.
    def sparse_read(indices) = RawOps.resource_gather(self, indices, dtype:)
    def scatter_add(indices, rows) = scatter(:resource_scatter_add, indices, rows)
    def scatter_sub(indices, rows) = scatter(:resource_scatter_sub, indices, rows)
    def scatter_update(indices, rows) = scatter(:resource_scatter_update, indices, rows)

    def [](*subscripts) = building? ? super : peek { _1[*subscripts] }

    # The value is broadcast to the slice. `v[0] += 1` is a read and then a write, so not atomic.
    def []=(*subscripts, value)
      unavailable(:[]=, 'graph') if building?

      slice = Subscripts.new(subscripts)
      values = RawOps.broadcast_to(operand(value), self[*subscripts].shape)
      RawOps.resource_strided_slice_assign(self, *slice.inputs, values, **slice.attrs)
    end

    def inspect
      "#<#{self.class} #{name} #{dtype} #{shape.inspect}>"
    rescue Error # Its store is closed.
      "#<#{self.class} #{name} #{dtype}>"
    end
    alias to_s inspect

    # What a session fetches for it.
    # @api private
    def fetched = @updated_value || (handle if graph)

    protected

    def follow(operation)
      super
      @updated_value = value_handle
    end

    private

    def adopt(handle, name, trainable)
      describe(handle, Dtype::NAMES.fetch(Native.ro_variable_dtype(handle)), name, trainable)
    end

    def first_value(value, dtype)
      value = value.call if value.respond_to?(:call)
      raise ArgumentError, 'a variable needs a value or a dtype' if value.nil? && !dtype
      return if value.nil?

      dtype ? operand(value, dtype) : Tensor.convert(value)
    end

    def building? = !ExecutionContext.current([self]).eager?

    def assignment(value, validate_shape)
      value = operand(value)
      check_shape(value) if validate_shape
      RawOps.assign_variable_op(self, value, validate_shape: validate_shape && !open_shape?)
    end

    def open_shape? = @declared_shape&.include?(nil)

    def check_shape(value)
      wanted = @declared_shape
      found = value.shape
      return unless wanted && found
      return if wanted.size == found.size && wanted.zip(found).all? { _1.compact.uniq.size < 2 }

      raise InvalidArgumentError, "the variable has the shape #{wanted}, but the value has #{found}"
    end

    # While a snapshot lives an update has to copy the variable, so this one is released at once.
    def peek
      snapshot = tensor
      yield snapshot
    ensure
      snapshot&.to_ptr&.free
    end

    def unavailable(method, mode)
      raise UnavailableError, "Variable##{method} is not available in #{mode} mode"
    end
  end
end
