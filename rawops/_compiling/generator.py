"""The walk over a function, its calls, branches and loops, that writes its C.

Shapes spread from the real ones of the arguments. A small tensor of known shape is a local array,
and a node on such tensors becomes statements if rules.py has a rule for it. The other nodes go to
the executor. Where branches or the turns of a loop disagree about a value, the walk notes that and
starts again, with that value in a box.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from .. import errors
from .._binding import dtypes
from .._binding.registry import op_def
from .._graphs.graph import GraphCore
from .._graphs.nodes import GraphTensor, Operation
from .._tensors.dispatch import run_now
from .._tensors.tensor import address_of
from . import arithmetic, moving, picking, products, reducing  # noqa: F401  They have the rules.
from .lists import MAKERS, NeedsBox
from .liveness import CALLS, LOOPS, Plan, Planner, Step
from .parts import Part, describe
from .rules import RULES, Rule, Site
from .values import (
    C_TYPES,
    Kind,
    NotCompilable,
    Shape,
    Value,
    c_dtype,
    c_shape,
    constant,
    full_shape,
)
from .writer import Writer

_MOST_ATTEMPTS = 64
_MOST_STATEMENTS = 4000  # Past these, the C compiler's time would grow faster than the function.
_MOST_MOVED = 256  # A larger argument is read where it lies.
_READS = {"ReadVariableOp", "ResourceGather", "ResourceGatherNd", "ResourceStridedSlice", "Assert"}
_COMMON_DTYPES = {"bool", "float32", "float64", "int32", "int64"}

_SOURCE = """\
{defines}#include "plugins/prelude.h"

