# frozen_string_literal: true

module Rawops
  # The arithmetic of tensors, variables and graph outputs. A Ruby value on either side takes the
  # dtype of the other, and shapes broadcast. It needs `dtype`, `shape` and `to_tensor`.
  module Operators
    def +(other) = dtype == :string ? RawOps.add(self, other) : RawOps.add_v2(self, other)
    def -(other) = RawOps.sub(self, other)
    def *(other) = scales?(other) ? other * self : RawOps.mul(self, other)
    def %(other) = RawOps.floor_mod(self, other)
    def **(other) = RawOps.pow(self, other)
    def -@ = RawOps.neg(self)
    def abs = RawOps.abs(self)

    # As in Ruby, integers are divided with the floor, and `div` takes the floor of floats too.
    def /(other) = Dtype.float?(dtype) ? RawOps.real_div(self, other) : div(other)
    def div(other) = RawOps.floor_div(self, other)

    # The matrix product, over the last two axes.
    def matmul(other) = RawOps.batch_mat_mul_v2(self, other)

    # These compare element by element. `==` is left as Ruby needs it, giving true or false.
    def <(other) = RawOps.less(self, other)
    def <=(other) = RawOps.less_equal(self, other)
    def >(other) = RawOps.greater(self, other)
    def >=(other) = RawOps.greater_equal(self, other)
    def eq(other) = RawOps.equal(self, other)
    def ne(other) = RawOps.not_equal(self, other)

    # These are logical on booleans, and bitwise on integers.
    def &(other) = bool? ? RawOps.logical_and(self, other) : RawOps.bitwise_and(self, other)
    def |(other) = bool? ? RawOps.logical_or(self, other) : RawOps.bitwise_or(self, other)
    def ^(other) = bool? ? ne(other) : RawOps.bitwise_xor(self, other)
    def ~ = bool? ? RawOps.logical_not(self) : RawOps.invert(self)

    # Each subscript is an integer, a range such as `1..` or `(0..).step(2)`, or true for all.
    def [](*subscripts)
      slice = Subscripts.new(subscripts)
      RawOps.strided_slice(self, *slice.inputs, **slice.attrs)
    end

    # Without an axis, or an array of them, these reduce all.
    def sum(axis: nil) = axis ? RawOps.sum(self, axis) : reshape([-1]).sum(axis: 0)
    def mean(axis: nil) = axis ? RawOps.mean(self, axis) : reshape([-1]).mean(axis: 0)

    def reshape(shape) = RawOps.reshape(self, shape)
    def cast(dtype) = RawOps.cast(self, DstT: dtype)
    def rank = shape&.size

    def coerce(number) = [Tensor.new(number, dtype:), self]

    private

    def bool? = dtype == :bool
    def scales?(other) = other.is_a?(IndexedSlices) && rank&.zero?
  end
end
