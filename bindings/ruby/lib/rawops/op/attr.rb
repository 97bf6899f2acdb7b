# frozen_string_literal: true

module Rawops
  class Op
    # An attr in the signature of an op.
    class Attr
      attr_reader :name

      def initialize(op, index)
        @name = Native.ro_op_part_name(op, Native::ATTRS, index).to_sym
        @kind = Native.ro_op_attr_kind(op, index)
        @list = Native.ro_op_attr_is_list(op, index) == 1
        @dtypes = Native.ro_op_attr_dtypes(op, index)
      end

      def list? = @list
      def allows?(dtype) = @dtypes.zero? || @dtypes[Dtype.number(dtype)] == 1

      def set(call, value)
        return set_item(call, value) unless list?

        Native.ro_call_set_list(call, name.name)
        expect(value, Array).each { set_item(call, _1) }
      end

      private

      def set_item(call, item)
        setter, *arguments = setter_for(item)
        Native.public_send(setter, call, name.name, *arguments)
      end

      def setter_for(item)
        case @kind
        when Native::ATTR_INT then [:ro_call_set_int, expect(item, Integer)]
        when Native::ATTR_FLOAT then [:ro_call_set_float, expect(item, Numeric).to_f]
        when Native::ATTR_BOOL then [:ro_call_set_int, expect(item, true, false) ? 1 : 0]
        when Native::ATTR_TYPE then [:ro_call_set_int, Dtype.number(item)]
        when Native::ATTR_STRING then [:ro_call_set_string, *text(item)]
        when Native::ATTR_SHAPE then [:ro_call_set_shape, *dims(item)]
        when Native::ATTR_TENSOR then [:ro_call_set_tensor, Tensor.convert_now(item)]
        else raise UnimplementedError, "the attr #{name} is a function, which Ruby cannot build"
        end
      end

      def text(item) = expect(item, String, Symbol).to_s.then { [_1, _1.bytesize] }

      def dims(shape)
        return [nil, Native::UNKNOWN] if shape.nil?

        [Packing.pack(expect(shape, Array).map { _1 || Native::UNKNOWN }, :int64), shape.size]
      end

      def expect(value, *kinds)
        case value
        when *kinds then value
        else raise TypeError, "the attr #{name} takes #{kinds.join(' or ')}, not #{value.inspect}"
        end
      end
    end
  end
end
