# frozen_string_literal: true

module Rawops
  module Native
    # Lets Ctrl-C, Timeout, Thread#raise and Thread#kill stop a long call, without unwinding C.
    module Interrupts
      HELD_BACK = { Object => :never }.freeze

      # The library calls this about every 50 ms, and cancels the call if it gives 1.
      HOOK = FFI::Function.new(:int32, []) do
        Thread.pass # Signal handlers run here.
        Thread.pending_interrupt? ? 1 : 0
      rescue Exception => e # rubocop:disable Lint/RescueException
        Thread.current.raise(e) # It is held back too.
        1
      end

      def self.hold_back(&) = Thread.handle_interrupt(HELD_BACK, &)
    end
  end
end
