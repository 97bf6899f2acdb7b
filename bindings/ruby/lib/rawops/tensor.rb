# frozen_string_literal: true

module Rawops
  # An immutable array with a dtype and a shape.
  class Tensor
    include Operators

    HALVES = %i[float16 bfloat16].freeze
    MOST_SHOWN = 100
    private_constant :HALVES, :MOST_SHOWN

    attr_reader :dtype, :to_ptr

    class << self
      # From numbers in row-major order, packed as by Array#pack or Numo::NArray#to_binary.
      def from_binary(bytes, dtype:, shape:)
        dims = Packing.pack(shape, :int64)
        wrap(Native.ro_tensor_from_data(Dtype.number(dtype), dims, shape.size, bytes.to_str,
                                        bytes.bytesize))
      end

      # @api private
      def wrap(handle) = allocate.tap { _1.send(:hold, handle) }

      # As Native.collect, for tensors.
      # @api private
      def collect(count, &) = Native.collect(count, &).map { wrap(_1) }

      # A tensor or a graph's output stays as it is, and a variable is read.
      # @api private
      def convert(value, dtype = nil)
        value.is_a?(Operators) ? value.to_tensor : new(value, dtype:)
      end

      # The same, but never adding to a graph.
      # @api private
      def convert_now(value, dtype = nil) = EAGER.as_default { convert(value, dtype) }
    end

    # From a number, a string, true, false, or nested arrays of those. Unless a dtype is given,
    # floats become :float32, and integers :int32 if they fit.
    def initialize(value, dtype: nil)
      raise TypeError, 'this is a tensor or a variable already' if value.is_a?(Operators)

      items, shape = Packing.flatten(value)
      hold(handle_for(items, shape, dtype || Dtype.infer(items)))
    end

    def shape = Native.ro_tensor_dims(self).read_array_of_int64(rank)
    def rank = Native.ro_tensor_rank(self)
    def size = Native.ro_tensor_size(self)
    def to_tensor = self

    # Nested arrays, or for a scalar the element itself.
    def value = Packing.nest(items, shape)

    def to_a = rank.zero? ? items : value
    def to_f = Float(only_item)
    def to_i = Integer(only_item)

    # The inverse of `from_binary`.
    def to_binary
      buffer = FFI::MemoryPointer.new(byte_size)
      Native.ro_tensor_copy_to(self, buffer, buffer.size)
      buffer.read_bytes(buffer.size)
    end

    def inspect
      shown = size <= MOST_SHOWN && !%i[resource variant].include?(dtype)
      "#<#{self.class} #{dtype} #{shape}#{" #{value.inspect}" if shown}>"
    end
    alias to_s inspect

    protected

    def items
      case dtype
      when :string then strings
      when *HALVES then EAGER.as_default { cast(:float32).items }
      else Packing.unpack(to_binary, dtype)
      end
    end

    private

    def hold(handle)
      @to_ptr = handle
      @dtype = Dtype::NAMES.fetch(Native.ro_tensor_dtype(handle))
      Native::Collector.note_bytes(dtype == :string ? string_bytes : byte_size)
    end

    def byte_size = size * Native.ro_dtype_size(Dtype.number(dtype))
    def string_bytes(lengths = nil) = Native.ro_tensor_string_lengths(self, lengths)

    def handle_for(items, shape, dtype)
      if HALVES.include?(dtype)
        wide = Tensor.wrap(handle_for(items, shape, :float64))
        return EAGER.as_default { wide.cast(dtype).to_ptr }
      end

      number = Dtype.number(dtype)
      bytes = Packing.pack(items, dtype)
      layout = [Native.int64s(shape), shape.size]
      return Native.ro_tensor_from_data(number, *layout, bytes, bytes.bytesize) if dtype != :string

      Native.ro_tensor_from_strings(*layout, Native.int64s(items.map(&:bytesize)), bytes,
                                    bytes.bytesize)
    end

    def strings
      lengths = FFI::MemoryPointer.new(:int64, size)
      text = FFI::MemoryPointer.new(string_bytes(lengths))
      Native.ro_tensor_copy_strings(self, text, text.size)

      offset = 0
      lengths.read_array_of_int64(size).map do |length|
        text.get_bytes((offset += length) - length, length).force_encoding(Encoding::UTF_8)
      end
    end

    def only_item
      size == 1 ? items.first : raise(TypeError, "a tensor of shape #{shape} is not one number")
    end
  end
end
