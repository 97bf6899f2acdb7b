# frozen_string_literal: true

module Rawops
  # From nested arrays to the bytes of a tensor, and back.
  module Packing
    DIRECTIVES = {
      float32: 'f*', float64: 'd*', int8: 'c*', int16: 's*', int32: 'l*', int64: 'q*',
      uint8: 'C*', uint16: 'S*', uint32: 'L*', uint64: 'Q*', bool: 'C*'
    }.freeze

    class << self
      # Gives the items in row-major order, and the shape.
      def flatten(value)
        items = [value]
        shape = []
        while items.first.is_a?(Array)
          shape << items.first.size
          check_rows(items, shape)
          items = items.flatten(1)
        end
        raise ArgumentError, 'the arrays are ragged' if items.any?(Array)

        [items, shape]
      end

      def nest(items, shape)
        return items.first if shape.empty?

        (shape.size - 1).downto(1).reduce(items) do |rows, axis|
          Array.new(shape.take(axis).reduce(:*)) { rows[_1 * shape[axis], shape[axis]] }
        end
      end

      def pack(items, dtype)
        check_items(items, dtype)
        items = items.map { _1 ? 1 : 0 } if dtype == :bool
        dtype == :string ? items.pack('a*' * items.size) : items.pack(directive(dtype))
      end

      def unpack(bytes, dtype)
        items = bytes.unpack(directive(dtype))
        dtype == :bool ? items.map(&:positive?) : items
      end

      private

      def directive(dtype)
        DIRECTIVES.fetch(dtype) { raise TypeError, "Ruby has no values of dtype #{dtype}" }
      end

      def check_rows(rows, shape)
        if shape.size > Native::MAX_RANK
          raise ArgumentError, "arrays contain themselves, or nest over #{Native::MAX_RANK} deep"
        end
        return if rows.all? { _1.is_a?(Array) && _1.size == shape.last }

        raise ArgumentError, 'the arrays are ragged'
      end

      def check_items(items, dtype)
        strays = items.grep_v(kind_of_item(dtype))
        raise TypeError, "#{dtype} cannot hold #{strays.first.inspect}" unless strays.empty?
        return unless Dtype.integer?(dtype) && !items.empty?

        stray = items.minmax.grep_v(Dtype::INTEGERS[dtype]).first
        raise RangeError, "#{dtype} cannot hold #{stray}" if stray
      end

      def kind_of_item(dtype)
        case dtype
        when :bool then ->(item) { [true, false].include?(item) }
        when :string then String
        else Dtype.integer?(dtype) ? Integer : Numeric
        end
      end
    end
  end
end
