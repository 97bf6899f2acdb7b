# frozen_string_literal: true

module Rawops
  # To users a dtype is a symbol, such as :float32.
  module Dtype
    FLOATS = %i[float16 bfloat16 float32 float64].freeze

    INTEGERS = [8, 16, 32, 64].flat_map do |bits|
      [[:"int#{bits}", -(2**(bits - 1))...(2**(bits - 1))], [:"uint#{bits}", 0...(2**bits)]]
    end.to_h.freeze

    NUMBERS = [*FLOATS, *INTEGERS.keys, :bool, :string, :resource, :variant]
              .to_h { [_1, Native.const_get(_1.upcase)] }.freeze
    NAMES = NUMBERS.invert.freeze

    class << self
      def number(dtype)
        NUMBERS.fetch(dtype) do
          raise ArgumentError, "a dtype is one of #{NUMBERS.keys}, not #{dtype.inspect}"
        end
      end

      def float?(dtype) = FLOATS.include?(dtype)
      def integer?(dtype) = INTEGERS.key?(dtype)

      # The dtype that Ruby's values get when nothing else decides.
      def infer(items)
        case items.first
        when true, false then :bool
        when String then :string
        else
          return :float32 unless items.any? && items.all?(Integer)

          items.minmax.all?(INTEGERS[:int32]) ? :int32 : :int64
        end
      end

      # Whether a cast keeps the kind of a value: it may round, but never drops a fraction.
      def same_kind?(from, to)
        return float?(to) if float?(from)

        (integer?(from) || from == :bool) && (integer?(to) || float?(to))
      end
    end
  end
end