static ro_status run(const ro_services *ro, ro_machine *machine) {{
    ro_status status = RO_OK;
    int64_t effort = 0;
    bool is_bad, is_surprised = false;
    const void *found;
    void *views[{views} + 1] = {{0}};
    ro_tensor *boxes[{boxes} + 1] = {{0}};
{body}

done:
    for (int i = 0; i <= {boxes}; i++)
        ro->drop(machine, &boxes[i]);{lists}
    return is_surprised ? ro->interpret(machine) : status;
}}
"""

Values = dict[int, Value]  # Arguments or results, by number. Each comes with one hold.


@dataclass
class Lessons:
    """What earlier attempts found out, by the addresses of graph tensors."""

    varying: set[int] = field(default_factory=set)  # Outputs whose shape is not always one.
    boxed_lists: set[int] = field(default_factory=set)

    def __len__(self) -> int:
        return len(self.varying) + len(self.boxed_lists)


def generate(function: GraphCore, shapes: Sequence[Shape]) -> tuple[str, list[GraphCore]]:
    """The C for arguments of these shapes, and the functions that it calls."""
    plan = Planner().plan(function, range(len(function._results())))
    lessons, may_guess = Lessons(), _is_harmless(plan)

    for _ in range(_MOST_ATTEMPTS):
        learnt, writer = len(lessons), Writer(function, may_guess)
        walk = _Walk(writer, lessons)
        walk.whole(plan, shapes)
        if len(lessons) == learnt:
            checks = _checks(plan, shapes, walk.variable_shapes)
            return _source(writer, checks), writer.functions
    raise NotCompilable("too many of its lists and shapes vary")


def _checks(plan: Plan, shapes: Sequence[Shape], variables: dict[int, Shape]) -> Iterator[str]:
    """Arguments other than those that the code was written for go to the executor."""
    for i, (parameter, shape) in enumerate(zip(plan.parameters, shapes, strict=True)):
        needed = variables.get(i) if parameter.dtype.name == "resource" else shape
        yield f"if (!ro->fits(machine, {i}, {c_dtype(parameter.dtype)}, {c_shape(needed)}))"
        yield "    return ro->interpret(machine);"


def _source(writer: Writer, checks: Iterable[str]) -> str:
    return _SOURCE.format(
        defines="#define RO_COMMON_DTYPES_ONLY\n" * (writer.dtypes <= _COMMON_DTYPES),
        body=writer.text(list(checks)),
        views=len(writer.views),
        boxes=writer.counts[Kind.BOX],
        lists="".join(f"\n    CLEAR(list{i});" for i in range(writer.counts[Kind.LIST])),
    )


def _is_harmless(plan: Plan) -> bool:
    """Whether running a function twice is as good as once."""
    return all(
        all(map(_is_harmless, step.bodies))
        if step.bodies
        else step.node.type in _READS or not op_def(step.node.type).is_stateful
        for step in plan.steps
    )


class _Walk:
    """One attempt."""

    def __init__(self, writer: Writer, lessons: Lessons) -> None:
        self.writer = writer
        self.lessons = lessons
        self.variable_shapes: dict[int, Shape] = {}  # As traced, by the number of the handle.

    def whole(self, plan: Plan, shapes: Sequence[Shape]) -> None:
        writer, arguments = self.writer, {}

        for i in sorted(plan.used_parameters()):
            given = writer.hold(writer.placed(Value(plan.parameters[i].dtype, shapes[i]), Kind.BOX))
            writer.line(f"{writer.ready(given).name} = ro->input(machine, {i});")
            arguments[i] = (
                self._moved(given) if given.is_small and given.size <= _MOST_MOVED else given
            )
            if given.dtype.name == "resource":
                writer.ready(given).argument = i

        for i, value in self._function(plan, arguments).items():
            if value.items:
                box = writer.hold(writer.boxed_list(value))
                writer.release(value)
            else:
                box = writer.hold(writer.placed(value, Kind.BOX))
                writer.assign(box, value)
            writer.line(f"TRY(ro->output(machine, {i}, {writer.ready(box).name}));")
            writer.release(box)
        writer.flush()

    def _function(self, plan: Plan, arguments: Values) -> Values:
        writer, values = self.writer, {}

        def define(tensors: Sequence[GraphTensor], given: Values) -> None:
            for i, value in given.items():
                values[tensors[i]] = writer.hold(value, plan.uses[tensors[i]])
            for value in given.values():
                writer.release(value)

        define(plan.parameters, arguments)
        for step in plan.steps:
            inputs = {i: values[tensor] for i, tensor in step.inputs.items()}
            define(step.node.outputs, self._step(step, inputs))
        return {i: values[tensor] for i, tensor in plan.results.items()}

    def _step(self, step: Step, inputs: Values) -> Values:
        if step.node.type in CALLS:
            return self._function(step.bodies[0], inputs)
        if step.bodies:
            return (self._loop if step.node.type in LOOPS else self._branch)(step, inputs)

        outputs = list(map(self.writer.hold, self._op(step.node, list(inputs.values()))))
        for value in inputs.values():
            self.writer.release(value)
        return dict(enumerate(outputs))

    # Ops.

    def _op(self, node: Operation, inputs: list[Value]) -> list[Value]:
        if node.type == "Const":
            return [constant(node.get_attr("value"))]

        for tensor, value in zip(node.inputs, inputs, strict=True):
            argument = value.place.argument if value.place else None
            if argument is not None and (shape := full_shape(tensor._element_shape)) is not None:
                self.variable_shapes.setdefault(argument, shape)

        is_constant = all(value.constant is not None for value in inputs)
        is_constant &= not op_def(node.type).is_stateful
        rule = RULES.get(node.type)
        if node.type in MAKERS and address_of(node.outputs[0]) in self.lessons.boxed_lists:
            rule = None

        if is_constant or rule:
            outputs = list(map(describe, Part().add(node, inputs)))
            given = _folded(node, inputs, outputs) if is_constant else None
            if given is None and rule and self._may_apply(node):
                given = self._by_rule(rule, Site(self.writer, node, inputs, outputs))
            if given is not None:
                self.writer.effort += sum(1 + value.size // 8 for value in given)
                return given

        self._box_lists(*inputs)
        return self.writer.defer(node, inputs)

    def _by_rule(self, rule: Rule, site: Site) -> list[Value] | None:
        try:
            return rule(site)
        except NeedsBox as needs:
            self._box_lists(needs.list)
            return None

    def _box_lists(self, *values: Value) -> None:
        """This attempt is void if one is a dense list. It goes on, to learn about the others."""
        self.lessons.boxed_lists |= {value.items.origin for value in values if value.items}

    def _may_apply(self, node: Operation) -> bool:
        has_room = self.writer.has_room and len(self.writer.lines) < _MOST_STATEMENTS
        return has_room or node.type in ("Identity", "AssignVariableOp")

    # Values that branches and loops give.

    def _moved(self, value: Value) -> Value:
        """The value in a new place, which has its hold."""
        target = self.writer.hold(self.writer.placed(value))
        self._assign(target, value)
        return target

    def _assign(self, target: Value, value: Value) -> None:
        if value.items and not value.is_last_use:
            self._box_lists(value)
        self.writer.assign(target, value)

    def _meeting_place(self, output: GraphTensor, first: Value) -> Value:
        varies = address_of(output) in self.lessons.varying
        return self.writer.placed(dataclasses.replace(first, shape=None) if varies else first)

    def _meet(self, output: GraphTensor, target: Value, value: Value) -> None:
        """Assign one of the values that an output may have."""
        if target.items is not value.items:
            self._box_lists(target, value)
            self.writer.release(value)
        elif target.shape in (None, value.shape):
            self._assign(target, value)
        else:
            self.lessons.varying.add(address_of(output))
            self.writer.release(value)

    def _selector(self, value: Value, node: Operation) -> str:
        """A C scalar with the value of a condition, or of a case's index."""
        writer = self.writer
        if value.shape == () and value.is_readable:
            copy = writer.placed(value, Kind.ARRAY)
            writer.assign(copy, value)
            return f"{writer.elements(copy)}[0]"

        if node.type.endswith("Case") or value.dtype.name not in C_TYPES:
            raise NotCompilable(f"the condition of {node.name} is not a plain scalar")

        box = writer.hold(writer.placed(value, Kind.BOX))
        truth = writer.elements(writer.placed(Value(dtypes.bool, ()), Kind.ARRAY)) + "[0]"
        writer.assign(box, value)
        writer.line(f"{truth} = ro->is_true({writer.ready(box).name});")
        writer.release(box)
        return truth

    def _branch(self, step: Step, inputs: Values) -> Values:
        writer, node = self.writer, step.node
        selector = self._selector(inputs.pop(0), node)
        writer.flush()

        holds = {value.place: value.place.holds for value in inputs.values() if value.place}
        outputs: Values = {}

        for number, plan in enumerate(step.bodies):
            test = selector if node.type.endswith("If") else f"{selector} == {number}"
            heads = ["else"] * (number > 0) + [f"if ({test})"] * (number < len(step.bodies) - 1)
            for place, count in holds.items():
                place.holds = count

            with writer.block(" ".join(heads)):
                results = self._function(plan, {i - 1: value for i, value in inputs.items()})
                for i, value in results.items():
                    if i not in outputs:
                        outputs[i] = writer.hold(self._meeting_place(node.outputs[i], value))
                    self._meet(node.outputs[i], outputs[i], value)
        return outputs

    def _loop(self, step: Step, inputs: Values) -> Values:
        writer, outputs, (test, body) = self.writer, step.node.outputs, step.bodies
        state, changing = dict(inputs), [i for i in inputs if not _is_kept(body, i)]

        for i in changing:
            state[i] = writer.hold(self._meeting_place(outputs[i], inputs[i]))
            self._meet(outputs[i], state[i], inputs[i])

        effort = writer.effort
        writer.flush()
        writer.loop_depth += 1
        with writer.block("for (;;)"):
            lent = {i: writer.hold(value) for i, value in state.items()}
            goes_on = self._selector(self._function(test, lent)[0], step.node)
            writer.flush()
            writer.line(f"if (!{goes_on}) break;")

            given = {
                i: value if i in changing else writer.hold(value) for i, value in state.items()
            }
            self._turn(outputs, {i: state[i] for i in changing}, self._function(body, given))
            writer.line(f"SPEND({writer.effort - effort + 1})")
        writer.loop_depth -= 1
        return state

    def _turn(self, outputs: Sequence[GraphTensor], state: Values, results: Values) -> None:
        """Make the results of a loop's body the state for its next turn."""
        self.writer.flush()
        places = {value.place for value in state.values()}
        stays = {
            i
            for i in state
            if (results[i].place, results[i].shape) == (state[i].place, state[i].shape)
        }

        for i, value in results.items():
            if i not in state:
                self.writer.release(value)
            elif i not in stays and value.place in places:  # It is about to be overwritten.
                results[i] = self._moved(value)

        for i, target in state.items():
            if i not in stays:
                self._meet(outputs[i], target, results[i])
        for target in state.values():
            self.writer.ready(target).holds = 1


def _is_kept(body: Plan, number: int) -> bool:
    """Whether a loop's body gives this variable back as it is."""
    result = body.results[number]
    while result.op.type == "Identity":
        (result,) = result.op.inputs
    return result is body.parameters[number]


def _folded(node: Operation, inputs: list[Value], outputs: list[Value]) -> list[Value] | None:
    """The outputs of a pure op on constants, if they are small."""
    if not all(y.is_small or (y.size == 0 and y.dtype.is_integer) for y in outputs):
        return None
    try:
        pointers = [value.constant._eager for value in inputs if value.constant is not None]
        return list(map(constant, run_now(node._call(), pointers, len(outputs))))
    except errors.OpError:  # It fails only if a run gets there.
        return None
