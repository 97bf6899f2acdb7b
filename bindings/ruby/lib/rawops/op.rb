# frozen_string_literal: true

require_relative 'op/attr'

module Rawops
  # An op of the library's registry, which turns Ruby's arguments into a call.
  class Op
    # An input or output. It has a fixed `dtype`, or a `type` attr that it may share with others.
    Port = Struct.new(:name, :dtype, :type, :list)

    # The attrs that say what a variable holds, in the ops that take one.
    ELEMENT_TYPES = %i[dtype T].freeze

    def initialize(pointer)
      @pointer = pointer
      @name = Native.ro_op_name(pointer)
      @attrs = parts(Native::ATTRS) { Attr.new(pointer, _1) }.to_h { [_1.name, _1] }
      @inputs = parts(Native::INPUTS) { port(Native::INPUTS, _1) }
      @outputs = parts(Native::OUTPUTS) { port(Native::OUTPUTS, _1) }
    end

    def call(*values, name: nil, **attrs)
      arguments = pair(values)
      values = arguments.map(&:last)
      context = ExecutionContext.current(values)
      variables = values.grep(Resource).each { Tape.notice(_1) }

      inputs = context.as_default { convert(arguments, attrs, variables.first) }
      after = variables.filter_map(&:operation)
      unwrap(context.execute(prepare(attrs), inputs, name:, after:))
    end

    private

    def parts(part, &) = Array.new(Native.ro_op_part_count(@pointer, part), &)

    def port(part, index)
      type = Native.ro_op_arg_type_attr(@pointer, part, index).then { @attrs.values[_1] if _1 >= 0 }
      Port.new(Native.ro_op_part_name(@pointer, part, index),
               Dtype::NAMES[Native.ro_op_arg_dtype(@pointer, part, index)],
               (type unless type&.list?),
               type&.list? || Native.ro_op_arg_count_attr(@pointer, part, index) >= 0)
    end

    def prepare(attrs)
      Native.ro_call_new(@name).tap do |call|
        attrs.each { |name, value| attr_named(name).set(call, value) }
      end
    end

    def attr_named(name) = @attrs[name] || raise(ArgumentError, "#{@name} has no attr #{name}")

    # Each value with its port. A list counts item by item.
    def pair(values)
      unless values.size == @inputs.size
        names = @inputs.map(&:name).join(', ')
        raise ArgumentError, "#{@name} takes the inputs (#{names}), but got #{values.size}"
      end

      @inputs.zip(values).flat_map do |port, value|
        next [[port, value]] unless port.list
        raise TypeError, "#{@name} takes an array as #{port.name}" unless value.is_a?(Array)

        value.map { [port, _1] }
      end
    end

    def convert(arguments, attrs, variable)
      dtypes = arguments.group_by { |port, _| port.type }.except(nil).to_h do |type, sharing|
        [type, attrs[type.name] || dtype_for(type, sharing.map(&:last), variable)]
      end

      arguments.map do |port, value|
        next value.handle if port.dtype == :resource && value.is_a?(Resource)

        Tensor.convert(value, dtypes.fetch(port.type, port.dtype))
      end
    end

    # Ruby's values take the dtype of a tensor that shares their attr, or else of the variable.
    def dtype_for(type, values, variable)
      typed = values.grep(Operators).first || (variable if ELEMENT_TYPES.include?(type.name))
      return typed.dtype if typed

      items = values.flat_map { Packing.flatten(_1).first }
      natural = Dtype.infer(items)
      others = items.all?(Integer) ? %i[int32 int64 float32] : %i[float64]
      [natural, *others].find { type.allows?(_1) } || natural
    end

    def unwrap(results)
      return results unless results.is_a?(Array)

      @outputs.size > 1 || @outputs.any?(&:list) ? results : results.first
    end
  end
end
