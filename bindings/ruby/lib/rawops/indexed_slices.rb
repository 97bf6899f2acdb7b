# frozen_string_literal: true

module Rawops
  # A sparse gradient: row i of `values` adds to row `indices[i]` of zeros. It stays sparse when it
  # is scaled or added to another, so `table.assign_sub(gradient * rate)` touches only those rows.
  # Any other arithmetic makes it dense.
  class IndexedSlices
    include Operators

    # The gradient of a KeyedVariable has keys as its indices, and nil as its number of rows.
    attr_reader :values, :indices, :shape

    def initialize(values, indices, shape)
      @values = values
      @indices = indices
      @shape = shape
    end

    def dtype = values.dtype
    def graph = (values.graph if values.is_a?(Output))
    def inspect = "#<#{self.class} indices: #{indices.inspect}, values: #{values.inspect}>"

    def *(other) = scalar?(other) ? with(values * other) : super
    def /(other) = scalar?(other) ? with(values / other) : super
    def +(other) = alike?(other) ? joined(other) : super
    def -(other) = alike?(other) ? joined(-other) : super
    def -@ = with(-values)

    def to_tensor
      rows = shape&.first or raise TypeError, 'a gradient with no number of rows cannot be dense'
      RawOps.unsorted_segment_sum(values, indices, rows)
    end

    def value = to_tensor.value
    alias to_a value

    private

    def scalar?(other) = other.is_a?(Numeric) || (other.is_a?(Operators) && other.rank&.zero?)
    def alike?(other) = other.is_a?(IndexedSlices) && other.shape == shape
    def with(values) = IndexedSlices.new(values, indices, shape)

    def joined(other)
      places = [indices, other.indices]
      places.map! { _1.cast(:int64) } if indices.dtype != other.indices.dtype
      IndexedSlices.new(*[[values, other.values], places].map { RawOps.concat_v2(_1, 0) }, shape)
    end
  end
end
