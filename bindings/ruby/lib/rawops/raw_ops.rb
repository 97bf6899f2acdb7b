# frozen_string_literal: true

module Rawops
  # A method for each op of the library, named as in TensorFlow but in snake case. Inputs go by
  # position and attrs by keyword, and `name:` names the operation in a graph.
  #
  #   RawOps.mat_mul([[1.0, 2.0]], [[3.0, 4.0]], transpose_b: true)
  module RawOps
    Native.ro_op_count.times do |index|
      pointer = Native.ro_op_at(index)
      name = Native.ro_op_name(pointer).gsub(/(?<=[a-z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])/, '_')
      op = nil

      define_singleton_method(name.downcase) do |*inputs, **attrs|
        (op ||= Op.new(pointer)).call(*inputs, **attrs)
      end
    end
  end
end
