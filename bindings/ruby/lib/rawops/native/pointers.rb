# frozen_string_literal: true

module Rawops
  module Native
    # A handle that we own. Ruby's collector releases it.
    class Handle < FFI::AutoPointer
      def self.release(pointer) = Functions.ro_release(pointer)
    end

    # An array of C that keeps alive what it points to, since another thread may collect garbage
    # while a call uses it.
    class Pointers < FFI::MemoryPointer
      def self.to_strings(strings)
        strings = strings.map(&:to_s)
        raise ArgumentError, 'a name contains a null byte' if strings.any? { _1.include?("\0") }

        new(strings.map { FFI::MemoryPointer.from_string(_1) })
      end

      def initialize(items)
        super(:pointer, items.size)
        @items = items.map(&:to_ptr)
        write_array_of_pointer(@items)
      end
    end

    # The collector sees only a tensor's few bytes of Ruby, unless it is told of the rest.
    module Collector
      extend FFI::Library
      ffi_lib FFI::Library::CURRENT_PROCESS
      attach_function :note_bytes, :rb_gc_adjust_memory_usage, [:ssize_t], :void
    end
  end
end
