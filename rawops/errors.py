"""TensorFlow's exception classes. Each stands for one status code of the C library."""

from typing import Any as _Any

OK = 0
CANCELLED = 1
UNKNOWN = 2
INVALID_ARGUMENT = 3
DEADLINE_EXCEEDED = 4
NOT_FOUND = 5
ALREADY_EXISTS = 6
PERMISSION_DENIED = 7
RESOURCE_EXHAUSTED = 8
FAILED_PRECONDITION = 9
ABORTED = 10
OUT_OF_RANGE = 11
UNIMPLEMENTED = 12
INTERNAL = 13
UNAVAILABLE = 14
DATA_LOSS = 15
UNAUTHENTICATED = 16


class OpError(Exception):
    """An op failed. It takes a message, or TensorFlow's `(node_def, op, message)`."""

    error_code = UNKNOWN

    def __init__(self, node_def: _Any = None, op: _Any = None, message: str | None = None) -> None:
        if message is None:
            node_def, message = None, str(node_def or "")
        super().__init__(message)
        self.node_def = node_def
        self.op = op
        self.message = message

    def __reduce__(self) -> tuple[_Any, ...]:
        return type(self), (self.message,)


class CancelledError(OpError):
    """The work was stopped before it ended."""

    error_code = CANCELLED


class UnknownError(OpError):
    """Something failed, and no other class fits."""

    error_code = UNKNOWN


class InvalidArgumentError(OpError):
    """An input or an attr has a wrong dtype, shape or value."""

    error_code = INVALID_ARGUMENT


class DeadlineExceededError(OpError):
    """Time ran out."""

    error_code = DEADLINE_EXCEEDED


class NotFoundError(OpError):
    """An op, a file or a resource does not exist."""

    error_code = NOT_FOUND


class AlreadyExistsError(OpError):
    """The name is taken."""

    error_code = ALREADY_EXISTS


class PermissionDeniedError(OpError):
    """The system refused access."""

    error_code = PERMISSION_DENIED


class ResourceExhaustedError(OpError):
    """Memory or disk space ran out."""

    error_code = RESOURCE_EXHAUSTED


class FailedPreconditionError(OpError):
    """Something is in the wrong state, such as a variable that has no value."""

    error_code = FAILED_PRECONDITION


class AbortedError(OpError):
    """Another action got in the way."""

    error_code = ABORTED


class OutOfRangeError(OpError):
    """A count or a position went past its end."""

    error_code = OUT_OF_RANGE


class UnimplementedError(OpError):
    """This is not supported."""

    error_code = UNIMPLEMENTED


class InternalError(OpError):
    """The library or a plugin broke one of its own rules."""

    error_code = INTERNAL


class UnavailableError(OpError):
    """This cannot be had here or now."""

    error_code = UNAVAILABLE


class DataLossError(OpError):
    """A file is cut short or corrupt."""

    error_code = DATA_LOSS


class UnauthenticatedError(OpError):
    """Credentials are missing."""

    error_code = UNAUTHENTICATED


class OperatorNotAllowedInGraphError(TypeError):
    """Python asked for the value of a graph tensor, as `if` and `for` do."""


_BY_CODE = {error.error_code: error for error in OpError.__subclasses__()}


def exception_type_from_error_code(error_code: int) -> type[OpError]:
    """The class that stands for a status code."""
    return _BY_CODE.get(error_code, UnknownError)
