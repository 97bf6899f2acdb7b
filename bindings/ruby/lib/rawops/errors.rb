# frozen_string_literal: true

# The library's failures, such as Rawops::InvalidArgumentError.
module Rawops
  # A failure of the library. There is a subclass for each of TensorFlow's status codes.
  class Error < StandardError
    # The status code, such as 3 for an invalid argument.
    def code = ERRORS.key(self.class)
  end

  names = %w[
    Cancelled Unknown InvalidArgument DeadlineExceeded NotFound AlreadyExists PermissionDenied
    ResourceExhausted FailedPrecondition Aborted OutOfRange Unimplemented Internal Unavailable
    DataLoss Unauthenticated
  ]
  ERRORS = (1..names.size).zip(names.map { const_set("#{_1}Error", Class.new(Error)) }).to_h.freeze

  private_constant :ERRORS
end
