# frozen_string_literal: true

module RawOps
  # An op of the registry. Inputs go by position and attrs by keyword.
  class Op
    INPUTS = 0
    ATTRS = 2
    KINDS = %i[int float bool type string shape tensor function].freeze

    Input = Struct.new(:dtype, :type_attr, :list)
    Attr = Struct.new(:kind, :list)

    def initialize(pointer)
      @name = Library.ro_op_name(pointer)
      @attrs = Array.new(Library.ro_op_part_count(pointer, ATTRS)) { attr_at(pointer, _1) }.to_h
      @inputs = Array.new(Library.ro_op_part_count(pointer, INPUTS)) { input_at(pointer, _1) }
    end

    def method_name = @name.gsub(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/, '_').downcase

    # Gives nil, a tensor, or an array of them.
    def call(*values, **attrs)
      unless values.size == @inputs.size
        raise ArgumentError, "#{@name} takes #{@inputs.size} inputs, not #{values.size}"
      end

      call = Library.ro_call_new(@name)
      attrs.each { |name, value| set_attr(call, name.to_s, value) }
      outputs = execute(call, convert(values))
      outputs.size > 1 ? outputs : outputs.first
    end

    private

    def attr_at(op, index)
      attr = Attr.new(KINDS[Library.ro_op_attr_kind(op, index)],
                      Library.ro_op_attr_is_list(op, index) == 1)
      [Library.ro_op_part_name(op, ATTRS, index), attr]
    end

    def input_at(op, index)
      type_attr = Library.ro_op_arg_type_attr(op, INPUTS, index)
      mixed = type_attr >= 0 && @attrs.values[type_attr].list
      Input.new(DTYPES.key(Library.ro_op_arg_dtype(op, INPUTS, index)),
                type_attr >= 0 && !mixed ? type_attr : nil,
                mixed || Library.ro_op_arg_count_attr(op, INPUTS, index) >= 0)
    end

    # A Ruby value takes the dtype of a tensor that shares its type attr.
    def convert(values)
      pairs = @inputs.zip(values).flat_map { |input, v| (input.list ? v : [v]).map { [input, _1] } }
      known = pairs.select { |input, v| input.type_attr && v.is_a?(Operators) }
                   .to_h { |input, v| [input.type_attr, v.dtype] }

      pairs.map do |input, value|
        next value.handle if input.dtype == :resource && value.is_a?(Variable)

        Tensor.from(value, input.dtype || known[input.type_attr])
      end
    end

    def execute(call, tensors)
      inputs = Library.array(:pointer, tensors.map(&:pointer))
      count = Library.ro_call_num_outputs(call, inputs, tensors.size)
      raise Error if count.negative?

      outputs = FFI::MemoryPointer.new(:pointer, count)
      Library.ro_execute(Library::CONTEXT, call, inputs, tensors.size, outputs, count)
      outputs.read_array_of_pointer(count).map { Tensor.new(Library::Handle.new(_1)) }
    end

    def set_attr(call, name, value)
      attr = @attrs.fetch(name) { raise ArgumentError, "#{@name} has no attr #{name}" }
      Library.ro_call_set_list(call, name) if attr.list
      (attr.list ? value : [value]).each { set_item(call, name, attr.kind, _1) }
    end

    def set_item(call, name, kind, item)
      case kind
      when :int then Library.ro_call_set_int(call, name, item)
      when :float then Library.ro_call_set_float(call, name, item)
      when :bool then Library.ro_call_set_int(call, name, item ? 1 : 0)
      when :type then Library.ro_call_set_int(call, name, DTYPES.fetch(item))
      when :string then Library.ro_call_set_string(call, name, item, item.bytesize)
      when :shape then Library.ro_call_set_shape(call, name, Library.array(:int64, item), item.size)
      when :tensor then Library.ro_call_set_tensor(call, name, Tensor.from(item).pointer)
      else raise ArgumentError, "this binding has no #{kind} attrs"
      end
    end
  end

  # A method for each op, such as Ops.mat_mul(a, b, transpose_b: true).
  module Ops
    Library.ro_op_count.times do |index|
      op = Op.new(Library.ro_op_at(index))
      define_singleton_method(op.method_name) { |*inputs, **attrs| op.call(*inputs, **attrs) }
    end
  end
end
