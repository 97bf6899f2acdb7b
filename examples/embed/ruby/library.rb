# frozen_string_literal: true

require 'ffi'

module RawOps
  DTYPES = { float32: 1, float64: 2, int32: 3, int64: 9, bool: 10, resource: 20 }.freeze

  # A failure of the library. `code` is its status, such as 3 for an invalid argument.
  class Error < StandardError
    attr_reader :code

    def initialize(message = Library.ro_error_message)
      super
      @code = Library.ro_error_code
    end
  end

  # The functions of rawops.h that the binding uses. RAWOPS_LIBRARY may give the library's path.
  module Library
    extend FFI::Library
    ffi_lib ENV.fetch('RAWOPS_LIBRARY', 'librawops.so.0')

    # A handle that is ours. Ruby's collector releases it.
    class Handle < FFI::AutoPointer
      def self.release(pointer) = Library.ro_release(pointer)
      def self.from_native(pointer, _) = pointer.null? ? raise(Error) : new(pointer)
    end

    # A status, which becomes an exception.
    module Status
      extend FFI::DataConverter
      native_type :int32
      def self.from_native(code, _) = code.zero? ? nil : raise(Error)
    end

    attach_function :ro_release, [:pointer], :void
    attach_function :ro_error_code, [], :int32
    attach_function :ro_error_message, [], :string
    attach_function :ro_context_new, [], Handle

    attach_function :ro_tensor_from_data, %i[int32 pointer int32 buffer_in int64], Handle
    attach_function :ro_tensor_dtype, [:pointer], :int32
    attach_function :ro_tensor_rank, [:pointer], :int32
    attach_function :ro_tensor_dims, [:pointer], :pointer
    attach_function :ro_tensor_copy_to, %i[pointer pointer int64], Status

    attach_function :ro_op_count, [], :int32
    attach_function :ro_op_at, [:int32], :pointer
    attach_function :ro_op_name, [:pointer], :string
    attach_function :ro_op_part_count, %i[pointer int32], :int32
    attach_function :ro_op_part_name, %i[pointer int32 int32], :string
    attach_function :ro_op_arg_dtype, %i[pointer int32 int32], :int32
    attach_function :ro_op_arg_type_attr, %i[pointer int32 int32], :int32
    attach_function :ro_op_arg_count_attr, %i[pointer int32 int32], :int32
    attach_function :ro_op_attr_kind, %i[pointer int32], :int32
    attach_function :ro_op_attr_is_list, %i[pointer int32], :int32

    attach_function :ro_call_new, [:string], Handle
    attach_function :ro_call_set_list, %i[pointer string], Status
    attach_function :ro_call_set_int, %i[pointer string int64], Status
    attach_function :ro_call_set_float, %i[pointer string double], Status
    attach_function :ro_call_set_string, %i[pointer string buffer_in int64], Status
    attach_function :ro_call_set_shape, %i[pointer string pointer int32], Status
    attach_function :ro_call_set_tensor, %i[pointer string pointer], Status
    attach_function :ro_call_num_outputs, %i[pointer pointer int32], :int32
    attach_function :ro_execute, %i[pointer pointer pointer int32 pointer int32], Status

    attach_function :ro_checkpoint_open, [:string], Handle
    attach_function :ro_checkpoint_count, [:pointer], :int32
    attach_function :ro_checkpoint_name, %i[pointer int32], :string
    attach_function :ro_checkpoint_read, %i[pointer pointer string], Handle

    CONTEXT = ro_context_new

    def self.array(type, items)
      FFI::MemoryPointer.new(type, items.size).tap { _1.send("write_array_of_#{type}", items) }
    end
  end
end
