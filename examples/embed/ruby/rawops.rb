# frozen_string_literal: true

require_relative 'library'
require_relative 'ops'

# A small binding: tensors, variables, every raw op, and checkpoints.
module RawOps
  PACKING = { float32: 'f*', float64: 'd*', int32: 'l*', int64: 'q*', bool: 'C*' }.freeze

  # What tensors and variables share.
  module Operators
    def +(other) = Ops.add_v2(self, other)
    def -(other) = Ops.sub(self, other)
    def *(other) = Ops.mul(self, other)
    def /(other) = Ops.real_div(self, other)
    def **(other) = Ops.pow(self, other)
    def -@ = Ops.neg(self)
    def coerce(number) = [Tensor.from(number, dtype), self]
    def inspect = "#<#{self.class} #{dtype}: #{value.inspect}>"
  end

  # An immutable array.
  class Tensor
    include Operators
    attr_reader :pointer

    class << self
      # From a tensor, a variable, a number, true, false, or nested arrays of those.
      def from(value, dtype = nil)
        return value.to_tensor if value.is_a?(Operators)

        items = [value].flatten
        dtype ||= dtype_of(items)
        dims = shape_of(value)
        data = pack(items, dtype)
        new(Library.ro_tensor_from_data(DTYPES.fetch(dtype), Library.array(:int64, dims), dims.size,
                                        data, data.bytesize))
      end

      private

      def dtype_of(items)
        return :bool if [true, false].include?(items.first)

        items.any? && items.all?(Integer) ? :int32 : :float32
      end

      def shape_of(value)
        return [] unless value.is_a?(Array)

        inner = value.map { shape_of(_1) }.uniq
        raise ArgumentError, 'the arrays are ragged' if inner.size > 1

        [value.size, *inner.first]
      end

      def pack(items, dtype)
        packing = PACKING.fetch(dtype)
        items = items.map { { true => 1, false => 0 }.fetch(_1) } if dtype == :bool
        data = items.pack(packing)
        return data if dtype.start_with?('float') || data.unpack(packing) == items

        raise ArgumentError, "#{dtype} cannot hold #{items}"
      end
    end

    def initialize(pointer)
      @pointer = pointer
    end

    def to_tensor = self
    def dtype = DTYPES.key(Library.ro_tensor_dtype(pointer))
    def shape = Library.ro_tensor_dims(pointer).read_array_of_int64(Library.ro_tensor_rank(pointer))

    # A number, true, false, or nested arrays of those.
    def value
      packing = PACKING.fetch(dtype)
      buffer = FFI::MemoryPointer.new([0].pack(packing).bytesize * shape.reduce(1, :*))
      Library.ro_tensor_copy_to(pointer, buffer, buffer.size)

      items = buffer.read_bytes(buffer.size).unpack(packing)
      nest(dtype == :bool ? items.map(&:positive?) : items, shape)
    end

    private

    def nest(items, dims)
      dims.empty? ? items.shift : Array.new(dims.first) { nest(items, dims.drop(1)) }
    end
  end

  # A value that changes. Each update is atomic.
  class Variable
    include Operators
    attr_reader :handle, :dtype

    # Without a value, it needs a dtype and starts uninitialized.
    def initialize(value = nil, dtype: nil)
      value = Tensor.from(value, dtype) unless value.nil?
      @dtype = dtype || value&.dtype || raise(ArgumentError, 'a variable needs a value or a dtype')
      @handle = Ops.var_handle_op(dtype: @dtype, shape: value&.shape || [])
      self.value = value if value
    end

    def to_tensor = Ops.read_variable_op(self, dtype: dtype)
    def value = to_tensor.value
    def initialized? = Ops.var_is_initialized_op(self).value

    def value=(value)
      Ops.assign_variable_op(self, Tensor.from(value, dtype))
    end

    def assign_add(amount) = tap { Ops.assign_add_variable_op(self, Tensor.from(amount, dtype)) }
    def assign_sub(amount) = tap { Ops.assign_sub_variable_op(self, Tensor.from(amount, dtype)) }
  end

  # The tensors of a checkpoint, by name.
  def self.load(path)
    checkpoint = Library.ro_checkpoint_open(path)
    names = Array.new(Library.ro_checkpoint_count(checkpoint)) do |index|
      Library.ro_checkpoint_name(checkpoint, index)
    end
    names.to_h { [_1, Tensor.new(Library.ro_checkpoint_read(Library::CONTEXT, checkpoint, _1))] }
  end
end
