# frozen_string_literal: true

require 'ffi'
require_relative 'native/header'
require_relative 'native/pointers'
require_relative 'native/interrupts'

module Rawops
  # Each function and constant of rawops.h. Failures are raised, and handles come as a Handle.
  module Native
    # These never wait, so they keep Ruby's lock. All others release it.
    QUICK = Regexp.union(
      /\Aro_(retain|release|transaction_depth)\z/,
      /\Aro_(error|dtype|op|call|tensor|node|resource|signature)_(?!missing_ops|read_row)/
    )

    # These give a part of something larger, which we retain.
    BORROWED = Regexp.union(
      /\Aro_graph_(add|node|find|capture)\z/,
      /\Aro_(node_(graph|input|output|control_input)|tensor_node)\z/
    )

    # The bare functions.
    module Functions
      extend FFI::Library
      ffi_lib ENV.fetch('RAWOPS_LIBRARY') { File.join(__dir__, FFI.map_library_name('rawops')) }
    end

    class << self
      def error = ERRORS.fetch(Functions.ro_error_code).new(text(Functions.ro_error_message))

      # For the functions that fail by giving a negative number.
      def count(number) = number.negative? ? raise(error) : number

      def seconds(timeout)
        raise ArgumentError, 'a timeout must be nil, or not negative' unless (timeout || 0) >= 0

        timeout || -1
      end

      def int64s(numbers) = numbers.pack('q*')

      # Yields room for `count` handles, and gives those that were stored there, or nil for each.
      def collect(count)
        room = FFI::MemoryPointer.new(:pointer, count)
        yield room
        room.read_array_of_pointer(count).map { Handle.new(_1) unless _1.null? }
      end

      # Yields room for dimensions and a rank. It gives nil for whatever is not known.
      def shape
        dims = FFI::MemoryPointer.new(:int64, MAX_RANK)
        rank = FFI::MemoryPointer.new(:int32)
        yield dims, rank
        return if rank.read_int32 == UNKNOWN

        dims.read_array_of_int64(rank.read_int32).map { _1 unless _1 == UNKNOWN }
      end

      private

      def text(bytes) = bytes.force_encoding(Encoding::UTF_8)

      def bind(function)
        name = function.name
        quick = QUICK.match?(name)
        bare = Functions.attach_function(name, function.parameters, Header.type_of(function.result),
                                         blocking: !quick)
        check = check_for(function)
        call = ->(*arguments) { check.call(bare.call(*arguments)) }

        return define_singleton_method(name, &call) if quick

        define_singleton_method(name) { |*arguments| Interrupts.hold_back { call[*arguments] } }
      end

      def check_for(function)
        case function.result
        when 'ro_status' then ->(status) { raise error unless status.zero? }
        when 'const char *' then ->(bytes) { text(bytes || raise(error)) }
        when /\Aro_\w+ \*\z/ then BORROWED.match?(function.name) ? method(:retain) : method(:adopt)
        else :itself.to_proc
        end
      end

      def adopt(pointer) = pointer.null? ? raise(error) : Handle.new(pointer)
      def retain(pointer) = adopt(Functions.ro_retain(pointer))
    end

    Header.constants_by_name.each { |name, value| const_set(name, value) }
    Header.functions.each { bind(_1) }
    ro_set_interrupt_hook(Interrupts::HOOK)
  end
end
