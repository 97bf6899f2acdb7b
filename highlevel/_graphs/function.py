"""`function`: trace Python once for each signature, and then run the graph."""

from __future__ import annotations

import functools
import inspect
import operator
import os
import threading
import warnings
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from rawops import Tensor, TensorSpec, errors
from rawops._runtime import EagerTensor, convert, mode, twofold
from rawops._runtime.graphs import user_line
from rawops._runtime.objects import expiring
from rawops._runtime.tensors import packed_form

from .. import nest
from .arguments import Arguments, conformed_parts
from .bodies import Layout, note_staging
from .graph import outermost_graph
from .stand_ins import IdentityNeeded
from .tracing import ConcreteFunction, PythonControlFlow, abandon_open_traces, is_abandoned

_ADVICE = "branch with `cond` and loop with `while_loop`"
MOST_QUICK_TRACES = 256
_MANY_SIGNATURES = 5
_CONSTANTS = frozenset({bool, int, str, type(None)})
_runs_eagerly = False


class Function:
    """What `function` makes of a Python function."""

    def __init__(
        self,
        python_function: Callable[..., Any],
        input_signature: Any,
        reduce_retracing: bool = False,
        autograph: bool = True,
        jit_compile: bool = False,
    ) -> None:
        if not callable(python_function):
            raise TypeError(f"expected a function, but got {python_function!r:.80}")
        specs = nest.flatten(input_signature or (), expand_composites=True)
        if not all(isinstance(spec, TensorSpec) for spec in specs):
            raise TypeError(f"input_signature must hold TensorSpecs, but it is {input_signature!r}")

        functools.update_wrapper(self, python_function, updated=())
        self.python_function = python_function
        self.input_signature = None if input_signature is None else tuple(input_signature)

        self._name = getattr(python_function, "__name__", type(python_function).__name__)
        self._signature = inspect.signature(python_function)
        self._traces: dict[Hashable, ConcreteFunction] = {}
        self._quick_traces: dict[Hashable, ConcreteFunction] = {}  # See `__call__`.
        self._tracing_count = 0
        self._signatures_seen = 0
        self._locks: dict[int, threading.RLock] = {}  # By process: a child of fork needs its own.
        self._methods: dict[int, Function] = {}
        self._is_method = False

        # Whether one trace serves all like variables, and all shapes of a rank.
        self._passes_variables = True
        self._relaxes = bool(reduce_retracing) and input_signature is None
        self._converts = bool(autograph)
        self._compiles = jit_compile

        # The signatures that run eagerly, and why. So do those of the functions around them.
        self._fallbacks: dict[Hashable, PythonControlFlow] = {}
        self._explained: set[tuple[str, int]] = set()  # The lines that have had their warning.

        # With this many arguments by position, there is nothing to bind.
        kinds = [parameter.kind for parameter in self._signature.parameters.values()]
        is_simple = all(kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD for kind in kinds)
        self._arity = len(kinds) if is_simple else None

        # A quick key leaves out the defaults, so it will not do if one of them can change.
        defaults = [parameter.default for parameter in self._signature.parameters.values()]
        self._has_fixed_defaults = all(
            value is inspect.Parameter.empty or type(value) in (*_CONSTANTS, float)
            for value in defaults
        )

    @property
    def _fallback(self) -> PythonControlFlow | None:
        """Why some signature runs eagerly, if one does."""
        return next(iter(self._fallbacks.values()), None)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if kwargs or mode.graphs or _runs_eagerly:
            return self._call(args, kwargs)

        # Most calls have only tensors and constants, by position, and need no more than this key.
        key: list[Any] = []
        pointers = []
        for value in args:
            if type(value) is EagerTensor and (form := packed_form(value._eager)):
                key.append(form)
                pointers.append(value._eager)
            elif type(value) in _CONSTANTS:
                key.append((type(value), value))
            elif type(value) is float:
                key.append(value.hex())
            elif type(value) is np.ndarray and self.input_signature is None:
                return self(*[convert(arg) if type(arg) is np.ndarray else arg for arg in args])
            else:
                return self._call(args, kwargs)

        concrete = self._quick_traces.get(tuple(key))
        if concrete is None:
            return self._call(args, kwargs, tuple(key), pointers)
        return concrete._run_now(pointers)

    def _call(
        self,
        args: tuple[Any, ...],
        kwargs: Any,
        quick_key: Hashable = None,
        pointers: list[Any] | None = None,
    ) -> Any:
        """Find or make the trace. If `pointers` are all that it takes, keep it by `quick_key`."""
        arguments, tensors = self._arguments(args, kwargs, self._passes_variables, self._relaxes)
        if _runs_eagerly or (self._fallbacks and arguments.key in self._fallbacks):
            return self._call_python(arguments, tensors)

        concrete = None if mode.graphs or self._relaxes else self._traces.get(arguments.key)
        try:
            concrete = concrete or self._general_trace(arguments, tensors)
        except PythonControlFlow as reason:
            self._fallbacks[arguments.key] = reason.with_traceback(None)
            concrete = None

        if concrete and arguments.variables and concrete._captures_any(arguments.variables):
            self._passes_variables, concrete = False, None
        if concrete is None:
            return self._call(args, kwargs, quick_key, pointers)

        if concrete.graph._has_staged:
            note_staging()

        is_quick = pointers is not None and len(tensors) == len(pointers)
        is_quick &= self._has_fixed_defaults or len(args) == self._arity
        if is_quick and len(self._quick_traces) < MOST_QUICK_TRACES and not arguments.variables:
            self._quick_traces[quick_key] = concrete
        return concrete._run(tensors + [variable._as_handle() for variable in arguments.variables])

    def _arguments(
        self, args: tuple[Any, ...], kwargs: Any, passes_variables: bool, loosely: bool
    ) -> tuple[Arguments, list[Any]]:
        """What decides the trace, and the tensors to pass to it."""
        if kwargs or len(args) != self._arity:
            bound = self._signature.bind(*args, **kwargs)
            bound.apply_defaults()
            args, kwargs = bound.args, bound.kwargs

        if self.input_signature is None:
            arguments = Arguments((args, kwargs), passes_variables, loosely)
            return arguments, arguments.tensors.copy()

        count = len(self.input_signature)
        if len(args) < count:
            raise TypeError(
                f"input_signature has {count} items, but there are {len(args)} arguments"
            )

        arguments = Arguments((self.input_signature + args[count:], kwargs), passes_variables)
        tensors = conformed_parts(args[:count], self.input_signature)
        return arguments, tensors + arguments.tensors[len(tensors) :]

    def _general_trace(self, arguments: Arguments, tensors: list[Any]) -> ConcreteFunction | None:
        """The trace for a call, or None once this function has turned to more specific ones.

        It does so if it cannot be traced with stand-ins, or with the shapes left open.
        """
        count = self._tracing_count
        try:
            return self._concrete(arguments, tensors)
        except (Exception, IdentityNeeded, PythonControlFlow) as error:
            is_widened = any(map(operator.is_not, arguments.tensors, tensors))
            needs_value = isinstance(error, PythonControlFlow) and not error.__cause__
            if arguments.variables and not needs_value:
                self._passes_variables = False
            elif self._relaxes and is_widened and not is_abandoned():
                self._relaxes = False
            else:
                raise
        self._tracing_count = count
        return None

    def _concrete(
        self, arguments: Arguments, tensors: list[Any], is_call: bool = True
    ) -> ConcreteFunction:
        root = outermost_graph() if mode.graphs else None
        key = arguments.key if root is None else (arguments.key, root)

        with self._locks.setdefault(os.getpid(), threading.RLock()):
            concrete = self._traces.get(key)
            if concrete is not None and is_call and self._relaxes and not concrete._takes(tensors):
                arguments.widen([parameter.shape for parameter in concrete._parameters])
            elif concrete is not None and concrete._works_here():
                return concrete

            # A trace that makes variables may differ from later calls, so it is done again.
            for _ in range(2):
                self._tracing_count += 1
                concrete = ConcreteFunction(
                    self._traced_function(),
                    self._name,
                    self._signature,
                    arguments,
                    tensors,
                    is_call,
                    self._is_method,
                )
                if concrete.graph._has_new_variables:
                    continue
                if self._compiles or concrete.graph._calls_compiled:
                    concrete._compile()

                # One that captures from an open trace is good only inside that.
                if root is not None or not concrete._outer_graphs:
                    self._keep(key, concrete, arguments)
                if root is None and is_call and not concrete._outer_graphs:
                    self._note_retracing()
                return concrete

        if concrete and concrete.graph._has_staged:
            raise PythonControlFlow("making a variable in each call")
        raise ValueError(
            f"{self._name} makes a new variable on every call, which a graph cannot: make it "
            "outside the function, or only on the first call"
        )

    def _traced_function(self) -> Callable[..., Any]:
        if not self._converts:
            return self.python_function

        from .._autograph.calls import run_converted  # A program that never traces need not wait.

        return functools.partial(run_converted, self.python_function)

    def _note_retracing(self) -> None:
        self._signatures_seen += 1
        if self._signatures_seen == _MANY_SIGNATURES:
            import logging  # It is slow to load.

            message = (
                "%s has been traced for %d signatures, most recently at %s:%d, and retracing is "
                "slow. Pass tensors in place of Python numbers, reuse the objects that you pass, "
                "and for shapes that vary give reduce_retracing=True or an input_signature"
            )
            logging.getLogger("rawops").warning(message, self._name, _MANY_SIGNATURES, *user_line())

    def _keep(self, key: Hashable, concrete: ConcreteFunction, arguments: Arguments) -> None:
        self._traces[key] = concrete
        concrete._expire_with(arguments, self._traces, key)

    def _call_python(self, arguments: Arguments, tensors: list[Tensor]) -> Any:
        reason = self._fallbacks.get(arguments.key)
        if reason is not None:
            abandon_open_traces(reason)
            if mode.current_graph() is not None:
                raise _refusal(reason, f"{reason}; in a session's graph, {_ADVICE}")
            if not reason.__cause__:
                self._explain(reason)

        args, kwargs = arguments.with_tensors(tensors)
        layout = Layout(self.python_function(*args, **kwargs))

        if reason is not None and reason.__cause__:  # Only now is it known to be no plain bug.
            reason.__cause__ = None
            self._explain(reason)
        return layout.rebuilt(layout.tensors)

    def _explain(self, reason: PythonControlFlow) -> None:
        line = reason.file, reason.line
        if not reason.is_explained and line not in self._explained:
            reason.is_explained = True
            self._explained.add(line)
            message = f"{reason}, so {self._name} runs eagerly for such arguments"
            warnings.warn_explicit(message, RuntimeWarning, reason.file, reason.line)

    def get_concrete_function(self, *args: Any, **kwargs: Any) -> ConcreteFunction:
        """The trace for these arguments, among which a `TensorSpec` stands for a tensor."""
        if self.input_signature is not None and not args and not kwargs:
            args = self.input_signature

        arguments, tensors = self._arguments(args, kwargs, passes_variables=False, loosely=False)
        try:
            concrete = self._concrete(arguments, tensors, is_call=False)
        except PythonControlFlow as reason:
            message = f"{reason}, so {self._name} has no graph: {_ADVICE}"
            raise _refusal(reason, message) from reason.__cause__

        return concrete._for_user(functools.partial(self._tensors_for, arguments))

    def get_compiled_source(self, *args: Any, **kwargs: Any) -> str:
        """The C that `jit_compile` writes for these arguments, whose shapes must be known."""
        from rawops._runtime.compiling import source_of

        concrete = self.get_concrete_function(*args, **kwargs)
        given = (
            self._arguments(args, kwargs, False, False)[1]
            if args or kwargs
            else concrete._parameters
        )
        for tensor in given:
            tensor.shape.assert_is_fully_defined()
        return source_of(concrete.graph, [tuple(x.shape) for x in given + concrete.captured_inputs])

    def _tensors_for(self, traced: Arguments, args: tuple[Any, ...], kwargs: Any) -> list[Any]:
        """The tensors among a concrete function's arguments. The others may be left out."""
        are_all_tensors = not kwargs and all(isinstance(value, Tensor) for value in args)
        if are_all_tensors and len(args) == len(traced.tensors):
            return list(args)

        fixed = self._signature.bind(*traced.values[0], **traced.values[1]).arguments
        tensors = []

        for name, value in self._signature.bind_partial(*args, **kwargs).arguments.items():
            expected = Arguments(fixed[name])
            if expected.tensors:
                tensors += Arguments(value).tensors or [value]
            elif Arguments(value).key != expected.key:
                raise TypeError(f"this trace is for {name}={fixed[name]!r}, not {value!r:.80}")
        return tensors

    def experimental_get_tracing_count(self) -> int:
        """How many times the Python function has been traced."""
        return self._tracing_count

    def __getstate__(self) -> dict[str, Any]:
        """A copy makes traces of its own."""
        names = ("python_function", "input_signature", "_relaxes", "_converts", "_compiles")
        return {name: getattr(self, name) for name in names}

    def __setstate__(self, state: dict[str, Any]) -> None:
        defaults = {"_relaxes": False, "_converts": True, "_compiles": False}
        options = [state.get(name, default) for name, default in defaults.items()]
        Function.__init__(self, state["python_function"], state["input_signature"], *options)

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        """Each instance has traces of its own, which go when it does."""
        if instance is None:
            return self

        method = self._methods.get(id(instance))
        if method is None:
            method = self._methods.setdefault(id(instance), self._method_of(instance))
        return _BoundMethod(method, self, instance)

    def _method_of(self, instance: Any) -> Function:
        unbound, methods, key = self.python_function, self._methods, id(instance)
        try:
            get: Callable[[], Any] = expiring(instance, methods, key)
        except TypeError:
            get = lambda: instance  # noqa: E731

        def method(*args: Any, **kwargs: Any) -> Any:
            return unbound(get(), *args, **kwargs)

        method.__name__, method.__doc__ = self._name, unbound.__doc__
        method.__wrapped__ = unbound  # type: ignore[attr-defined]
        method.__signature__ = inspect.signature(functools.partial(unbound, None))  # type: ignore[attr-defined]

        bound = Function(
            method, self.input_signature, self._relaxes, self._converts, self._compiles
        )
        bound._explained, bound._is_method = self._explained, True
        return bound


