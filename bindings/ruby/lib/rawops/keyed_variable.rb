# frozen_string_literal: true

module Rawops
  # A variable with a row for any integer or string key. Updates make rows, and reads never do.
  #
  #   counts = KeyedVariable.new([], key_dtype: :string, dtype: :int32)
  #   counts.scatter_add(%w[to be to], 1)
  #   counts.to_h # => {"to"=>2, "be"=>1}
  class KeyedVariable < Resource
    attr_reader :key_dtype, :row_shape

    # A key without a row reads as `initial`, a number or a row. With `distribution:` :uniform,
    # :normal or :truncated_normal, `scale` times a draw that depends only on `seed:` and the key is
    # added. The other options are `max_rows:`, `min_count:` and `shared_name:`.
    def initialize(row_shape, key_dtype: :int64, dtype: :float32, initial: 0, scale: nil,
                   name: 'KeyedVariable', trainable: true, **options)
      raise ArgumentError, 'a scale needs a distribution' if scale && !options[:distribution]

      super()
      @row_shape = row_shape.dup.freeze
      @key_dtype = key_dtype
      initial, scale = EAGER.as_default { [initial, scale || 1].map { operand(_1, dtype) } }
      handle = RawOps.keyed_handle_op(row_shape:, key_dtype:, initial:, scale:, name:,
                                      **options.compact)
      create(handle, dtype, name, trainable)
    end

    def shape = [nil, *row_shape]
    def inspect = "#<#{self.class} #{name} #{key_dtype} => #{dtype} #{row_shape}>"

    # The row of each key, or its initial row if it has none.
    def sparse_read(keys) = RawOps.keyed_gather(self, key(keys), dtype:)
    alias [] sparse_read

    # These give tensors: whether each key has a row, the number of rows, and all keys and rows.
    def contains(keys) = RawOps.keyed_contains(self, key(keys))
    def size = RawOps.keyed_size(self)
    def items = RawOps.keyed_items(self, key_dtype:, dtype:)

    def to_h = EAGER.as_default { items.map(&:value).transpose.to_h }

    # Each is one update, and gives the variable.
    def scatter_add(keys, rows) = scatter(:keyed_scatter_add, key(keys), rows)
    def scatter_sub(keys, rows) = scatter(:keyed_scatter_sub, key(keys), rows)
    def scatter_update(keys, rows) = scatter(:keyed_scatter_update, key(keys), rows)
    def remove(keys) = after(RawOps.keyed_remove(self, key(keys)))

    # These take IndexedSlices, such as a gradient.
    def assign_add(slices) = scatter_add(*parts(slices))
    def assign_sub(slices) = scatter_sub(*parts(slices))

    # Drops the rows that the last `age` updates did not touch, and gives their number.
    def expire(age) = RawOps.keyed_expire(self, age)

    # What a session fetches for it.
    # @api private
    def fetched = operation

    private

    def key(keys) = operand(keys, key_dtype)

    def parts(slices)
      return slices.indices, slices.values if slices.is_a?(IndexedSlices)

      raise TypeError, "a keyed variable takes IndexedSlices, not #{slices.inspect}"
    end

    def adopt(handle, name, trainable)
      numbers = FFI::MemoryPointer.new(:int64, 5)
      row, = Tensor.collect(2) { Native.ro_keyed_variable_options(handle, numbers, _1) }

      @row_shape = row.shape.freeze
      @key_dtype = Dtype::NAMES.fetch(numbers.read_int64)
      describe(handle, row.dtype, name, trainable)
    end
  end
end
