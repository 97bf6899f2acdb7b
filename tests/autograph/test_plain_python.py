"""Converted code that meets no tensor does exactly what Python does."""

import contextlib
import math

import pytest

import highlevel as hl

CASES = []
counter = 0


def case(function):
    CASES.append(function)
    return function


@case
def jumps_through_handlers(log):
    for i in range(5):
        try:
            if i == 1:
                continue
            if i == 3:
                break
            log(1 / i)
        except ZeroDivisionError as error:
            log(type(error))
        else:
            log("else")
        finally:
            log("finally")
    else:
        log("never")
    return i


@case
def an_exception_cancels_a_return(log):
    @contextlib.contextmanager
    def failing():
        yield
        raise KeyError

    try:
        with failing():
            if log:
                return 1
    except KeyError:
        log("caught")
    return 2


@case
def a_return_in_finally_cancels_an_exception(log):
    try:
        raise KeyError
    finally:
        if log:
            return 1  # noqa: B012


@case
def a_loop_takes_no_item_after_its_break(log):
    items = iter(range(5))
    for item in items:
        if item == 1:
            break
    return list(items), next(items, None)


@case
def truth_is_asked_in_order_and_once(log):
    class Loud:
        def __init__(self, value):
            self.value = value

        def __bool__(self):
            log(self.value)
            return bool(self.value)

    if Loud(0) or (Loud(1) and not Loud(2)):
        log("then")
    return (Loud(3) and Loud(0)).value, log(1) or 1 < (log(2) or 0) < log(3)


@case
def scopes(log):
    global counter
    counter = 0
    size: int
    if log:
        import os.path as paths

        size: int = 2
        counter += 1

        def inner():
            nonlocal size
            size += 1
            return size

        class Local:
            doubled = [size * n for n in range(2)]

    squares = [last := n * n for n in range(3) if (found := n) or True]
    if log and (named := 4) > 0 < (other := 5):
        log((kept := 1) if named else other)
    return inner(), inner.__name__, Local.doubled, paths.sep, counter, squares, last, found, kept


@case
def an_unbound_variable(log):
    if not log:
        value = 1
    return value


@case
def a_deleted_variable(log):
    value = 1
    if log:
        del value
    with contextlib.suppress(NameError):
        return value


@case
def patterns(log):
    for subject in ([1, 2, 3], {"a": 1, "b": 2}, math.pi, "x"):
        match subject:
            case [first, *rest] if first:
                log(rest)
            case {"a": one, **others}:
                log((one, others))
                continue
            case math.pi:
                return first


@case
def frames_and_generators(log):
    def numbers():
        if log:
            yield 1

    def names(a):
        if a:
            b = 2
        return locals()

    return list(numbers()), names(1), list(zip(*[enumerate("ab")], strict=True))


@case
def stores(log):
    class Box:
        @property
        def value(self):
            return 1

        @value.setter
        def value(self, value):
            log(value)

    box, table, row = Box(), {}, [1, 2, 3]
    box.value += 1
    box.other = table["key"] = row[1:] = [5]
    del box.other, table["key"], row[0]
    return vars(box), table, row


@case
def a_proxy_that_poses_as_its_function(log):
    class Proxy:
        __class__ = type(case)

        def __getattr__(self, name):
            return getattr(case, name)

        def __call__(self, _):
            return "proxied"

    return Proxy()(None)


def outcome(function, wrap):
    events = []

    def run():
        try:
            events.append(function(events.append))
        except Exception as error:
            events.append(type(error))

    wrap(run)()
    return events


@pytest.mark.parametrize("function", CASES)
def test_it_does_what_python_does(function):
    assert outcome(function, hl.function) == outcome(function, lambda run: run)


def test_a_converted_closure_works_after_the_trace():
    kept = []

    @hl.function
    def make():
        def count(x, box):
            while x > 0 and len(box) < 9:
                x -= 1
                box[len(box)] = int(x)
            return box

        kept.append(count)

    make()
    assert kept[0](hl.constant(2), {}) == {0: 1, 1: 0}
    assert kept[0].__qualname__.endswith("make.<locals>.count")