def _refusal(reason: PythonControlFlow, message: str) -> Exception:
    """The error where nothing can run eagerly. TensorFlow would pass a ValueError on."""
    if isinstance(reason.__cause__, ValueError):
        return twofold(errors.OperatorNotAllowedInGraphError, ValueError, message)
    return errors.OperatorNotAllowedInGraphError(message)


class _BoundMethod:
    """A function's traces for one instance, which it keeps alive meanwhile."""

    __slots__ = ("__func__", "__self__", "_function")
    _is_bound_method = True

    def __init__(self, function: Function, unbound: Function, instance: Any) -> None:
        self._function = function
        self.__func__ = unbound
        self.__self__ = instance

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _BoundMethod) and other._function is self._function

    def __hash__(self) -> int:
        return hash(self._function)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._function(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)


def function(
    func: Callable[..., Any] | None = None,
    input_signature: Any = None,
    autograph: bool = True,
    jit_compile: bool | None = None,
    reduce_retracing: bool = False,
    experimental_implements: str | None = None,
    experimental_autograph_options: Any = None,
    experimental_attributes: Any = None,
    experimental_relax_shapes: bool | None = None,
    experimental_compile: bool | None = None,
    experimental_follow_type_hints: bool | None = None,
) -> Any:
    """Turn a Python function into graphs, one for each signature that it is called with.

    A signature is the dtypes and shapes of the tensors among the arguments, and the values of the
    rest; `input_signature` fixes one, and `reduce_retracing` leaves open the dimensions that vary.
    Variables are used by reference, and every update runs, in program order. With `autograph`,
    Python's `if`, `while` and `for` on tensors become nodes. A signature for which that cannot be
    done runs eagerly, with a warning. With `jit_compile`, the system's C compiler turns its loops
    and small ops into machine code. The other options change no result.
    """
    relaxes = bool(reduce_retracing or experimental_relax_shapes)
    options = input_signature, relaxes, autograph, bool(jit_compile or experimental_compile)
    if func is None:
        return lambda func: Function(func, *options)
    return Function(func, *options)


def run_functions_eagerly(run_eagerly: bool) -> None:
    """Have every `function` run its Python, which helps with debugging."""
    global _runs_eagerly
    _runs_eagerly = bool(run_eagerly)


def functions_run_eagerly() -> bool:
    """What `run_functions_eagerly` was last given."""
    return _runs_eagerly
