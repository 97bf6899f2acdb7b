"""Which nodes of a function run, and how often each tensor is used. The planner prunes alike."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from .._binding.library import lib
from .._graphs.graph import GraphCore
from .._graphs.nodes import GraphTensor, Operation

CALLS = ("PartitionedCall", "StatefulPartitionedCall")
BRANCHES = ("If", "StatelessIf", "Case", "StatelessCase")
LOOPS = ("While", "StatelessWhile")


def bodies(node: Operation) -> list[GraphCore]:
    """The functions of a call, a branch or a loop."""
    if node.type in CALLS:
        return [node.get_attr("f")]
    if node.type in LOOPS:
        return [node.get_attr("cond"), node.get_attr("body")]
    if node.type.endswith("If"):
        return [node.get_attr("then_branch"), node.get_attr("else_branch")]
    return list(node.get_attr("branches"))


@dataclass(eq=False)
class Plan:
    """The part of a function that some of its results, and its effects, need."""

    parameters: list[GraphTensor]
    results: dict[int, GraphTensor]  # The wanted ones, by number.
    steps: list[Step] = field(default_factory=list)
    uses: Counter[GraphTensor] = field(default_factory=Counter)

    def used_parameters(self) -> set[int]:
        """The numbers of the parameters that it reads."""
        return {i for i, parameter in enumerate(self.parameters) if self.uses[parameter]}


@dataclass(eq=False)
class Step:
    """A node that runs. Only one with bodies may leave out some of its inputs."""

    node: Operation
    inputs: dict[int, GraphTensor]
    bodies: Sequence[Plan] = ()


class Planner:
    """Makes each plan once."""

    def __init__(self) -> None:
        self._plans: dict[tuple[GraphCore, frozenset[int]], Plan] = {}

    def plan(self, function: GraphCore, wanted: Iterable[int]) -> Plan:
        """The plan for the results of these numbers."""
        key = function, frozenset(wanted)
        if key not in self._plans:
            self._plans[key] = self._new_plan(function, sorted(key[1]))
        return self._plans[key]

    def _new_plan(self, function: GraphCore, wanted: list[int]) -> Plan:
        results = function._results()
        plan = Plan(function._inputs(), {i: results[i] for i in wanted})
        steps = self._needed_steps(function, plan)

        # An input that a gradient added to a loop was built after it, and must still come first.
        waiting = sorted(steps, key=lambda node: -node._id)
        while waiting:
            step = steps.get(waiting[-1])
            earlier = [x.op for x in step.inputs.values() if x.op in steps] if step else []
            if earlier:
                waiting += earlier
            elif waiting.pop() and step:
                plan.steps.append(steps.pop(step.node))
                plan.uses.update(step.inputs.values())

        plan.uses.update(plan.results.values())
        return plan

    def _needed_steps(self, function: GraphCore, plan: Plan) -> dict[Operation, Step]:
        given = {parameter.op for parameter in plan.parameters}
        needed: set[GraphTensor] = set()
        steps: dict[Operation, Step] = {}
        stale: set[Operation] = set()
        agenda: list[tuple[int, Operation]] = []  # The latest node first, so it has all its users.

        def need(node: Operation, outputs: Sequence[GraphTensor]) -> None:
            is_new = node not in steps or not needed.issuperset(outputs)
            needed.update(outputs)
            if is_new and node not in given and node not in stale:
                stale.add(node)
                heapq.heappush(agenda, (-node._id, node))

        for result in plan.results.values():
            need(result.op, [result])
        for i in range(lib.ro_function_num_targets(function._pointer)):
            target = function._operation(lib.ro_function_target(function._pointer, i))
            need(target, target.outputs)

        while agenda:
            _, node = heapq.heappop(agenda)
            stale.remove(node)
            steps[node] = self._step(node, {y.value_index for y in node.outputs if y in needed})

            for source in steps[node].inputs.values():
                need(source.op, [source])
            for earlier in node.control_inputs:
                need(earlier, earlier.outputs)
        return steps

    def _step(self, node: Operation, wanted: set[int]) -> Step:
        inputs = node.inputs
        if node.type not in (*CALLS, *BRANCHES, *LOOPS):
            return Step(node, dict(enumerate(inputs)))

        if node.type in LOOPS:
            test, body = bodies(node)
            plans = [self.plan(test, [0])]
            used = wanted | plans[0].used_parameters()
            while not used >= (more := self.plan(body, used).used_parameters()):
                used |= more
            plans.append(self.plan(body, used))
        else:
            plans = [self.plan(body, wanted) for body in bodies(node)]
            first = int(node.type in BRANCHES)
            used = {*range(first), *(first + i for plan in plans for i in plan.used_parameters())}
        return Step(node, {i: inputs[i] for i in sorted(used)}, plans)
